package tab

import (
	"context"
	"errors"
	"fmt"
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/session/internal/secrets"
)

const (
	// FrozenAfter is how long a page may leave a ping unanswered.
	FrozenAfter = 4500 * time.Millisecond
	// ParseLimit is how long a document is given to be parsed before it is taken as far as it has got.
	ParseLimit  = 5 * time.Second
	layoutLimit = 30 * time.Second
	pingEvery   = 200 * time.Millisecond
	// A page may ask for a navigation that never starts: to a mailto: link, or one that a script cancels.
	requestLapse = 500 * time.Millisecond
	maxQueued    = 256
)

// Failures that come from a tab's state.
var (
	ErrClosed  = fault.New(fault.NoTarget, "the tab has closed").Hint("`tabrail targets-list` shows the others")
	ErrCrashed = fault.New(fault.PageCrashed, "the page's process has crashed").Hint("`tabrail open URL` or `reload` loads a page again")
	ErrFrozen  = fault.New(fault.Unresponsive, "the page is not responding: a script has kept it busy for %v", FrozenAfter).
			Hint("try again if it is only slow, or leave it with `tabrail open URL`")
)

// Lock waits for the tab's turn: its operations run one at a time, in the order in which they came.
func (t *Tab) Lock(ctx context.Context) (unlock func(), err error) {
	defer t.queued.Add(-1)
	if t.queued.Add(1) > maxQueued {
		return nil, fault.New(fault.Overloaded, "%d commands are waiting for tab %s", maxQueued, t.ID).Hint("try again when they have finished").Passing()
	}
	select {
	case t.queue <- struct{}{}:
		return func() { <-t.queue }, nil
	case <-ctx.Done():
		return nil, fault.New(fault.From(ctx.Err()).Code, "an earlier command on tab %s is still running", t.ID).Hint("wait for it, or raise --timeout-ms")
	}
}

// Obstacle returns why the tab cannot be worked on, or nil.
func (s State) Obstacle() error {
	switch {
	case s.Closed:
		return ErrClosed
	case s.Barred != nil:
		return s.Barred
	case s.Crashed:
		return ErrCrashed
	case s.Dialog != nil:
		return fault.New(fault.DialogOpen, "%s is open", DescribeDialog(s.Dialog)).Hint("%s", DialogAdvice(s.Dialog))
	}
	return nil
}

// DescribeDialog names a dialog with its text.
func DescribeDialog(dialog *ops.DialogState) string {
	text := dialog.Type + " dialog"
	if dialog.Type == "beforeunload" {
		return text + ` "Leave this page?"`
	}
	text += " " + markup.Quote(secrets.Hide(dialog.Message), 500)
	if dialog.DefaultPrompt != "" {
		text += " value=" + markup.Quote(dialog.DefaultPrompt, 200)
	}
	return text
}

// DialogAdvice says how to answer a dialog.
func DialogAdvice(dialog *ops.DialogState) string {
	switch dialog.Type {
	case "alert":
		return "close it with `dialog accept`"
	case "prompt":
		return "answer with `dialog accept TEXT` or `dialog dismiss`"
	}
	return "answer with `dialog accept` or `dialog dismiss`"
}

// Usable returns a context that ends, with the reason, when the tab meets an obstacle.
func (t *Tab) Usable(ctx context.Context) (context.Context, func()) {
	return t.Until(ctx, State.Obstacle)
}

// Watched returns a context that ends with ErrFrozen if the page stops answering for the given time.
func (t *Tab) Watched(ctx context.Context, patience time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	// Most operations are over before the first ping is due.
	timer := time.AfterFunc(pingEvery, func() {
		for ctx.Err() == nil {
			if err := t.Ping(ctx, t.Main.Send(PingCommand)[0], patience); errors.Is(err, ErrFrozen) {
				cancel(err)
			}
			t.Await(ctx, pingEvery, func(State) bool { return false })
		}
	})
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}

