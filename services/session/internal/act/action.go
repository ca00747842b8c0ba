// Package act does what a person would do to a page, checks that it happened, and says what changed.
package act

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/internal/keys"
	"github.com/tabrail/tabrail/services/session/internal/page"
	"github.com/tabrail/tabrail/services/session/internal/tab"
)

const (
	// readyLimit is how long a target may take to become visible, enabled, still and uncovered.
	readyLimit = 2 * time.Second
	// quietLimit is how long the work that an action has started is waited for.
	quietLimit = 2 * time.Second
	// Timers up to this long are part of an action. Suggestions may take longer to come.
	actionTimers     = 300 * time.Millisecond
	suggestionTimers = 800 * time.Millisecond
)

// Stage is a tab that its caller has locked, and what actions need to know of its session.
type Stage struct {
	Page *page.Page
	// PageOf returns the page of another of the session's tabs.
	PageOf func(*tab.Tab) *page.Page
	// Budget bounds a first look, in characters.
	Budget   int
	Keyboard keys.Keyboard
	// HoldsChoosers says that the browser holds back every file chooser, since nobody could answer it.
	HoldsChoosers bool
	Pointer       *Pointer
}

// Action is one operation in progress.
type Action struct {
	Stage
	tab *tab.Tab
	// start is the tab's state, and tabs its session's tabs, before any input.
	start tab.State
	tabs  []*tab.Tab
	// frame holds the element that is acted on.
	frame *page.Frame
	// sent is set once the page may have got some input.
	sent    bool
	endWork func()
	// done lists the finished steps of several, and rest names those that are still to do.
	done []string
	rest string

	timers  time.Duration
	settled bool
	// expected is read back by the next settle, and unmet is how the result differed.
	expected page.Options
	unmet    error
	// landing is set once the reply is to be a first look.
	landing bool
	pending []string
	remark  string
	notes   []string
	// waits is set if a navigation is what the action may be waiting for, rather than a false start.
	waits bool
	// downloads is set if the page has asked for a download.
	downloads bool
	// moved is set if the screen shows another part of the page.
	moved bool
}

// Work is the input of an action.
type Work func(ctx context.Context, a *Action) error

var errLeft = errors.New("the page navigated away")

func newAction(stage Stage) *Action {
	t := stage.Page.Tab
	return &Action{Stage: stage, tab: t, frame: stage.Page.Main(), start: t.State(), tabs: t.Set().All(), timers: actionTimers}
}

// Perform does the work on the tab's document, and answers with what it changed.
func Perform(ctx context.Context, stage Stage, work Work) (ops.ActionOut, error) {
	a := newAction(stage)
	return a.conclude(ctx, func() error {
		return a.tab.OnDocument(ctx, func(ctx context.Context) error {
			if !a.waits {
				a.start = a.tab.State()
			}
			err := work(ctx, a)
			if a.sent && errors.Is(err, tab.ErrNavigating) {
				return errLeft // so that it is not done again on the next page
			}
			return err
		})
	})
}

func (a *Action) conclude(ctx context.Context, work func() error) (out ops.ActionOut, err error) {
	began, told := time.Now(), false
	defer func() {
		if a.endWork != nil {
			a.endWork()
		}
		// The action goes on once a dialog has been answered.
		if a.tab.State().Dialog == nil {
			a.Page.Finish(told)
		}
	}()
	err = a.explain(work())
	if err != nil && (!a.sent || ctx.Err() != nil || fault.Is(err, fault.Unresponsive, fault.PageCrashed, fault.BrowserGone) || errors.Is(err, cdp.ErrLost)) {
		return out, a.failure(err, "")
	}
	out, replyErr := a.reply(ctx)
	told = replyErr == nil
	out.TimingMs = time.Since(began).Milliseconds()
	switch {
	case err != nil && told && out.Text() != ops.NoChange:
		return out, a.failure(err, out.Text())
	case err != nil:
		return out, a.failure(err, "")
	case replyErr != nil:
		return out, a.failure(replyErr, "")
	}
	return out, nil
}

