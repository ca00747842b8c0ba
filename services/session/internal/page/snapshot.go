package page

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/session/internal/view"
)

// What the lines that say what was left out may take of the budget.
const footerRoom = 130

// Request says which lines a snapshot is to show.
type Request struct {
	// Budget is in characters, and zero for the whole page.
	Budget       int
	ControlsOnly bool
	Within       *Target
	Cursor       string
	// IfCrowded is as in Gaze.
	IfCrowded time.Duration
}

// Snapshot looks at the page and words the answer.
func (p *Page) Snapshot(ctx context.Context, request Request) (ops.SnapshotOut, error) {
	from, err := strconv.Atoi(request.Cursor)
	if request.Cursor != "" && (err != nil || from < 0) {
		return ops.SnapshotOut{}, fault.New(fault.Usage, "%q is not a cursor", request.Cursor).Hint("use the one at the end of the last snapshot")
	}
	gaze := Gaze{Within: request.Within, Quiet: request.Cursor != "", IfCrowded: request.IfCrowded}
	if !request.ControlsOnly && request.Cursor == "" {
		gaze.Budget = request.Budget
	}
	sight, err := p.Look(ctx, gaze)
	if err != nil {
		return ops.SnapshotOut{}, err
	}
	lines := sight.Lines
	if request.ControlsOnly {
		lines = view.Controls(lines)
	}
	if _, given := p.progress[request.again(request.Cursor)]; !given && from > max(len(lines), 1) {
		return ops.SnapshotOut{}, fault.New(fault.Usage, "the cursor %d is past the page's %d lines", from, len(lines)).Hint("take a new snapshot")
	}
	out := ops.SnapshotOut{SnapshotID: strings.ToLower(rand.Text()[:12]), URL: sight.Address(), Title: sight.Title, Header: sight.Header()}
	for _, line := range sight.Passing {
		out.Warnings = append(out.Warnings, line.Body())
	}
	for _, line := range lines {
		out.RefCount += line.Refs()
	}

	room := max(request.Budget-utf8.RuneCountInString(out.Header)-footerRoom, request.Budget/3)
	var window view.Window
	switch {
	case request.Budget == 0:
		window = view.All(lines)
	case request.Cursor == "":
		p.progress = map[string]view.Progress{}
		window = view.First(lines, room)
	default:
		window = view.Next(lines, room, from, p.progress[request.again(request.Cursor)])
	}
	out.Content, out.Truncated = window.Text, window.Truncated()
	if out.Truncated {
		// Index 0 is kept for starting over from the top.
		out.NextCursor = strconv.Itoa(max(window.Next, 1))
		for _, taken := p.progress[request.again(out.NextCursor)]; taken; _, taken = p.progress[request.again(out.NextCursor)] {
			out.NextCursor = "0" + out.NextCursor
		}
		p.progress[request.again(out.NextCursor)] = window.Shown
	}
	out.Footer = footer(sight, window, request.again(out.NextCursor), len(lines) == 0)
	return out, nil
}

// again is the command that continues this one.
func (r Request) again(cursor string) string {
	command := "snapshot"
	if r.ControlsOnly {
		command += " -i"
	}
	if r.Within != nil && r.Within.Ref > 0 {
		command += fmt.Sprintf(" --ref r%d", r.Within.Ref)
	} else if r.Within != nil {
		command += " --ref …"
	}
	return command + " --cursor " + cursor
}

func footer(sight Sight, window view.Window, again string, empty bool) string {
	var remarks []string
	if window.Truncated() {
		where := map[[2]bool]string{{true, false}: "above", {false, true}: "below", {true, true}: "above and below"}[[2]bool{window.Above, window.Below}]
		remarks = append(remarks, fmt.Sprintf("more %s: `%s` goes on, --all shows everything", where, again))
	}
	if sight.Modal {
		remarks = append(remarks, "the page behind the dialog is left out")
	}
	if sight.Virtual {
		remarks = append(remarks, "only the rows near the screen exist; `scroll --until TEXT` finds others")
	}
	if sight.Loading {
		remarks = append(remarks, "the page is still loading")
	} else if empty {
		remarks = append(remarks, "nothing is visible")
	}
	if len(remarks) == 0 {
		return ""
	}
	return view.Elision + " " + strings.Join(remarks, "\n"+view.Elision+" ")
}
