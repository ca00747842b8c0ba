package act

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/session/internal/page"
	"github.com/tabrail/tabrail/services/session/internal/tab"
	"github.com/tabrail/tabrail/services/session/internal/view"
)

const (
	// answerLimit is how long an action waits for the server of a page that it leads to.
	answerLimit   = 10 * time.Second
	popupLimit    = time.Second
	downloadGuess = 200 * time.Millisecond
	// What has scrolled into sight gets this share of a snapshot's budget, and changes half.
	screenShare = 4
)

// reply follows the action to wherever it has led, and words the answer.
func (a *Action) reply(ctx context.Context) (out ops.ActionOut, err error) {
	for {
		state := a.tab.State()
		switch out, err = (ops.ActionOut{}), nil; {
		case ctx.Err() != nil:
			return out, context.Cause(ctx)
		case state.Crashed:
			return out, tab.ErrCrashed
		case state.Dialog != nil:
			a.notes = append(a.notes, tab.DescribeDialog(state.Dialog)+"; "+tab.DialogAdvice(state.Dialog))
		case state.Closed:
			out, err = a.returnToCurrentTab(ctx)
		default:
			out, err = a.follow(ctx)
		}
		if errors.Is(err, cdp.ErrDetached) {
			a.tab.Await(ctx, time.Second, func(s tab.State) bool { return s.Closed })
		}
		if errors.Is(err, tab.ErrNavigating) || err != nil && a.tab.State().Obstacle() != nil && state.Obstacle() == nil {
			a.settled = false
			continue
		}
		if err != nil {
			return out, err
		}
		if out.TargetID == "" {
			out.TargetID = a.tab.ID
		}
		out.Notes = slices.Concat(a.notes, out.Notes, a.tab.TakeNotes(ctx), a.leftovers())
		return out, nil
	}
}

func (a *Action) leftovers() []string {
	var notes []string
	if a.tab.State().Chooser != nil && a.sent {
		notes = append(notes, "a file chooser opened; give it files with `upload REF FILE`")
	}
	for _, name := range a.tab.Set().Downloading() {
		a.pending = append(a.pending, "the download of "+markup.Quote(name, 100))
	}
	if len(a.pending) > 0 {
		notes = append(notes, "still pending: "+strings.Join(a.pending[:min(5, len(a.pending))], ", "))
	}
	return notes
}

// follow answers for a tab that is still there. It fails with ErrNavigating whenever the tab moves on.
func (a *Action) follow(ctx context.Context) (ops.ActionOut, error) {
	ctx, stop := a.tab.Usable(ctx)
	defer stop()
	patience := answerLimit
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline)*3/4)
	}
	if !a.tab.Arrive(ctx, patience) {
		return ops.ActionOut{Notes: []string{tab.StillLoading(a.tab.State().Navigating)}}, context.Cause(ctx)
	}
	watched, unwatch := a.tab.Watched(ctx, tab.FrozenAfter)
	defer unwatch()
	staying, leave := a.tab.Staying(watched)
	defer leave()
	if a.tab.State().Document != a.start.Document {
		return a.land(staying)
	}
	if !a.settled {
		if _, err := a.settle(staying); err != nil {
			return ops.ActionOut{}, err
		}
	}
	state := a.tab.State()
	if !state.Requested.IsZero() {
		return ops.ActionOut{}, tab.ErrNavigating
	}
	if state.Popups > a.start.Popups {
		if out, followed, err := a.followPopup(ctx, state.PopupURL); followed {
			return out, err
		}
	}
	if state.Popups > a.start.Popups || state.Moves > a.start.Moves || len(a.tab.Set().Downloading()) > 0 {
		a.Page.Outdate() // the waits around here take time
	}
	var toBegin time.Duration
	if a.downloads {
		toBegin = quietLimit
	} else if state.Moves > a.start.Moves && state.URL == a.start.URL || state.Popups > a.start.Popups {
		toBegin = downloadGuess // a navigation that has ended on the same page may have become a download
	}
	a.tab.AwaitDownloads(staying, toBegin, quietLimit)
	return a.describeChanges(staying, state.URL != a.start.URL)
}

