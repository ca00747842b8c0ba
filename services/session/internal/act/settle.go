package act

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tabrail/tabrail/services/session/internal/page"
)

// verdict is what the guard saw of the input, as in js/guard.js.
type verdict struct {
	Arrived bool `json:"arrived"`
	Missed  bool `json:"missed"`
	Slipped bool `json:"slipped"`
	Welcome bool `json:"welcome"`
	Dropped bool `json:"dropped"`
}

// settle lifts the guard and waits until the requests, timers and animations that the action started have ended.
func (a *Action) settle(ctx context.Context) (verdict, error) {
	var seen verdict
	until := time.Now().Add(quietLimit)
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < 2*quietLimit {
		until = time.Now().Add(time.Until(deadline) / 2) // the reply needs time too
	}
	for first := true; ; first = false {
		var quiet struct {
			Verdict verdict  `json:"verdict"`
			Pending []string `json:"pending"`
		}
		options := page.Options{"limitMs": time.Until(until).Milliseconds(), "timersMs": a.timers.Milliseconds()}
		err := a.frame.Continue(ctx, "quiet", options, &quiet)
		if errors.Is(err, page.ErrReplaced) {
			// Input that has replaced or removed its frame has arrived.
			quiet.Verdict, a.frame = verdict{Arrived: true}, a.Page.Main()
			err = a.frame.Call(ctx, "quiet", options, nil)
		}
		if err != nil {
			return seen, err
		}
		if first {
			seen = quiet.Verdict
		}
		requests, ended := a.tab.AwaitRequests(ctx, until)
		if ctx.Err() != nil {
			return seen, context.Cause(ctx)
		}
		a.pending, a.settled = slices.Concat(requests, quiet.Pending), true
		// An answer may start more work.
		if !ended || time.Now().After(until) {
			return seen, nil
		}
	}
}

// verify reads the result back, once the page is quiet, and fails unless it is as expected.
func (a *Action) verify(ctx context.Context, expected page.Options) error {
	return a.frame.Continue(ctx, "verify", expected, nil)
}