// explain drops an interruption that is the action's own result, unless steps were still to come.
func (a *Action) explain(err error) error {
	interrupted := errors.Is(err, errLeft) || errors.Is(err, page.ErrReplaced) || errors.Is(err, cdp.ErrDetached) ||
		errors.Is(err, tab.ErrClosed) || fault.Is(err, fault.DialogOpen)
	switch {
	case !a.sent || !interrupted:
		return err
	case a.rest != "":
		return fault.New(fault.Interrupted, "the page navigated, closed or opened a dialog before %s", a.rest).Hint("look at it, and do what is left").With(fault.Partial)
	}
	a.settled = false
	return nil
}

func (a *Action) failure(err error, changes string) error {
	failure := fault.From(Explain(err))
	switch {
	case !a.sent:
		failure = failure.With(fault.NotDone)
	case fault.Is(failure, fault.Unresponsive, fault.PageCrashed, fault.Timeout) && failure.Outcome == fault.NotDone:
		failure = failure.With(fault.Unknown)
	case failure.Outcome == fault.NotDone && (len(a.done) > 0 || changes != "" || failure.Code != fault.NoEffect):
		failure = failure.With(fault.Partial)
	}
	if len(a.done) > 0 {
		failure = failure.Explain("done: " + strings.Join(a.done, ", "))
	}
	return failure.Explain(changes)
}

// Explain words the errors that say only that a document has gone.
func Explain(err error) error {
	switch {
	case errors.Is(err, page.ErrReplaced):
		return fault.New(fault.StaleRef, "the document was replaced while tabrail worked on it").Hint("take a new snapshot")
	case errors.Is(err, cdp.ErrDetached):
		return tab.ErrClosed
	}
	return err
}

// begin marks the moment from which the page may have been changed, and what it does is the action's doing.
func (a *Action) begin() {
	a.sent, a.settled = true, false
	a.Page.Outdate()
	if a.endWork == nil {
		a.endWork = a.tab.BeginAction()
	}
}

// find runs a step of the script on a target, whose frame becomes the action's.
func (a *Action) find(ctx context.Context, target page.Target, method string, options page.Options, result any) error {
	frame, err := a.Page.Find(ctx, target, method, options, result)
	if err == nil {
		a.frame = frame
	}
	return err
}

// input sends real input events to the tab.
func (a *Action) input(ctx context.Context, events ...cdp.Command) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	a.begin()
	return a.tab.Main.Batch(ctx, events...)
}

// change runs a step of the script that changes the page itself, unless it refuses.
func (a *Action) change(step func() error) error {
	sent := a.sent
	a.begin()
	err := step()
	if _, refused := errors.AsType[*page.Refusal](err); refused || fault.Is(err, fault.StaleRef, fault.UnknownRef, fault.Ambiguous, fault.ReadOnlySession) {
		a.sent = sent
	}
	return err
}

// errAgain asks Patiently for another try at once.
var errAgain = errors.New("again")

// Patiently tries until the page's refusal is one that will not pass, or has lasted too long.
func Patiently(ctx context.Context, try func() error) error {
	deadline := time.Now().Add(readyLimit)
	var last error
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		err := try()
		if last != nil && errors.Is(err, context.DeadlineExceeded) {
			return last
		}
		refusal, refused := errors.AsType[*page.Refusal](err)
		switch again := errors.Is(err, errAgain); {
		case again && time.Now().After(deadline):
			return fault.New(fault.Moving, "the element moves or changes whenever it is about to be used").Hint("wait until the page rests and try again")
		case again && ctx.Err() == nil:
			continue
		case !again && (!refused || !refusal.MayPass || time.Now().After(deadline)):
			return err
		}
		if cause := sleep(ctx, pause); cause != nil {
			if refused && errors.Is(cause, context.DeadlineExceeded) {
				return err // it says more than the deadline does
			}
			return cause
		}
		last = err
	}
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Read runs work that changes nothing on the tab's document, and again if that is replaced under it.
func Read[Out any](ctx context.Context, stage Stage, work func(ctx context.Context) (Out, error)) (out Out, err error) {
	err = stage.Page.Tab.OnDocument(ctx, func(ctx context.Context) (err error) {
		defer func() { stage.Page.Finish(err == nil) }()
		out, err = work(ctx)
		return err
	})
	if err != nil {
		err = fault.From(Explain(err)).With(fault.NotDone)
	}
	return out, err
}