func (a *Action) describeChanges(ctx context.Context, movedWithin bool) (ops.ActionOut, error) {
	difference, err := a.Page.Changes(ctx)
	if err != nil {
		return ops.ActionOut{}, err
	}
	// An application that has drawn another page at another address has navigated, for all that an agent cares.
	if movedWithin && len(difference.Changes) > max(difference.Size/2, 1) {
		return firstLook(ctx, a.Stage, a.Page)
	}
	out := ops.ActionOut{Navigated: movedWithin, Content: a.remark, Notes: difference.Notes}
	if movedWithin {
		out.FinalURL, out.Title, out.Content = difference.Address(), difference.Title, difference.Header()
	}
	out.Changes, out.Omitted = view.Trim(difference.Changes, a.Budget/2)
	if out.Content == "" && len(out.Changes) == 0 {
		if difference.Retitled {
			out.Title, out.Content = difference.Title, difference.Header()
		} else if difference.Scrolled != nil {
			out.Content, a.moved = "scrolled to "+difference.Scrolled.String(), true
		}
	}
	if (a.moved || movedWithin) && len(out.Changes) == 0 {
		sight, err := a.Page.Look(ctx, page.Gaze{Quiet: true})
		if err != nil {
			return out, err
		}
		// Of a page that fits in a snapshot, the agent has seen everything.
		if !view.Fits(sight.Lines, a.Budget) {
			out.Content = strings.TrimSpace(out.Content + "\n" + view.Screen(sight.Lines, a.Budget/screenShare).Text)
		}
	}
	return out, nil
}

// followPopup answers with the first look at a tab that the action has opened.
func (a *Action) followPopup(ctx context.Context, url string) (out ops.ActionOut, followed bool, err error) {
	brief, cancel := context.WithTimeout(ctx, popupLimit)
	defer cancel()
	opened, err := a.tab.Set().AwaitTab(brief, func(t *tab.Tab) bool { return !slices.Contains(a.tabs, t) })
	if err != nil {
		return out, false, nil // the page reused a window, or the browser blocked it
	}
	if current, _ := a.tab.Set().Find(""); current != opened {
		if opened.Opener == nil {
			a.notes = append(a.notes, "new tab "+opened.ID+" opened in the background")
		}
		return out, false, nil
	}
	blank := url == "" || strings.HasPrefix(url, "about:")
	if !blank && !opened.Await(ctx, answerLimit, func(s tab.State) bool {
		return s.Document > 0 && !strings.HasPrefix(s.URL, "about:") || s.Obstacle() != nil
	}) {
		return ops.ActionOut{TargetID: opened.ID, Notes: []string{tab.StillLoading(url)}}, true, nil
	}
	if opened.State().Closed {
		return out, false, nil
	}
	out, err = a.lookAtTab(ctx, opened)
	return out, true, err
}

func (a *Action) returnToCurrentTab(ctx context.Context) (ops.ActionOut, error) {
	current, err := a.tab.Set().Find("")
	if fault.Is(err, fault.NoTarget) {
		return ops.ActionOut{Notes: []string{"the session's last tab has closed"}}, nil
	}
	return a.lookAtTab(ctx, current)
}

func (a *Action) lookAtTab(ctx context.Context, other *tab.Tab) (ops.ActionOut, error) {
	brief, cancel := context.WithTimeout(ctx, quietLimit)
	defer cancel()
	unlock, err := other.Lock(brief)
	if err != nil {
		return ops.ActionOut{TargetID: other.ID}, nil // somebody else is working there; the notes name the tab
	}
	defer unlock()
	stage := a.Stage
	stage.Page = a.PageOf(other)
	return Arrive(ctx, stage)
}
