package act

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/services/session/internal/page"
	"github.com/tabrail/tabrail/services/session/internal/tab"
)

const (
	dragSteps = 5
	// Pages start a drag only after the pointer has gone a few pixels.
	dragThreshold = 12.0
)

func (p Point) towards(to Point, share float64) Point {
	return Point{p.X + (to.X-p.X)*share, p.Y + (to.Y-p.Y)*share}
}

// beyond is the point some pixels past p, as seen from another.
func (p Point) beyond(from Point, pixels float64) Point {
	distance := math.Hypot(p.X-from.X, p.Y-from.Y)
	if distance == 0 {
		return Point{p.X, p.Y + pixels}
	}
	return p.towards(from, -pixels/distance)
}

func dragEvent(kind input.DispatchDragEventType, at Point, data *input.DragData) cdp.Command {
	return cdp.With(input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: at.X, Y: at.Y, Data: data})
}

// dragging holds a drag. A native one would leave the page for the operating system, so it is caught and played back.
type dragging struct {
	*Action
	entered bool
}

func (a *Action) startDrag(ctx context.Context, from Point) (*dragging, error) {
	intercept := cdp.With(input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	return &dragging{Action: a}, a.input(ctx, intercept, a.Pointer.move(from), a.Pointer.press("left", 1))
}

// moveTo awaits each move, or Chrome would merge them into one jump.
func (d *dragging) moveTo(ctx context.Context, to Point, steps int) error {
	from := d.Pointer.at
	for step := 1; step <= steps; step++ {
		at := from.towards(to, float64(step)/float64(steps))
		events := []cdp.Command{d.Pointer.move(at)}
		if data := d.tab.State().Drag; data != nil {
			events = []cdp.Command{dragEvent("dragOver", at, data)}
			if !d.entered {
				events, d.entered = append([]cdp.Command{dragEvent("dragEnter", at, data)}, events...), true
			}
		}
		if err := d.input(ctx, events...); err != nil {
			return err
		}
		if d.entered {
			// Drag events are not tied to frames as moves are, and pages that sort a list expect them to be.
			if err := d.Page.Main().Call(ctx, "nextFrame", nil, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// drop ends the drag, and reports whether it was a native one.
func (d *dragging) drop(ctx context.Context) (native bool, err error) {
	release := d.Pointer.release("left", 1)
	data := d.tab.State().Drag
	if data == nil {
		return false, d.input(ctx, release)
	}
	return true, d.input(ctx, dragEvent("dragEnter", d.Pointer.at, data), dragEvent("dragOver", d.Pointer.at, data), dragEvent("drop", d.Pointer.at, data))
}

// end leaves no button down and no drag caught, whatever has happened.
func (d *dragging) end() {
	if d.Pointer.held != "" {
		if data := d.tab.State().Drag; data != nil {
			d.tab.Main.Send(dragEvent("dragCancel", d.Pointer.at, data))
		}
		d.tab.Main.Send(d.Pointer.release("left", 1))
	}
	d.tab.Main.Send(cdp.With(input.SetInterceptDrags, input.SetInterceptDragsParams{}))
}

// Drag drags one element onto another.
func Drag(source, destination page.Target) Work {
	return func(ctx context.Context, a *Action) error {
		var d *dragging
		var to Point
		var inSight bool
		if err := Patiently(ctx, func() (err error) { _, err = a.aim(ctx, destination, page.Options{"hover": true}); return err }); err != nil {
			return err
		}
		dropFrame := a.frame
		err := Patiently(ctx, func() error {
			if _, err := a.aim(ctx, source, page.Options{"dragged": true}); err != nil {
				return err
			}
			var err error
			to, err = a.aim(ctx, destination, page.Options{"hover": true, "stay": true})
			inSight = err == nil
			d, err = a.grab(ctx, source)
			return err
		})
		if d != nil {
			defer d.end()
		}
		if err != nil {
			return err
		}
		a.rest = "the drop"
		from := a.Pointer.at
		if err := d.moveTo(ctx, from.beyond(to, -dragThreshold), 2); err != nil {
			return err
		}
		if !inSight {
			if to, err = a.bringIntoView(ctx, destination); err != nil {
				return err
			}
		}
		return d.deliver(ctx, to.beyond(from, 2), dropFrame, destination)
	}
}

// grab presses on the source, and lets go again if the guard cancelled the press.
func (a *Action) grab(ctx context.Context, source page.Target) (*dragging, error) {
	from, err := a.aim(ctx, source, page.Options{"dragged": true})
	if err != nil {
		return nil, err
	}
	sent := a.sent
	d, err := a.startDrag(ctx, from)
	var seen verdict
	if err == nil {
		err = a.frame.Continue(ctx, "readVerdict", nil, &seen)
	}
	if err == nil && seen.Arrived {
		_, err = a.strayed(ctx, a.frame)
	} else if err == nil {
		a.sent, err = sent, errors.Join(errAgain, a.tab.Main.Batch(ctx, a.Pointer.release("left", 1)))
	}
	return d, err
}

func (d *dragging) deliver(ctx context.Context, to Point, frame *page.Frame, destination page.Target) error {
	if err := d.moveTo(ctx, to, dragSteps); err != nil {
		return err
	}
	// Pages look at where the pointer is on the move after the one that brought it there.
	if err := d.moveTo(ctx, Point{to.X + 1, to.Y}, 1); err != nil {
		return err
	}
	d.frame, d.rest = frame, ""
	if err := frame.Call(ctx, "listen", nil, nil); err != nil {
		return err
	}
	native, err := d.drop(ctx)
	if err != nil {
		return err
	}
	seen, err := d.settle(ctx)
	if err != nil || !native || seen.Dropped {
		return err
	}
	return d.refusedDrop(ctx, destination)
}

// refusedDrop fails unless the page has changed: a list that sorts itself during a drag may refuse the drop and still have done its job.
func (a *Action) refusedDrop(ctx context.Context, destination page.Target) error {
	if difference, err := a.Page.Changes(ctx); err != nil || len(difference.Changes) > 0 {
		return err
	}
	return fault.New(fault.NoEffect, "%s did not take the drop", destination).Hint("drop it on another element")
}

// bringIntoView scrolls to an element and returns its middle, whatever is drawn over it.
func (a *Action) bringIntoView(ctx context.Context, target page.Target) (Point, error) {
	if err := ScrollIntoView(target)(ctx, a); err != nil {
		return Point{}, err
	}
	a.remark, a.moved = "", false
	low, high, err := a.bounds(ctx, target)
	return low.towards(high, 0.5), err
}

// bounds returns the corners of the box around an element, on screen.
func (a *Action) bounds(ctx context.Context, target page.Target) (low, high Point, err error) {
	var corners []Point
	if err = a.find(ctx, target, "inspect", page.Options{"fact": "corners"}, &corners); err == nil {
		corners, err = a.carry(ctx, aimed{Points: corners}, page.Options{"measure": true})
	}
	if err != nil {
		return low, high, err
	}
	if len(corners) == 0 {
		return low, high, fault.New(fault.NotVisible, "%s has no size", target).Hint("choose another element")
	}
	low, high = corners[0], corners[0]
	for _, corner := range corners {
		low, high = Point{min(low.X, corner.X), min(low.Y, corner.Y)}, Point{max(high.X, corner.X), max(high.Y, corner.Y)}
	}
	return low, high, nil
}

// dropFiles drops files on a target, unless it would not take them: the browser would then open them instead.
func (a *Action) dropFiles(ctx context.Context, target page.Target, files []string) (dropped bool, err error) {
	var at Point
	if err := Patiently(ctx, func() (err error) { at, err = a.aim(ctx, target, page.Options{"hover": true}); return err }); err != nil {
		return false, err
	}
	const copyOperation = 1
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: files, DragOperationsMask: copyOperation}
	var seen verdict
	if err := a.tab.Main.Batch(ctx, dragEvent("dragEnter", at, data), dragEvent("dragOver", at, data)); err != nil {
		return false, err
	}
	if err := errors.Join(a.nextFrame(ctx), a.frame.Continue(ctx, "readVerdict", nil, &seen)); err != nil || !seen.Welcome {
		return false, errors.Join(err, a.tab.Main.Batch(ctx, dragEvent("dragCancel", at, data)))
	}
	if err := a.input(ctx, dragEvent("drop", at, data)); err != nil {
		return true, err
	}
	if seen, err = a.settle(ctx); err == nil && !seen.Dropped {
		err = errUnseen
	} else if err == nil && seen.Ignored {
		err = a.refusedDrop(ctx, target)
	}
	return true, err
}

// onScreen refuses a point that no pointer could reach.
func (a *Action) onScreen(ctx context.Context, points ...Point) error {
	var screen Viewport
	if err := errors.Join(a.frame.Call(ctx, "begin", nil, nil), a.frame.Call(ctx, "viewport", nil, &screen)); err != nil {
		return err
	}
	for _, p := range points {
		if p.X < 0 || p.Y < 0 || p.X >= screen.Width || p.Y >= screen.Height {
			return fault.New(fault.BadValue, "%g,%g is outside the screen of %g by %g pixels", p.X, p.Y, screen.Width, screen.Height).Hint("scroll first")
		}
	}
	return nil
}

// MovePointer moves the pointer to a point.
func MovePointer(to Point, steps int) Work {
	return func(ctx context.Context, a *Action) error {
		if err := a.onScreen(ctx, to); err != nil {
			return err
		}
		return (&dragging{Action: a}).moveTo(ctx, to, steps)
	}
}

// SetButton presses or releases a mouse button at a point.
func SetButton(at Point, button string, count int, down bool) Work {
	return func(ctx context.Context, a *Action) error {
		if err := a.onScreen(ctx, at); err != nil {
			return err
		}
		if down {
			return a.input(ctx, a.Pointer.move(at), a.Pointer.press(button, count))
		}
		return a.input(ctx, a.Pointer.move(at), a.Pointer.release(button, count))
	}
}

// DragPointer drags from one point to another.
func DragPointer(from, to Point, steps int) Work {
	return func(ctx context.Context, a *Action) error {
		if err := a.onScreen(ctx, from, to); err != nil {
			return err
		}
		d, err := a.startDrag(ctx, from)
		defer d.end()
		if err == nil {
			err = d.moveTo(ctx, to, steps)
		}
		if err == nil && steps < 3 {
			a.tab.Await(ctx, 30*time.Millisecond, func(s tab.State) bool { return s.Drag != nil }) // a native drag is reported a moment late
		}
		if err == nil {
			_, err = d.drop(ctx)
		}
		return err
	}
}
