package act

import (
	"context"
	"errors"
	"math"

	cdppage "github.com/chromedp/cdproto/page"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/services/session/internal/page"
)

// Chrome cannot draw a picture with a side much longer than this.
const longestSide = 16384

// Viewport is where the screen lies on the page, in CSS pixels.
type Viewport struct {
	X          float64 `json:"x"`
	Y          float64 `json:"y"`
	Width      float64 `json:"width"`
	Height     float64 `json:"height"`
	PageWidth  float64 `json:"pageWidth"`
	PageHeight float64 `json:"pageHeight"`
}

// Shot says what to take a picture of.
type Shot struct {
	Format   string
	Target   *page.Target
	FullPage bool
	Labels   bool
}

// Capture takes a picture, and says if it had to be cut.
func Capture(ctx context.Context, stage Stage, shot Shot) (picture []byte, cut bool, err error) {
	a := newAction(stage)
	params := cdppage.CaptureScreenshotParams{Format: cdppage.CaptureScreenshotFormat(shot.Format), OptimizeForSpeed: new(true)}
	if shot.Target != nil || shot.FullPage {
		var beyond bool
		params.Clip, beyond, err = a.clip(ctx, shot.Target)
		if a.endWork != nil {
			defer a.endWork()
		}
		if err != nil {
			return nil, false, err
		}
		cut = max(params.Clip.Width, params.Clip.Height) > longestSide
		params.Clip.Width, params.Clip.Height = min(params.Clip.Width, longestSide), min(params.Clip.Height, longestSide)
		params.CaptureBeyondViewport = &beyond
	}
	if shot.Labels {
		erase, err := a.drawLabels(ctx, params.Clip != nil)
		defer erase()
		if err != nil {
			return nil, false, err
		}
	}
	result, err := cdp.Call(ctx, a.tab.Main, cdppage.CaptureScreenshot, params)
	if refusal, refused := errors.AsType[*cdp.Error](err); refused {
		err = fault.New(fault.NoEffect, "the browser took no picture: %s", refusal.Message).Hint("try a smaller part of the page")
	}
	return result.Data, cut, err
}

// clip returns the box of an element or of the whole page, and whether it reaches beyond the screen.
func (a *Action) clip(ctx context.Context, target *page.Target) (clip *cdppage.Viewport, beyond bool, err error) {
	var low, high Point
	if target != nil {
		if err := ScrollIntoView(*target)(ctx, a); err != nil {
			return nil, false, err
		}
		if low, high, err = a.bounds(ctx, *target); err != nil {
			return nil, false, err
		}
	}
	var screen Viewport
	if err := a.Page.Main().Call(ctx, "viewport", nil, &screen); err != nil {
		return nil, false, err
	}
	if target == nil {
		low, high = Point{-screen.X, -screen.Y}, Point{max(screen.PageWidth, screen.Width) - screen.X, max(screen.PageHeight, screen.Height) - screen.Y}
	}
	clip = &cdppage.Viewport{X: low.X + screen.X, Y: low.Y + screen.Y, Width: math.Ceil(high.X - low.X), Height: math.Ceil(high.Y - low.Y), Scale: 1}
	return clip, low.X < 0 || low.Y < 0 || high.X > screen.Width || high.Y > screen.Height, nil
}

func (a *Action) drawLabels(ctx context.Context, wholePage bool) (erase func(), err error) {
	var drawn []*page.Frame
	erase = func() {
		for _, f := range drawn {
			f.Tell("labels", page.Options{"draw": false})
		}
	}
	// Looking gives every control its number.
	if _, err := a.Page.Look(ctx, page.Gaze{Quiet: true}); err != nil {
		return erase, err
	}
	for _, f := range a.Page.Answered() {
		drawn = append(drawn, f)
		if err := f.Continue(ctx, "labels", page.Options{"draw": true, "wholePage": wholePage}, nil); err != nil && !errors.Is(err, page.ErrReplaced) {
			return erase, err
		}
	}
	if a.tab.HasRemoteFrames() {
		err = a.nextFrame(ctx)
	}
	return erase, err
}
