package page

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/session/internal/secrets"
	"github.com/tabrail/tabrail/services/session/internal/view"
)

// A frame that has not loaded, or whose process is stuck, must not hold up the page around it.
const framePatience = 2 * time.Second

var errNoAnswer = errors.New("the frame does not answer")

// askBriefly is ask, except that a child frame which is gone or slow gives errNoAnswer.
func (f *Frame) askBriefly(ctx context.Context, method string, options Options) (a *answer, err error) {
	err = f.briefly(ctx, func(ctx context.Context) (err error) {
		a, err = f.ask(ctx, method, options)
		return err
	})
	return a, err
}

func (f *Frame) briefly(ctx context.Context, work func(context.Context) error) error {
	if f.Parent == nil {
		return work(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, framePatience, errNoAnswer)
	defer cancel()
	err := work(ctx)
	if errors.Is(err, ErrReplaced) {
		return errNoAnswer
	}
	return err
}

// Place names a document.
type Place struct {
	URL   string `json:"url"`
	Title string `json:"title"`
}

// Header is the line that names the page.
func (p Place) Header() string {
	return "page " + markup.Quote(p.Title, 200) + " " + markup.Inline(p.Address(), 500)
}

// Address is the URL without the credentials in it.
func (p Place) Address() string { return secrets.Hide(p.URL) }

// Sight is what a look has found, across frames.
type Sight struct {
	Place
	Lines []view.Line `json:"-"`
	// Passing are the messages that have come and gone since the last reply.
	Passing []view.Line `json:"-"`
	// Modal is set if a dialog hides the page, Virtual if the page draws only the rows near the screen.
	Modal   bool `json:"modal"`
	Virtual bool `json:"virtual"`
	Loading bool `json:"loading"`
}

// Gaze says how to look.
type Gaze struct {
	// Budget lets the walk stop after this many characters from the top of the screen. Zero walks the whole page.
	Budget int
	// Quiet looks reuse what has not changed, and leave the changes to be told by a later reply.
	Quiet bool
	// IfCrowded waits this long at most for the document to be parsed, and looks only if it grows huge before that.
	IfCrowded time.Duration
	// Within limits the look to one element.
	Within *Target
}

// ErrNotCrowded ends a look that was wanted only of a huge page.
var ErrNotCrowded = errors.New("the page is of a usual size")

// Look walks the page and its frames.
func (p *Page) Look(ctx context.Context, gaze Gaze) (Sight, error) {
	options := Options{"budget": gaze.Budget, "quiet": gaze.Quiet}
	f := p.Main()
	var a *answer
	var err error
	switch {
	case gaze.IfCrowded > 0:
		if a, err = f.ask(ctx, "glimpse", Options{"budget": gaze.Budget, "limitMs": gaze.IfCrowded.Milliseconds()}); err == nil && a.Value == nil {
			err = ErrNotCrowded
		}
	case gaze.Within != nil:
		f, a, err = p.find(ctx, *gaze.Within, "look", Options{"quiet": true})
	default:
		a, err = f.look(ctx, options, gaze.Quiet)
	}
	if err != nil {
		return Sight{}, err
	}
	var sight Sight
	if err := a.decode(&sight); err != nil {
		return sight, err
	}
	sight.Passing = view.Parse(a.Passing)
	sight.Lines, err = f.splice(ctx, a, options, gaze.Quiet)
	return sight, err
}

func (f *Frame) look(ctx context.Context, options Options, quiet bool) (*answer, error) {
	f.shown = f.shown || !quiet
	if quiet || !f.entered() || f.world.heard == nil {
		return f.ask(ctx, "look", options)
	}
	// The script has needed the debugger to tell it of listeners here, and one can be added without any mutation.
	// There is seldom news, so the walk does not wait for the answer.
	options = maps.Clone(options)
	options["heard"] = true
	world, asked := f.world, f.askListeners()
	a, err := f.ask(ctx, "look", options)
	if err != nil || f.world != world {
		return a, err
	}
	if news, err := f.hear(ctx, asked); err != nil && !errors.Is(err, ErrReplaced) {
		return nil, err
	} else if !news {
		return a, nil
	}
	return f.ask(ctx, "look", options)
}

// splice puts each child frame's lines under its line.
func (f *Frame) splice(ctx context.Context, a *answer, options Options, quiet bool) ([]view.Line, error) {
	lines := view.Parse(a.Lines)
	if len(a.Frames) == 0 {
		return lines, nil
	}
	inner, errs := make([][]view.Line, len(a.Frames)), make([]error, len(a.Frames))
	f.eachChild(a, func(i int, child *Frame) {
		var a *answer
		errs[i] = child.briefly(ctx, func(ctx context.Context) (err error) {
			a, err = child.look(ctx, options, quiet)
			return err
		})
		if errs[i] == nil {
			inner[i], errs[i] = child.splice(ctx, a, options, quiet)
		}
	})
	var whole []view.Line
	for _, line := range lines {
		if line.Kind != view.Frame {
			whole = append(whole, line)
			continue
		}
		switch {
		case errors.Is(errs[0], errNoAnswer):
			line.Markup += " (it does not answer)"
		case errs[0] != nil:
			return nil, errs[0]
		case len(inner[0]) == 0:
			line.Markup += " (empty, or not loaded yet)"
		}
		whole = append(whole, line)
		for _, nested := range inner[0] {
			nested.Indent, nested.OnScreen, nested.Pinned = nested.Indent+line.Indent+2, nested.OnScreen && line.OnScreen, line.Pinned
			whole = append(whole, nested)
		}
		inner, errs = inner[1:], errs[1:]
	}
	return whole, nil
}

// eachChild visits an answer's frames side by side.
func (f *Frame) eachChild(a *answer, visit func(i int, child *Frame)) {
	var all sync.WaitGroup
	for i, id := range a.Frames {
		if id != "" && slices.Index(a.Frames, id) == i {
			all.Go(func() { visit(i, f.Child(id)) })
		}
	}
	all.Wait()
}

// Difference is what has changed since the agent was last told.
type Difference struct {
	Place
	// Size counts the lines of the main frame.
	Size      int      `json:"size"`
	NewFrames []string `json:"newFrames"`
	// Retitled and Scrolled are set if the running action has changed the title, or moved the page.
	Retitled bool         `json:"retitled"`
	Scrolled *Position    `json:"scrolled"`
	Changes  []ops.Change `json:"-"`
	Notes    []string     `json:"-"`
}

// Changes compares the page and its frames with what the agent has seen. Finish(true) then makes this the new baseline.
func (p *Page) Changes(ctx context.Context) (Difference, error) { return p.Main().changes(ctx, true) }

// Outdate drops the changes that came with an earlier answer.
func (p *Page) Outdate() { p.Main().reported = nil }

func (f *Frame) changes(ctx context.Context, expected bool) (Difference, error) {
	var d Difference
	var err error
	a := f.reported
	if a == nil {
		a, err = f.askBriefly(ctx, "changes", Options{"expected": expected})
	}
	if err == nil {
		err = a.decode(&d)
	}
	if err != nil {
		return d, err
	}
	f.told, f.shown = true, true
	d.Changes = append(view.Diff(view.Parse(a.Before), view.Parse(a.Lines)), view.Diff(nil, view.Parse(a.Passing))...)
	for _, line := range view.Parse(a.Notes) {
		d.Notes = append(d.Notes, line.Body())
	}
	inner, errs := make([]Difference, len(a.Frames)), make([]error, len(a.Frames))
	f.eachChild(a, func(i int, child *Frame) {
		inner[i], errs[i] = child.changes(ctx, child.shown || slices.Contains(d.NewFrames, child.ID))
	})
	for i, child := range inner {
		if errs[i] != nil && !errors.Is(errs[i], errNoAnswer) {
			return d, errs[i]
		}
		d.Changes, d.Notes = append(d.Changes, child.Changes...), append(d.Notes, child.Notes...)
	}
	return d, nil
}
