package act

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/input"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/services/session/internal/page"
)

// Point is a place on the screen, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Pointer is the state of a tab's mouse.
type Pointer struct {
	at Point
	// held is the button that is down, if one is.
	held string
	// modifiers are the bits of the keys that are held in a click.
	modifiers int64
}

var buttonBits = map[string]int64{"left": 1, "right": 2, "middle": 4}

func (p *Pointer) event(kind input.DispatchMouseEventType, button string, count int) cdp.Command {
	event := input.DispatchMouseEventParams{Type: kind, X: p.at.X, Y: p.at.Y, Button: "none", Buttons: buttonBits[p.held], ClickCount: int64(count), Modifiers: p.modifiers}
	if button != "" {
		event.Button = input.MouseButton(button)
	}
	if p.held != "" {
		event.Force = 0.5 // what a mouse reports while a button is down
	}
	return cdp.With(input.DispatchMouseEvent, event)
}

func (p *Pointer) move(to Point) cdp.Command {
	p.at = to
	return p.event("mouseMoved", p.held, 0)
}

func (p *Pointer) press(button string, count int) cdp.Command {
	p.held = button
	return p.event("mousePressed", button, count)
}

func (p *Pointer) release(button string, count int) cdp.Command {
	p.held = ""
	return p.event("mouseReleased", button, count)
}

// aimed is the script's answer when it has found where to press.
type aimed struct {
	Points   []Point `json:"points"`
	Scrolled bool    `json:"scrolled"`
}

// carry takes points up through the frames around the element, each of which checks that they reach its child.
// After any scrolling it asks for another try, once the screen has caught up.
func (a *Action) carry(ctx context.Context, found aimed, options page.Options) ([]Point, error) {
	scrolled := found.Scrolled
	for f := a.frame; f.Parent != nil; f = f.Parent {
		step := page.Options{"frame": f.ID, "points": found.Points, "stay": options["stay"], "measure": options["measure"]}
		found = aimed{}
		if err := f.Parent.Call(ctx, "carry", step, &found); err != nil {
			return nil, err
		}
		scrolled = scrolled || found.Scrolled
	}
	if !scrolled {
		return found.Points, nil
	}
	if err := a.nextFrame(ctx); err != nil {
		return nil, err
	}
	return nil, errAgain
}

// nextFrame lets scroll handlers run. The browser routes input between processes by the frame that it drew last.
func (a *Action) nextFrame(ctx context.Context) error {
	err := a.frame.Call(ctx, "nextFrame", nil, nil)
	if err == nil && a.tab.HasRemoteFrames() {
		err = a.Page.Main().Call(ctx, "nextFrame", nil, nil)
	}
	return err
}

// aim returns the point on screen at which the target can be hit, and has the guard stand over it.
func (a *Action) aim(ctx context.Context, target page.Target, options page.Options) (Point, error) {
	var found aimed
	if err := a.find(ctx, target, "point", options, &found); err != nil {
		return Point{}, err
	}
	points, err := a.carry(ctx, found, options)
	if err != nil {
		return Point{}, err
	}
	return points[0], nil
}

// strayed lifts the guards of the frames around the element, and reports whether one of them cancelled the input.
func (a *Action) strayed(ctx context.Context, around *page.Frame) (bool, error) {
	missed := false
	for f := around; f != nil; f = f.Parent {
		var seen verdict
		if err := f.Continue(ctx, "standDown", nil, &seen); err != nil && !errors.Is(err, page.ErrReplaced) {
			return false, err
		}
		missed = missed || seen.Missed
	}
	return missed, nil
}

var errUnseen = fault.New(fault.NoEffect, "the input was sent, but there is no sign that the element got it").
	Hint("look at the page before you try again").With(fault.Unknown)

// click presses a target. Input that the guard has cancelled never reached the page, and only that is sent again.
func (a *Action) click(ctx context.Context, target page.Target, button string, clicks int) error {
	options := page.Options{"plain": button == "left" && clicks == 1}
	misses, owed := 0, false
	return Patiently(ctx, func() error {
		if owed {
			var there bool
			if err := a.frame.Continue(ctx, "regain", nil, &there); err != nil || !there {
				return err
			}
			target = page.Target{Held: true, Frame: a.frame}
		}
		// A row whose text never rests is still the same row.
		options["relaxed"] = misses >= 3
		point, err := a.aim(ctx, target, options)
		if err != nil {
			return err
		}
		events := []cdp.Command{a.Pointer.move(point)}
		for count := 1; count <= clicks; count++ {
			events = append(events, a.Pointer.press(button, count), a.Pointer.release(button, count))
		}
		sent := a.sent
		seen, err := a.deliver(ctx, events)
		switch {
		case err != nil:
			return err
		case seen.Slipped:
			options["resumed"], owed = true, owed || seen.Unclicked
			return errAgain
		case seen.Arrived:
			return nil
		case seen.Missed:
			a.sent = sent
			misses++
			return errors.Join(errAgain, a.nextFrame(ctx))
		}
		return errUnseen
	})
}

// Click clicks an element once or twice.
func Click(target page.Target, button string, double bool) Work {
	return func(ctx context.Context, a *Action) error {
		if double {
			return a.click(ctx, target, button, 2)
		}
		return a.click(ctx, target, button, 1)
	}
}

// Hover moves the pointer onto an element.
func Hover(target page.Target) Work {
	return func(ctx context.Context, a *Action) error {
		return Patiently(ctx, func() error {
			point, err := a.aim(ctx, target, page.Options{"hover": true})
			if err != nil {
				return err
			}
			if err := a.input(ctx, a.Pointer.move(point)); err != nil {
				return err
			}
			// Hovering twice does no harm.
			seen, err := a.settle(ctx)
			if err == nil && !seen.Arrived {
				return errAgain
			}
			return err
		})
	}
}

// Check ticks or clears a checkbox, unless it is so already.
func Check(target page.Target, wanted bool) Work {
	return func(ctx context.Context, a *Action) error { return a.check(ctx, target, wanted) }
}

func (a *Action) check(ctx context.Context, target page.Target, wanted bool) error {
	// A box in the mixed state may take a second click.
	for clicks := 0; ; clicks++ {
		var box struct {
			Checked any  `json:"checked"`
			Radio   bool `json:"radio"`
		}
		err := Patiently(ctx, func() error { return a.find(ctx, target, "examine", nil, &box) })
		switch {
		case err != nil || box.Checked == wanted:
			return err
		case box.Checked == nil:
			return fault.New(fault.WrongKind, "%s is not a checkbox, a radio button or a switch", target).Hint("click it instead")
		case box.Radio && !wanted:
			return fault.New(fault.WrongKind, "%s is a radio button, which cannot be cleared", target).Hint("check another one of its group")
		}
		if err := a.click(ctx, target, "left", 1); err != nil {
			return err
		}
		if err := a.verify(ctx, page.Options{"checked": wanted}); err == nil || box.Checked != "mixed" || clicks > 0 {
			return err
		}
	}
}
