package act

import (
	"context"
	"errors"
	"time"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/session/internal/page"
)

// Move says how far to scroll: by pixels, to one end, or until a text shows.
type Move struct {
	DX, DY    int
	To, Until string
}

type scrolled struct {
	page.Position
	Moved bool `json:"moved"`
	Found bool `json:"found"`
}

// Scroll scrolls the page, or the box at or around a target.
func Scroll(target *page.Target, move Move) Work {
	return func(ctx context.Context, a *Action) error {
		var s scrolled
		options := page.Options{"dx": move.DX, "dy": move.DY, "to": move.To, "until": move.Until}
		err := Patiently(ctx, func() error {
			return a.change(func() error {
				if target == nil {
					return a.frame.Call(ctx, "scroll", options, &s)
				}
				return a.find(ctx, *target, "scroll", options, &s)
			})
		})
		if err == nil && move.Until != "" {
			err = a.scrollUntil(ctx, move, &s)
		}
		if err != nil {
			return err
		}
		if a.remark, a.moved = "scrolled to "+s.String(), s.Moved || s.Found; !a.moved {
			a.remark = "did not move: already at " + s.String()
			if move.DX != 0 && move.DY == 0 {
				a.remark = "did not move: there is no more to the " + map[bool]string{true: "right", false: "left"}[move.DX > 0]
			}
		}
		a.settled = false
		return a.nextFrame(ctx)
	}
}

// scrollUntil goes on to the end, waiting there for more to load, and then once from the top to where it began.
func (a *Action) scrollUntil(ctx context.Context, move Move, s *scrolled) error {
	step := func(to string) error {
		if err := a.nextFrame(ctx); err != nil {
			return err
		}
		return a.frame.Continue(ctx, "scroll", page.Options{"again": true, "until": move.Until, "dx": move.DX, "dy": move.DY, "to": to}, s)
	}
	fromStart, wrapped := s.Top == 0 && s.Left == 0, move.DY < 0 || move.DX < 0
	for !s.Found {
		var err error
		if s.Moved {
			if _, ended := a.tab.AwaitRequests(ctx, time.Now().Add(quietLimit)); ended {
				_, err = a.settle(ctx)
			}
			err = errors.Join(err, step(""))
		} else if err = errors.Join(a.nextFrame(ctx), second(a.settle(ctx)), step("")); err == nil && !s.Moved && !s.Found {
			if wrapped || fromStart {
				return fault.New(fault.NoMatch, "%s did not appear; scrolled to %s", markup.Quote(move.Until, 80), s).Hint("check the text, or name the list's ref")
			}
			wrapped, err = true, step("top")
		}
		if errors.Is(err, context.DeadlineExceeded) {
			return fault.New(fault.Timeout, "%s has not appeared yet; scrolled to %s", markup.Quote(move.Until, 80), s).
				Hint("run the command again to go on, or jump ahead with --dy").With(fault.Partial)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func second[T any](_ T, err error) error { return err }

// ScrollIntoView brings an element to the middle of the screen.
func ScrollIntoView(target page.Target) Work {
	return func(ctx context.Context, a *Action) error {
		var found aimed
		if err := Patiently(ctx, func() error { return a.change(func() error { return a.find(ctx, target, "reveal", nil, &found) }) }); err != nil {
			return err
		}
		if a.moved = found.Scrolled; a.moved {
			a.remark = "scrolled to " + target.String()
		}
		return a.nextFrame(ctx)
	}
}
