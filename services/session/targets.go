package session

import (
	"context"

	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/session/internal/page"
)

func checkTargets(_ context.Context, in ops.TargetsIn) ([]string, error) {
	faults := make([]string, len(in.Targets))
	for i, written := range in.Targets {
		if _, err := page.ParseTarget(written); err != nil {
			faults[i] = err.Error()
		}
	}
	return faults, nil
}
