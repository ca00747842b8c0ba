package act

import (
	"context"
	"slices"
	"time"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/services/session/internal/page"
)

// verdict is what the guard saw of the input, as in js/guard.js.
type verdict struct {
	Arrived   bool `json:"arrived"`
	Missed    bool `json:"missed"`
	Slipped   bool `json:"slipped"`
	Unclicked bool `json:"unclicked"`
	Welcome   bool `json:"welcome"`
	Dropped   bool `json:"dropped"`
	Ignored   bool `json:"ignored"`
}

// settle lifts the guard and waits until the requests, timers and animations that the action started have ended.
// It then reads the result back, if one is expected, and leaves the verdict on that in a.unmet.
func (a *Action) settle(ctx context.Context) (verdict, error) { return a.settleAfter(ctx, 0) }

// quietUntil is when the wait for work that began at a given time ends.
func quietUntil(ctx context.Context, began time.Time) time.Time {
	if deadline, ok := ctx.Deadline(); ok {
		return began.Add(min(quietLimit, deadline.Sub(began)/2)) // the reply needs time too
	}
	return began.Add(quietLimit)
}

func (a *Action) settleAfter(ctx context.Context, releases int) (verdict, error) {
	var seen verdict
	began := time.Now()
	until := quietUntil(ctx, began)
	defer func() { a.expected = nil }()
	for first := true; ; first = false {
		var quiet struct {
			Verdict   verdict  `json:"verdict"`
			InputMs   int64    `json:"inputMs"`
			Pending   []string `json:"pending"`
			Downloads bool     `json:"downloads"`
		}
		options := page.Options{
			"limitMs": time.Until(until).Milliseconds(), "timersMs": a.timers.Milliseconds(),
			"report": a.rest == "" && !a.landing && a.frame.Parent == nil,
		}
		if a.expected != nil {
			options["expected"] = a.expected
		}
		if first {
			options["releases"] = releases
		}
		a.tab.ForgetEnded()
		replaced, err := a.frame.Settle(ctx, options, &quiet)
		if a.unmet = nil; fault.Is(err, fault.NoEffect) {
			a.unmet, err = err, nil
		}
		if err != nil {
			return seen, err
		}
		if replaced {
			// Input that has replaced or removed its frame has arrived.
			quiet.Verdict, a.frame, a.expected = verdict{Arrived: true}, a.Page.Main(), nil
		}
		if first {
			seen, until = quiet.Verdict, quietUntil(ctx, began.Add(time.Duration(quiet.InputMs)*time.Millisecond))
		}
		a.downloads = a.downloads || quiet.Downloads
		waited := time.Now()
		requests, ended := a.tab.AwaitRequests(ctx, until)
		if ctx.Err() != nil {
			return seen, context.Cause(ctx)
		}
		a.pending, a.settled = slices.Concat(requests, quiet.Pending), true
		// An answer may start more work, and the page goes on changing while one is waited for.
		if !ended && time.Since(waited) < time.Millisecond || waited.After(until) {
			return seen, nil
		}
	}
}

// verify reads the result back, and fails unless it is as expected.
func (a *Action) verify(ctx context.Context, expected page.Options) error {
	return a.frame.Continue(ctx, "verify", expected, nil)
}