// PingCommand is answered as soon as the page's thread is free.
var PingCommand = cdp.With(runtime.Evaluate, runtime.EvaluateParams{Expression: "0"})

// Ping waits for the answer to a PingCommand. A tab that is navigating or shows a dialog is not expected to give one.
func (t *Tab) Ping(ctx context.Context, sent *cdp.Pending, patience time.Duration) error {
	ctx, stop := t.Staying(ctx)
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	due := time.Now().Add(patience)
	// It looks before the time is up, since a layout that ends just short of that leaves no sign.
	defer time.AfterFunc(patience*3/4, func() {
		t.awaitFreeze(ctx, due, patience)
		cancel(ErrFrozen)
	}).Stop()
	err := sent.Wait(ctx, nil)
	frozen := errors.Is(err, ErrFrozen) && t.State().Dialog == nil
	if frozen || err == nil {
		t.Update(func(s *State) { s.Frozen = frozen })
	}
	if frozen {
		return ErrFrozen
	}
	return nil
}

// awaitFreeze returns once a silent page has no excuse. The patience starts afresh after tabrail's own walk, and after a layout.
func (t *Tab) awaitFreeze(ctx context.Context, due time.Time, patience time.Duration) {
	for ctx.Err() == nil {
		if t.isLayingOut(ctx) {
			due = time.Now().Add(patience)
		}
		left := max(time.Until(due), patience-time.Since(t.State().Heartbeat))
		if left <= 0 {
			return
		}
		t.Await(ctx, min(left, pingEvery), func(State) bool { return false })
	}
}

// isLayingOut reports whether a new document keeps the thread in the browser's own code, as laying out a large one does.
func (t *Tab) isLayingOut(ctx context.Context) bool {
	if time.Since(t.State().Committed) > layoutLimit {
		return false
	}
	// This command interrupts a running script, and nothing else.
	ctx, cancel := context.WithTimeout(ctx, pingEvery)
	defer cancel()
	return errors.Is(t.Main.Batch(ctx, cdp.With(performance.GetMetrics, proto.Empty{})), context.DeadlineExceeded)
}

// Arrive waits for a navigation that is under way, and reports whether the tab has come to rest.
func (t *Tab) Arrive(ctx context.Context, limit time.Duration) bool {
	if requested := t.State().Requested; !requested.IsZero() {
		if !t.Await(ctx, requestLapse-time.Since(requested), func(s State) bool { return s.Requested.IsZero() }) && ctx.Err() == nil {
			t.Update(func(s *State) { s.Requested = time.Time{} })
		}
	}
	return t.Await(ctx, limit, func(s State) bool { return s.Navigating == "" })
}

// StillLoading describes a navigation that has had no answer yet.
func StillLoading(url string) string {
	return fmt.Sprintf("the tab is still waiting for %s", markup.Inline(secrets.Hide(url), 200))
}

// OnDocument runs work on the tab's document once it has come to rest, and again if the tab moves on meanwhile.
// Work that must not be repeated returns another error than ErrNavigating.
func (t *Tab) OnDocument(ctx context.Context, work func(ctx context.Context) error) error {
	ctx, stop := t.Usable(ctx)
	defer stop()
	for {
		if !t.Arrive(ctx, time.Duration(1<<62)) && errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
			return fault.New(fault.Timeout, "%s", StillLoading(t.State().Navigating)).Hint("try again, or leave it with `tabrail open URL`")
		}
		if ctx.Err() != nil {
			return fault.From(context.Cause(ctx)).With(fault.NotDone)
		}
		watched, unwatch := t.Watched(ctx, FrozenAfter)
		staying, leave := t.Staying(watched)
		if state := t.State(); !state.Parsed {
			t.Await(staying, ParseLimit-time.Since(state.Committed), func(s State) bool { return s.Parsed })
		}
		err := work(staying)
		leave()
		unwatch()
		if !errors.Is(err, ErrNavigating) {
			return err
		}
	}
}
