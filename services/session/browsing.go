package session

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime"
	"sync"
	"time"

	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"
	cdpruntime "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/internal/keys"
	"github.com/tabrail/tabrail/services/session/internal/act"
	"github.com/tabrail/tabrail/services/session/internal/blocker"
	"github.com/tabrail/tabrail/services/session/internal/governor"
	"github.com/tabrail/tabrail/services/session/internal/page"
	"github.com/tabrail/tabrail/services/session/internal/script"
	"github.com/tabrail/tabrail/services/session/internal/tab"
)

// The screen of a headless tab, in CSS pixels.
const (
	screenWidth  = 1280
	screenHeight = 720
)

const closingTime = 250 * time.Millisecond

// browsing is a session for as long as one link to its browser lasts.
type browsing struct {
	session  *session
	tabs     *tab.Set
	mode     ops.Mode
	headless bool
	readOnly bool
	profile  string
	budget   int
	governor *governor.Governor

	mu     sync.Mutex
	stages map[*tab.Tab]act.Stage
	walls  map[*tab.Tab]*blocker.Watch
}

func newBrowsing(s *session, saved *record, tabs *tab.Set) *browsing {
	b := &browsing{session: s, tabs: tabs, mode: saved.Mode, readOnly: saved.ReadOnly, budget: saved.Budget, stages: map[*tab.Tab]act.Stage{}}
	b.walls = map[*tab.Tab]*blocker.Watch{}
	if saved.Launch != nil {
		b.headless, b.profile = saved.Launch.Headless, saved.Launch.Profile
	}
	caps := saved.Parallelism.ModeCaps
	modeCap := caps.ManagedHeaded
	switch {
	case b.headless:
		modeCap = caps.ManagedHeadless
	case b.mode == ops.CDPConnect:
		modeCap = caps.CDPConnectHeaded
	case b.mode == ops.Extension:
		modeCap = cmp.Or(caps.ExtensionOps, modeCap)
	}
	b.governor = governor.New(saved.Parallelism, modeCap, governor.Measure)
	return b
}

// setup is what each page and frame of a session is sent before it runs.
func setup(saved *record) []ops.Command {
	commands := []cdp.Command{
		cdp.With(cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: script.Early, WorldName: script.World}),
		cdp.With(cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: script.Hooks}),
		cdp.With(cdpruntime.AddBinding, cdpruntime.AddBindingParams{Name: script.Heartbeat, ExecutionContextName: script.World}),
	}
	headless := saved.Launch != nil && saved.Launch.Headless
	// Nobody could answer a file chooser without a window, and in the user's browser it would take the focus.
	if headless || saved.Mode == ops.Extension {
		commands = append(commands, act.HoldChoosers(true))
	}
	if headless {
		commands = append(commands, cdp.With(emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: screenWidth, Height: screenHeight}))
	}
	encoded := make([]ops.Command, len(commands))
	for i, command := range commands {
		encoded[i] = ops.Command{Method: command.Method, Params: []byte(cdp.Raw(command.Params))}
	}
	return encoded
}

func (b *browsing) stage(t *tab.Tab) act.Stage {
	b.mu.Lock()
	defer b.mu.Unlock()
	stage, ok := b.stages[t]
	if !ok {
		maps.DeleteFunc(b.stages, func(old *tab.Tab, _ act.Stage) bool { return old.State().Closed })
		stage = act.Stage{
			Page: page.New(t, b.session.refs), PageOf: func(other *tab.Tab) *page.Page { return b.stage(other).Page },
			Budget: b.budget, Keyboard: keys.Keyboard{Mac: runtime.GOOS == "darwin"},
			HoldsChoosers: b.headless || b.mode == ops.Extension && !t.Lent, Pointer: &act.Pointer{},
		}
		b.stages[t] = stage
	}
	return stage
}

// newTab opens a blank tab, in place of another if one is given.
func (b *browsing) newTab(ctx context.Context, replaced *tab.Tab) (*tab.Tab, error) {
	var params target.CreateTargetParams
	if b.headless {
		params.NewWindow = new(true) // a tab behind another in its window is drawn late or never
	}
	return b.tabs.Open(ctx, params, replaced)
}

// on runs work on a tab when its turn has come.
func on[Out any](ctx context.Context, b *browsing, t *tab.Tab, work func(act.Stage) (Out, error)) (out Out, err error) {
	unlock, err := t.Lock(ctx)
	if err != nil {
		return out, err
	}
	defer unlock()
	if cdp.IsActing(ctx) {
		defer t.Act()()
	}
	if b.mode == ops.Extension {
		return withConsent(ctx, b.stage(t), work)
	}
	return work(b.stage(t))
}

// onChosen is governed for the tab that a command names, or else the current one. If that closes before anything
// was done, as a popup does a moment after its last click, the command goes to the one that has become current.
func onChosen[Out any](ctx context.Context, b *browsing, tabID string, work func(act.Stage) (Out, error)) (out Out, err error) {
	for {
		t, err := b.tabs.Find(tabID)
		if err != nil {
			return out, err
		}
		out, err = governed(ctx, b, t, work)
		if err == nil || tabID != "" || fault.From(act.Explain(err)).Outcome != fault.NotDone {
			return out, err
		}
		// Chrome refuses a closing tab's commands a moment before it says that the tab has gone.
		patience := time.Duration(0)
		if fault.Is(err, fault.NoTarget) || errors.Is(err, cdp.ErrDetached) {
			patience = closingTime
		}
		if !t.Await(ctx, patience, func(s tab.State) bool { return s.Closed }) {
			return out, err
		}
	}
}

// governed is on, for a command that has done nothing yet and so can be refused. Only a tab's first in line takes a place.
func governed[Out any](ctx context.Context, b *browsing, t *tab.Tab, work func(act.Stage) (Out, error)) (Out, error) {
	return on(ctx, b, t, func(stage act.Stage) (out Out, err error) {
		leave, err := b.governor.Admit(ctx)
		if err != nil {
			return out, err
		}
		defer leave()
		if err := b.tabs.Link.Err(); err != nil { // it broke while the command waited
			return out, fault.From(err).With(fault.NotDone)
		}
		return work(stage)
	})
}
