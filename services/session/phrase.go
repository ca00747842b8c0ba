package session

import (
	"strings"

	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/session/internal/act"
	"github.com/tabrail/tabrail/services/session/internal/page"
)

// The phrase becomes a regular expression in the page, and Chrome refuses a far longer one.
const longestPhrase = 10_000

func selectText(in ops.SelectTextIn) (act.Work, error) {
	if strings.TrimSpace(in.Text) == "" || len(in.Text) > longestPhrase {
		return nil, ops.SelectText.Misuse("select-text needs a phrase of 1 to %d bytes", longestPhrase)
	}
	target, err := page.ParseTarget(in.Ref)
	return act.SelectText(target, in.Text, in.Nth), err
}
