package session

import (
	"context"
	"math"
	"time"

	cdppage "github.com/chromedp/cdproto/page"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/session/internal/tab"
)

const dialogClosingLimit = 5 * time.Second

// dialogAccepter accepts a tab's dialogs as they open, while a script waits at them.
type dialogAccepter struct {
	tab *tab.Tab
	// notes name the dialogs. They can be read once the context has been stopped.
	notes []string
}

// usable is Tab.Usable, except that the first dialogs are no obstacle.
func (a *dialogAccepter) usable(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ctx.Err() == nil && a.tab.Await(ctx, math.MaxInt64, func(s tab.State) bool { return s.Obstacle() != nil }) {
			state := a.tab.State()
			if obstacle := state.Obstacle(); obstacle != nil && (!fault.Is(obstacle, fault.DialogOpen) || !a.accept(ctx, state.Dialog)) {
				cancel(obstacle)
			}
		}
	}()
	return ctx, func() {
		cancel(nil)
		<-done
	}
}

// accept outlasts the script, so that the next operation does not find the dialog still open.
func (a *dialogAccepter) accept(ctx context.Context, dialog *ops.DialogState) (closed bool) {
	if len(a.notes) == ops.MostDialogs {
		return false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dialogClosingLimit)
	defer cancel()
	answer := cdppage.HandleJavaScriptDialogParams{Accept: true, PromptText: dialog.DefaultPrompt}
	if _, err := cdp.Call(ctx, a.tab.Main, cdppage.HandleJavaScriptDialog, answer); err == nil {
		a.notes = append(a.notes, tab.DescribeDialog(dialog)+" was accepted")
	}
	return a.tab.Await(ctx, dialogClosingLimit, func(s tab.State) bool { return s.Dialog != dialog })
}
