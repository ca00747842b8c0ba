package act

import (
	"context"

	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/session/internal/page"
)

// SelectText selects a phrase in an element: its nth occurrence, or with zero its only one.
func SelectText(target page.Target, text string, nth int) Work {
	return func(ctx context.Context, a *Action) error {
		err := Patiently(ctx, func() error {
			var step struct {
				aimed
				Selected bool `json:"selected"`
			}
			options, sent := page.Options{"text": text, "nth": nth}, a.sent
			try := func() error { return a.find(ctx, target, "selectText", options, &step) }
			if err := a.change(try); err != nil || step.Selected {
				return err
			}
			// The frames around must show that nothing covers it.
			a.sent, options["cleared"] = sent, true
			if _, err := a.carry(ctx, step.aimed, nil); err != nil {
				return err
			}
			return a.change(try)
		})
		if err != nil {
			return err
		}
		// A field hears of its selection with the next frame, and an editor takes it over a moment later. Either may change it.
		if err := a.nextFrame(ctx); err != nil {
			return err
		}
		if _, err := a.settle(ctx); err != nil {
			return err
		}
		if err := a.frame.Continue(ctx, "verifySelection", page.Options{"text": text}, nil); err != nil {
			return err
		}
		a.remark = "selected " + markup.Quote(text, 200)
		return nil
	}
}
