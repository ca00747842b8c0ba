package act

import (
	"context"
	"errors"

	cdppage "github.com/chromedp/cdproto/page"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/session/internal/tab"
)

// Dialog is an answer to a dialog. It needs no lock on the tab, whose queue the dialog may be holding up.
type Dialog struct {
	start tab.State
	// end stops counting the page's requests as the answer's.
	end func()
}

// AnswerDialog accepts or dismisses the tab's dialog. A prompt that is given no text keeps its default.
func AnswerDialog(ctx context.Context, t *tab.Tab, accept bool, text *string) (*Dialog, error) {
	start := t.State()
	params := cdppage.HandleJavaScriptDialogParams{Accept: accept}
	switch open := start.Dialog; {
	case text != nil && (!accept || open != nil && open.Type != "prompt"):
		return nil, fault.New(fault.Usage, "only a prompt that is accepted takes text").Hint("leave the text out")
	case text != nil:
		params.PromptText = *text
	case open != nil:
		params.PromptText = open.DefaultPrompt
	}
	d := &Dialog{start: start, end: t.BeginAction()}
	_, err := cdp.Call(ctx, t.Main, cdppage.HandleJavaScriptDialog, params)
	if _, refused := errors.AsType[*cdp.Error](err); refused {
		err = fault.New(fault.NoDialog, "no dialog is open").Hint("a dialog that the page draws itself is closed with `click`")
	}
	if err == nil {
		t.Await(ctx, popupLimit, func(s tab.State) bool { return s.Dialog != start.Dialog || start.Dialog == nil })
		return d, nil
	}
	d.end()
	if fault.Is(err, fault.NoDialog) {
		t.Update(func(s *tab.State) {
			if s.Dialog == start.Dialog {
				s.Dialog = nil
			}
		})
	}
	return nil, err
}

// Reply says what the page has done since the action that opened the dialog began.
func (d *Dialog) Reply(ctx context.Context, stage Stage) (ops.ActionOut, error) {
	a := newAction(stage)
	a.start, a.sent, a.endWork = d.start, true, d.end
	return a.conclude(ctx, func() error { return nil })
}
