package act

import (
	"cmp"
	"context"
	"errors"
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/session/internal/page"
	"github.com/tabrail/tabrail/services/session/internal/secrets"
	"github.com/tabrail/tabrail/services/session/internal/tab"
)

const (
	// Scripts that run on load often draw part of the page, but one slow picture must not hold it up.
	loadPatience = 300 * time.Millisecond
	// As a page loads it sets many timers that draw nothing. Longer ones count only while it looks unfinished.
	loadTimers     = 20 * time.Millisecond
	unfinishedPage = 300
	forever        = time.Duration(1 << 62)
	// A step through history that moves only a frame is announced by no event of the tab.
	historyPatience = time.Second
)

// Trip starts a navigation, and returns once the browser has settled where it leads.
type Trip func(ctx context.Context, a *Action) error

// Travel makes a trip and answers with the first look. If a load state is named, the page must reach it.
func Travel(ctx context.Context, stage Stage, trip Trip, until string) (ops.ActionOut, error) {
	a := newAction(stage)
	return a.conclude(ctx, func() error {
		a.tab.ForgetNotes()
		a.begin()
		stop := a.clearDialogs(ctx)
		err := trip(ctx, a)
		stop()
		if err != nil {
			a.sent = false
			return a.abandon(ctx, err)
		}
		if state := a.tab.State(); state.Failure != "" && state.Document != a.start.Document {
			a.sent = false
			a.tab.ForgetNotes()
			return unreachable(state.URL, state.Failure, state.Status)
		}
		if until == "" {
			return nil
		}
		return a.tab.OnDocument(ctx, func(ctx context.Context) error { return a.awaitLoadState(ctx, until) })
	})
}

// abandon stops a navigation that was not answered in time, which leaves the old page as it was.
func (a *Action) abandon(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return err
	}
	url := cmp.Or(a.tab.State().Navigating, "the browser")
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), 300*time.Millisecond)
	defer cancel()
	a.tab.Main.Send(cdp.With(cdppage.StopLoading, proto.Empty{}))
	a.tab.Await(stopping, forever, func(s tab.State) bool { return s.Navigating == "" })
	return fault.New(fault.From(ctx.Err()).Code, "%s gave no answer, and the tab keeps its page", markup.Inline(secrets.Hide(url), 200)).
		Hint("check the server, or raise --timeout-ms")
}

// clearDialogs answers the dialogs with which the old page would keep the tab from leaving.
func (a *Action) clearDialogs(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	finished := make(chan struct{})
	answer := func(dialog *ops.DialogState, accept bool) {
		_, _ = cdp.Call(ctx, a.tab.Main, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: accept})
		a.tab.Update(func(s *tab.State) {
			if s.Dialog == dialog {
				s.Dialog = nil
			}
		})
		if verb := map[bool]string{true: "accepted the ", false: "dismissed the "}[accept]; len(a.notes) < 3 {
			a.notes = append(a.notes, verb+tab.DescribeDialog(dialog))
		}
	}
	if dialog := a.start.Dialog; dialog != nil {
		answer(dialog, false)
		a.start = a.tab.State()
	}
	go func() {
		defer close(finished)
		for ctx.Err() == nil && a.tab.Await(ctx, forever, func(s tab.State) bool { return s.Dialog != nil && s.Document == a.start.Document }) {
			if dialog := a.tab.State().Dialog; dialog != nil {
				answer(dialog, dialog.Type == "beforeunload")
			}
		}
	}()
	return func() {
		cancel()
		<-finished
	}
}

// To goes to a URL.
func To(url string) Trip {
	return func(ctx context.Context, a *Action) error {
		ctx, stop := a.tab.Until(ctx, func(s tab.State) error { return tab.State{Closed: s.Closed, Crashed: s.Crashed}.Obstacle() })
		defer stop()
		if a.start.URL == "about:blank" && a.start.Document == 0 {
			a.Page.Supply() // the tab has nothing else to do while the server answers
		}
		result, err := cdp.Call(ctx, a.tab.Main, cdppage.Navigate, cdppage.NavigateParams{URL: url})
		if refusal, refused := errors.AsType[*cdp.Error](err); refused {
			return fault.New(fault.Usage, "the browser refuses %s: %s", markup.Quote(secrets.Hide(url), 200), refusal.Message).Hint("check the address")
		}
		switch {
		case err != nil:
			return err
		case result.IsDownload:
			a.tab.Arrive(ctx, time.Second)
			a.tab.AwaitDownloads(ctx, quietLimit, answerLimit)
			return nil
		case result.ErrorText == "net::ERR_ABORTED":
			return unreachable(url, result.ErrorText, 0)
		case result.LoaderID == "":
			a.start.Document-- // only the fragment differs, and the caller still wants a first look
			return nil
		}
		return a.awaitDocument(ctx)
	}
}

func (a *Action) awaitDocument(ctx context.Context) error {
	// A page that Chrome keeps the debugger out of is announced by nothing but its bar.
	lost := func(s tab.State) bool { return s.Barred != nil && s.Barred.Code == fault.Restricted }
	a.tab.Await(ctx, forever, func(s tab.State) bool { return s.Document != a.start.Document || s.Closed || lost(s) })
	return context.Cause(ctx)
}

