package act

import (
	"context"
	"slices"

	"github.com/chromedp/cdproto/input"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/services/session/internal/page"
	"github.com/tabrail/tabrail/services/session/internal/secrets"
)

// Clicks is a click in any of its forms.
type Clicks struct {
	Button    string
	Count     int
	Modifiers []string
}

func (c Clicks) hold(p *Pointer) (letGo func()) {
	for bit, name := range []string{"alt", "control", "meta", "shift"} {
		if slices.Contains(c.Modifiers, name) {
			p.modifiers |= 1 << bit
		}
	}
	return func() { p.modifiers = 0 }
}

// On clicks an element.
func (c Clicks) On(target page.Target) Work {
	return func(ctx context.Context, a *Action) error {
		defer c.hold(a.Pointer)()
		return a.click(ctx, target, c.Button, c.Count)
	}
}

// At clicks whatever is at a point.
func (c Clicks) At(at Point) Work {
	return func(ctx context.Context, a *Action) error {
		if err := a.onScreen(ctx, at); err != nil {
			return err
		}
		defer c.hold(a.Pointer)()
		events := []cdp.Command{a.Pointer.move(at)}
		for i := range c.Count {
			events = append(events, a.Pointer.press(c.Button, i+1), a.Pointer.release(c.Button, i+1))
		}
		return a.input(ctx, events...)
	}
}

// Wheel turns the mouse wheel at a point, which scrolls or zooms whatever is there.
func Wheel(at Point, dx, dy float64) Work {
	return func(ctx context.Context, a *Action) error {
		if err := a.onScreen(ctx, at); err != nil {
			return err
		}
		// The generated parameters leave out a delta of 0, and Chrome demands both.
		turn := cdp.Command{Method: input.DispatchMouseEvent.Method, Params: map[string]any{"type": "mouseWheel", "x": at.X, "y": at.Y, "deltaX": dx, "deltaY": dy}}
		if err := a.input(ctx, a.Pointer.move(at), turn); err != nil {
			return err
		}
		// The compositor scrolls first, and the page hears of it a frame later.
		a.moved = true
		if err := a.nextFrame(ctx); err != nil {
			return err
		}
		return a.nextFrame(ctx)
	}
}

// TypeAtFocus types at the caret, over what is selected.
func TypeAtFocus(text string) Work {
	return func(ctx context.Context, a *Action) error {
		f, err := a.listen(ctx)
		if err != nil {
			return err
		}
		if f.Secret {
			secrets.Keep(text)
		} else if f.Kind == "" { // a game or a shortcut may still take them
			a.notes = append(a.notes, "no field had the focus, so the keys went to the page")
		}
		return a.strike(ctx, slices.Concat(a.Keyboard.Strokes(text)...))
	}
}
