package tools

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tabrail/tabrail/bus/address"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
)

// What several dialects do alike.

// tabs lists the session's tabs, of which there are none if it has ended or never began.
func (d *Desk) tabs(ctx context.Context) (ops.TargetsOut, error) {
	tabs, _, err := call(ctx, d, ops.TargetsList, ops.TargetsListIn{})
	if isOver(err) {
		return ops.TargetsOut{}, nil
	}
	return tabs, err
}

// hasAny reports whether one of the arguments is given, and is not empty.
func hasAny(args ops.Object, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return !slices.Contains([]string{"", "null", `""`, "[]"}, string(args[name])) })
}

func isOver(err error) bool {
	return fault.Is(err, fault.InvalidSession, fault.SessionExpired, fault.BrowserGone)
}

// newTab opens a tab, which is the first of a new session if there was none.
func (d *Desk) newTab(ctx context.Context, url string) (ops.ActionOut, error) {
	opened, _, err := call(ctx, d, ops.TargetNew, ops.TargetNewIn{URL: url})
	if opened.TargetID = opened.ActiveTargetID; !isOver(err) {
		return opened.ActionOut, err
	}
	if url != "" {
		first, _, err := call(ctx, d, ops.Open, ops.OpenIn{URL: url})
		return first, err
	}
	session, _, err := call(ctx, d, ops.Launch, ops.LaunchIn{})
	return ops.ActionOut{TargetID: session.ActiveTargetID, FinalURL: session.URL}, err
}

// checkOpen returns the failure that is known before a browser starts. Without a URL it is that of a launch.
func (d *Desk) checkOpen(open ops.OpenIn) error {
	input := encoded(open)
	if err := d.Caller.Admit(ops.Open.Spec, input); err != nil {
		return err
	}
	open, err := ops.Open.Decode(input, d.Caller.Dir)
	if err == nil && open.URL != "" {
		_, err = address.Resolve(open.URL, d.Caller.Dir)
	}
	if err != nil || open.ChromePath == "" {
		return err
	}
	if _, err := exec.LookPath(open.ChromePath); err != nil {
		return fault.New(fault.NoBrowser, "there is no browser to run at %s", open.ChromePath).Hint("correct the path, or leave it out")
	}
	return nil
}

// look takes a snapshot, and measures the screen that it starts from.
func (d *Desk) look(ctx context.Context, in ops.SnapshotIn) (page ops.SnapshotOut, screen ops.ScreenOut, err error) {
	if page, _, err = call(ctx, d, ops.Snapshot, in); err == nil {
		screen, _, err = call(ctx, d, ops.Screen, ops.Tab{TargetID: page.TargetID})
	}
	return page, screen, err
}

// leftOut is a snapshot's footer for a dialect without a cursor.
func leftOut(page ops.SnapshotOut, remedy string) string {
	lines := strings.Split(page.Footer, "\n")
	for i, line := range lines {
		if where, _, goesOn := strings.Cut(line, ": `snapshot"); goesOn {
			lines[i] = where + ": " + remedy
		} else if fact, _, advises := strings.Cut(line, "; `scroll"); advises {
			lines[i] = fact + "; scroll for the others"
		}
	}
	return strings.Join(lines, "\n")
}

// rehint gives a failure a next step that the dialect's tools can take.
func rehint(failure *fault.Error, hints map[fault.Code]string) *fault.Error {
	if hint, found := hints[failure.Code]; found {
		return failure.Hint("%s", hint)
	}
	return failure
}

func notes(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "! " + strings.Join(lines, "\n! ")
}

// The most characters of a title, and of a console message or a URL.
const (
	titleLength   = 300
	messageLength = 2000
)

// inline makes a page's text, which data carries as it is, safe within a line.
func inline(text string, limit int) string { return ownRefs.escape(oneLine(text, limit)) }

func oneLine(text string, limit int) string {
	line := strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
	if kept := fmt.Sprintf("%.*s", limit, line); kept != line {
		return kept + "…"
	}
	return line
}

func plain(title string) string { return inline(title, titleLength) }

func quoted(title string) string {
	return `"` + ownRefs.escape(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(oneLine(title, titleLength))) + `"`
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return fault.From(ctx.Err()).With(fault.NotDone)
	}
}