// Reload loads the page again.
func Reload(ctx context.Context, a *Action) error {
	if _, err := cdp.Call(ctx, a.tab.Main, cdppage.Reload, cdppage.ReloadParams{}); err != nil {
		return err
	}
	return a.awaitDocument(ctx)
}

// Through goes back (-1) or forward (1) in the tab's history.
func Through(step int64) Trip {
	return func(ctx context.Context, a *Action) error {
		history, err := cdp.Call(ctx, a.tab.Main, cdppage.GetNavigationHistory, proto.Empty{})
		if err != nil {
			return err
		}
		index := history.CurrentIndex + step
		if index < 0 || index >= int64(len(history.Entries)) || index == 0 && history.Entries[0].URL == "about:blank" {
			return fault.New(fault.NavigationFailed, "the tab's history has no page in that direction").Hint("use `tabrail open URL`")
		}
		if _, err := cdp.Call(ctx, a.tab.Main, cdppage.NavigateToHistoryEntry, cdppage.NavigateToHistoryEntryParams{EntryID: history.Entries[index].ID}); err != nil {
			return err
		}
		a.tab.Await(ctx, historyPatience, func(s tab.State) bool { return s.Moves != a.start.Moves || s.Navigating != "" })
		a.tab.Arrive(ctx, forever)
		if a.tab.State().Document == a.start.Document {
			a.start.Document--
		}
		return context.Cause(ctx)
	}
}

func unreachable(url, reason string, status int) error {
	cause, next := "", "check the address"
	switch reason {
	case "net::ERR_CONNECTION_REFUSED":
		cause, next = "the connection was refused", "check that the server runs, and on that port"
	case "net::ERR_NAME_NOT_RESOLVED":
		cause = "there is no such host"
	case "net::ERR_FILE_NOT_FOUND":
		cause = "there is no such file"
	case "net::ERR_UNSAFE_PORT":
		cause, next = "browsers refuse that port", "serve the page on another"
	case "net::ERR_SSL_PROTOCOL_ERROR":
		cause, next = "the server does not speak HTTPS", "try http://"
	case "net::ERR_ABORTED":
		cause = "the answer was not a page, or the navigation was stopped"
	case "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
		return fault.New(fault.NavigationFailed, "%s answered HTTP %d with no page", markup.Inline(secrets.Hide(url), 200), status).Hint("%s", next)
	default:
		cause, next = "the browser could not load it", "check the address, the network and the server's certificate"
	}
	return fault.New(fault.NavigationFailed, "%s: %s (%s)", markup.Inline(secrets.Hide(url), 200), cause, markup.Inline(reason, 80)).Hint("%s", next)
}

// Arrive answers with the first look at a tab that has become the current one.
func Arrive(ctx context.Context, stage Stage) (ops.ActionOut, error) {
	a := newAction(stage)
	a.start.Document--
	return a.conclude(ctx, func() error {
		a.endWork = a.tab.BeginAction()
		return nil
	})
}

// land waits until a new document is worth looking at, and looks.
func (a *Action) land(ctx context.Context) (ops.ActionOut, error) {
	a.frame, a.pending, a.landing = a.Page.Main(), nil, true
	state := a.tab.State()
	if state.Failure != "" {
		a.tab.ForgetNotes()
		return ops.ActionOut{Navigated: true, FinalURL: secrets.Hide(state.URL), Notes: []string{unreachable(state.URL, state.Failure, state.Status).Error()}}, nil
	}
	patience := tab.ParseLimit
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline)/2)
	}
	// Laying out the whole of a huge page keeps the browser busy for seconds, so its start is looked at before that.
	if look, err := a.Page.Snapshot(ctx, page.Request{Budget: a.Budget, IfCrowded: patience}); !errors.Is(err, page.ErrNotCrowded) {
		return asReply(a.Page, look), err
	}
	parsed := func(s tab.State) bool { return s.Parsed }
	if a.tab.Await(ctx, patience-time.Since(state.Committed), parsed) {
		a.tab.Await(ctx, loadPatience, func(s tab.State) bool { return s.Loaded })
		a.timers = loadTimers
		if _, err := a.settle(ctx); err != nil {
			return ops.ActionOut{}, err
		}
	}
	out, err := firstLook(ctx, a.Stage, a.Page)
	if err == nil && len(a.pending) > 0 && len(out.Content) < unfinishedPage && a.tab.State().Parsed {
		a.timers = actionTimers
		if _, err = a.settle(ctx); err == nil {
			out, err = firstLook(ctx, a.Stage, a.Page)
		}
	} else if requests, _ := a.tab.AwaitRequests(ctx, time.Now()); err == nil {
		a.pending = requests
	}
	if err == nil && !a.tab.State().Requested.IsZero() {
		err = tab.ErrNavigating // the page only passes the tab on
	}
	return out, err
}

func firstLook(ctx context.Context, stage Stage, p *page.Page) (ops.ActionOut, error) {
	look, err := p.Snapshot(ctx, page.Request{Budget: stage.Budget})
	return asReply(p, look), err
}

func asReply(p *page.Page, look ops.SnapshotOut) ops.ActionOut {
	return ops.ActionOut{
		TargetID: p.Tab.ID, Navigated: true, FinalURL: look.URL, Title: look.Title, Status: p.Tab.State().Status, Content: look.Text(),
	}
}
