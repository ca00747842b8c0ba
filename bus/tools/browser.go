package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
)

// The tools of opencode-browser-plugin.

var browserRefs = newRefStyle("e", "[e${1}] <${2}>${3}", `(\[[\p{Cf}\p{M}]*)([eE][\p{Cf}\p{M}]*\d[\d\p{Cf}\p{M}]*\])`)

func init() {
	dialects[Browser] = dialect{
		advice: "browser_open or browser_goto a URL, then act on the refs ([e5]) of the snapshot. Refs keep their numbers. Dialogs are accepted.",
		fail: func(_ string, failure *fault.Error) Result {
			report := rehint(failure, map[fault.Code]string{
				fault.InvalidSession: "call browser_open", fault.NoTarget: "browser_tabs lists the tabs", fault.UnsupportedMode: "add restart: true",
			}).Report()
			return failed("ERROR: " + browserRefs.write(strings.TrimPrefix(report, "Error ")))
		},
	}
	extend(Browser, func() []Tool {
		return pastDialogs([]Tool{
			tool("browser_open", "Start the browser, and open a URL if one is given.", acts, browserOpen),
			tool("browser_goto", "Go to a URL or a project file, and return a snapshot.", acts, browserGoto),
			tool("browser_snapshot", "The page's headings, text and controls, with a ref on each control.", reads, browserSnapshot),
			tool("browser_click", "Click an element.", acts, browserClick),
			tool("browser_type", "Replace a field's text, add to it, or choose a list's option.", acts, browserType),
			tool("browser_press", "Press a key, such as Enter or Control+A.", acts, browserPress),
			tool("browser_hover", "Move the pointer onto an element.", acts, browserHover),
			tool("browser_scroll", "Scroll the page.", acts, browserScroll),
			tool("browser_tabs", "List, open, switch or close tabs.", acts, browserTabs),
			tool("browser_wait", "Wait for an element to show, or for some time.", reads, browserWait),
			tool("browser_eval", "Run JavaScript in the page and return its value.", acts, browserEval),
			tool("browser_screenshot", "Save a picture of the page.", acts, browserScreenshot),
			tool("browser_history", "Go back or forward, or reload.", acts, browserHistory),
			tool("browser_close", "Close the browser.", acts, browserClose),
		})
	})
}

// pastDialogs has the tools accept a dialog that the page has opened between calls, since none of them could answer it.
func pastDialogs(all []Tool) []Tool {
	for i, usual := range all {
		all[i].run = func(ctx context.Context, d *Desk, args ops.Object) (Result, error) {
			var accepted []string
			result, err := usual.run(ctx, d, args)
			for fault.Is(err, fault.DialogOpen) && fault.From(err).Outcome == fault.NotDone && len(accepted) < ops.MostDialogs {
				if _, refusal := say(ctx, d, ops.Dialog, ops.DialogIn{Action: "accept"}); refusal != nil {
					break
				}
				accepted = append(accepted, asAccepted(fault.From(err).Cause))
				result, err = usual.run(ctx, d, args)
			}
			if len(accepted) > 0 {
				result.Parts = append(result.Parts, Part{Text: browserRefs.escape(notes(accepted))})
			}
			return result, err
		}
	}
	return all
}

// asAccepted rewords a line that names an open dialog.
func asAccepted(line string) string { return line[:strings.LastIndex(line, `"`)+1] + " was accepted" }

type pickedElement struct {
	Ref      string `json:"ref,omitempty" help:"a ref of the snapshot, such as e5"`
	Selector string `json:"selector,omitempty" help:"or a CSS selector that matches one element"`
}

func (e pickedElement) target() (ops.ElementIn, error) {
	switch {
	case e.Ref != "":
		return ops.ElementIn{Ref: browserRefs.read(e.Ref)}, nil
	case e.Selector != "":
		return ops.ElementIn{Ref: asTarget(e.Selector)}, nil
	}
	return ops.ElementIn{}, misuse("give a ref or a selector")
}

// asTarget reads a selector as CSS, unless it says that it is of another kind.
func asTarget(selector string) string {
	if kind, _, says := strings.Cut(selector, "="); says && slices.Contains([]string{"css", "text", "role"}, kind) {
		return selector
	}
	return "css=" + selector
}

type lengths struct {
	MaxTextChars int `json:"maxTextChars,omitempty" min:"1" max:"40000" help:"the snapshot's budget for text"`
	MaxElements  int `json:"maxElements,omitempty" min:"1" max:"400" help:"and for controls"`
}

type withSnapshot struct {
	Snapshot *bool `json:"snapshot,omitempty" default:"true" help:"false: return only what changed, which is much shorter"`
}

// acted accepts the dialogs that an action opened, since no tool could, and adds the snapshot that is wanted.
func (w withSnapshot) acted(ctx context.Context, d *Desk, room lengths, out ops.ActionOut, err error) (Result, error) {
	if err != nil {
		return Result{}, err
	}
	var lines []string
	for range ops.MostDialogs {
		at := slices.IndexFunc(out.Notes, func(note string) bool { return strings.Contains(note, "dialog accept") })
		if at < 0 {
			break
		}
		answered, _, err := call(ctx, d, ops.Dialog, ops.DialogIn{Action: "accept"})
		if fault.Is(err, fault.NoDialog) {
			break
		} else if err != nil {
			return Result{}, fault.From(err).With(fault.Partial)
		}
		out.Notes[at] = asAccepted(out.Notes[at])
		lines, out = append(lines, notes(out.Notes)), answered.ActionOut
	}
	if w.Snapshot != nil && !*w.Snapshot {
		return text(browserRefs.write(strings.Join(append(lines, out.Text()), "\n"))), nil
	}
	if out.Navigated { // the snapshot takes the place of the first look
		out.Content = "navigated"
	}
	page, err := sections(ctx, d, lengths{cmp.Or(room.MaxTextChars, 1500), cmp.Or(room.MaxElements, 50)})
	if err != nil {
		page = "! it was done, but no snapshot could be taken: " + fault.From(err).Cause
	}
	return text(browserRefs.write(strings.Join(append(lines, out.Text()), "\n"))+"\n", page), nil
}

// sections sorts a snapshot into that plugin's parts.
func sections(ctx context.Context, d *Desk, room lengths) (string, error) {
	const leastText, charsPerControl = 200, 100
	page, screen, err := d.look(ctx, ops.SnapshotIn{Paging: ops.Paging{MaxChars: 2*max(room.MaxTextChars, leastText) + charsPerControl*room.MaxElements}})
	if err != nil {
		return "", err
	}
	var headings, prose, controls []string
	for line := range strings.SplitSeq(page.Content, "\n") {
		line = strings.TrimSpace(line)
		found := control().FindAllString(line, -1)
		if len(found) == 1 && strings.HasPrefix(line, found[0]) && strings.Fields(line)[1] != "link" {
			controls = append(controls, line)
			continue
		}
		controls = append(controls, found...)
		if words := control().ReplaceAllString(line, "$3"); strings.HasPrefix(line, `heading "`) {
			headings = append(headings, words)
		} else if len(found) != 1 || found[0] != line {
			prose = append(prose, strings.Join(strings.Fields(words), " "))
		}
	}
	// Indenting keeps page text from passing for a section.
	part := func(title string, lines []string, limit int) string {
		return title + "\n" + ops.Indented(cmp.Or(cut(strings.Join(lines, "\n"), limit), "(none)"))
	}
	shown := controls[:min(len(controls), room.MaxElements)]
	return browserRefs.write(text(
		"URL: "+page.URL, "TITLE: "+plain(page.Title),
		fmt.Sprintf("VIEWPORT: %.0fx%.0f, scrollY=%.0f/%.0f", screen.Width, screen.Height, screen.Y, screen.PageHeight),
		part("HEADINGS:", headings, room.MaxTextChars), part("PAGE TEXT:", prose, room.MaxTextChars),
		fmt.Sprintf("INTERACTIVE ELEMENTS (%d of %d visible, %d detected):", len(shown), len(controls), max(page.RefCount, len(controls))),
		strings.Join(shown, "\n"), leftOut(page, "scroll, or raise maxTextChars and maxElements"), notes(page.Warnings),
	).Parts[0].Text), nil
}

type browserOpenIn struct {
	URL            string `json:"url,omitempty"`
	Headless       bool   `json:"headless,omitempty" help:"show no window"`
	ExecutablePath string `json:"executablePath,omitempty" help:"the browser's program, if the person has allowed that"`
	Restart        bool   `json:"restart,omitempty" help:"close the browser first"`
}

func browserOpen(ctx context.Context, d *Desk, in browserOpenIn) (Result, error) {
	open := ops.OpenIn{URL: in.URL, BrowserChoice: ops.BrowserChoice{Headless: in.Headless, ChromePath: in.ExecutablePath}}
	if in.Restart {
		// What is going to be refused must not cost the browser.
		if err := d.checkOpen(open); err != nil {
			return Result{}, err
		}
		if _, err := browserClose(ctx, d, ops.None{}); err != nil {
			return Result{}, err
		}
	}
	if in.URL == "" {
		said, err := say(ctx, d, ops.Launch, ops.LaunchIn{BrowserChoice: open.BrowserChoice})
		return text(said), err
	}
	out, _, err := call(ctx, d, ops.Open, open)
	return withSnapshot{}.acted(ctx, d, lengths{2000, 60}, out, err)
}

type browserGotoIn struct {
	URL string `json:"url" is:"required"`
	lengths
}

func browserGoto(ctx context.Context, d *Desk, in browserGotoIn) (Result, error) {
	out, _, err := call(ctx, d, ops.Open, ops.OpenIn{URL: in.URL})
	return withSnapshot{}.acted(ctx, d, in.lengths, out, err)
}

func browserSnapshot(ctx context.Context, d *Desk, in lengths) (Result, error) {
	page, err := sections(ctx, d, lengths{cmp.Or(in.MaxTextChars, 6000), cmp.Or(in.MaxElements, 120)})
	return text(page), err
}

type browserElementIn struct {
	pickedElement
	withSnapshot
	lengths
}

func browserClick(ctx context.Context, d *Desk, in browserElementIn) (Result, error) {
	element, err := in.target()
	if err != nil {
		return Result{}, err
	}
	out, _, err := call(ctx, d, ops.Click, ops.ClickIn{ElementIn: element})
	return in.acted(ctx, d, in.lengths, out, err)
}

func browserHover(ctx context.Context, d *Desk, in browserElementIn) (Result, error) {
	element, err := in.target()
	if err != nil {
		return Result{}, err
	}
	out, _, err := call(ctx, d, ops.Hover, element)
	return in.acted(ctx, d, in.lengths, out, err)
}

type browserTypeIn struct {
	browserElementIn
	Text   string `json:"text" is:"required" help:"the text, or an option's label or value"`
	Append bool   `json:"append,omitempty" help:"keep what is there"`
	Submit bool   `json:"submit,omitempty" help:"press Enter afterwards"`
}

func browserType(ctx context.Context, d *Desk, in browserTypeIn) (Result, error) {
	element, err := in.target()
	if err != nil {
		return Result{}, err
	}
	var out ops.ActionOut
	if in.Append {
		out, _, err = call(ctx, d, ops.TypeText, ops.TypeIn{ElementIn: element, Text: in.Text, Submit: in.Submit})
	} else if out, _, err = call(ctx, d, ops.Fill, ops.FillIn{Ref: element.Ref, Text: &in.Text}); err == nil && in.Submit {
		filled := out
		if out, _, err = call(ctx, d, ops.Press, ops.PressIn{Key: "Enter", Ref: element.Ref}); err != nil {
			err = fault.From(err).With(fault.Partial).Explain("the field was filled")
		}
		out.Notes = append(filled.Notes, out.Notes...)
	}
	return in.acted(ctx, d, in.lengths, out, err)
}

type browserPressIn struct {
	Key string `json:"key" is:"required"`
	withSnapshot
}

func browserPress(ctx context.Context, d *Desk, in browserPressIn) (Result, error) {
	out, _, err := call(ctx, d, ops.Press, ops.PressIn{Key: in.Key})
	return in.acted(ctx, d, lengths{}, out, err)
}

type browserScrollIn struct {
	DY float64 `json:"dy,omitempty" default:"600" help:"pixels down; negative for up"`
	To string  `json:"to,omitempty" enum:"top,bottom"`
	withSnapshot
}

func browserScroll(ctx context.Context, d *Desk, in browserScrollIn) (Result, error) {
	move := ops.ScrollIn{To: in.To}
	if in.To == "" {
		move.DY = int(in.DY)
	}
	out, _, err := call(ctx, d, ops.Scroll, move)
	if *in.Snapshot {
		out.Content, _, _ = strings.Cut(out.Content, "\n")
	}
	return in.acted(ctx, d, lengths{}, out, err)
}

type browserTabsIn struct {
	Action string `json:"action,omitempty" enum:"list,new,switch,close" default:"list"`
	Index  int    `json:"index,omitempty" for:"switch close" min:"1" help:"the tab's number in the list"`
	ID     string `json:"id,omitempty" for:"switch close" help:"or its id, such as t2"`
	URL    string `json:"url,omitempty" for:"new" help:"for a new tab"`
}

func browserTabs(ctx context.Context, d *Desk, in browserTabsIn) (Result, error) {
	if err := refuseUnused(in, in.Action); err != nil {
		return Result{}, err
	}
	tabs, err := d.tabs(ctx)
	if err != nil {
		return Result{}, err
	}
	if in.Index > len(tabs.Targets) {
		return Result{}, misuse("there is no tab %d, only %d", in.Index, len(tabs.Targets))
	} else if in.Index > 0 {
		in.ID = tabs.Targets[in.Index-1].TargetID
	}
	switch {
	case in.Action == "new":
		_, err = d.newTab(ctx, in.URL)
	case in.Action == "close":
		_, err = say(ctx, d, ops.TargetClose, ops.TargetIn{TargetID: cmp.Or(in.ID, tabs.ActiveTargetID)})
	case in.Action == "switch" && in.ID == "":
		err = misuse("switch needs an index or an id")
	case in.Action == "switch":
		_, err = say(ctx, d, ops.TargetUse, ops.TargetIn{TargetID: in.ID})
	}
	if err == nil && in.Action != "list" {
		tabs, err = d.tabs(ctx)
	}
	lines := []string{"TABS:"}
	for i, tab := range tabs.Targets {
		mark := map[bool]string{true: "*", false: " "}[tab.TargetID == tabs.ActiveTargetID]
		lines = append(lines, browserRefs.escape(fmt.Sprintf("%s %d. %s — %s", mark, i+1, plain(tab.Title), tab.URL)))
	}
	return text(lines...), err
}

type browserWaitIn struct {
	MS        int    `json:"ms,omitempty" min:"0" max:"120000" default:"1000" help:"how long, without a selector"`
	Selector  string `json:"selector,omitempty" help:"until this element is visible"`
	TimeoutMs int    `json:"timeoutMs,omitempty" min:"1" max:"120000" default:"10000"`
}

func browserWait(ctx context.Context, d *Desk, in browserWaitIn) (Result, error) {
	if in.Selector == "" {
		return text(fmt.Sprintf("Waited %d ms", in.MS)), pause(ctx, time.Duration(in.MS)*time.Millisecond)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(in.TimeoutMs)*time.Millisecond)
	defer cancel()
	changes, err := say(ctx, d, ops.Wait, ops.WaitIn{Ref: asTarget(in.Selector), State: "visible"})
	if fault.Is(err, fault.Ambiguous) { // several are there, and one was enough
		changes, err = "", nil
	}
	return text("Found "+in.Selector, browserRefs.write(changes)), err
}

type browserEvalIn struct {
	Expression   string `json:"expression" is:"required"`
	AwaitPromise bool   `json:"awaitPromise,omitempty" default:"true" help:"false: do not wait for a promise"`
}

func browserEval(ctx context.Context, d *Desk, in browserEvalIn) (Result, error) {
	value, err := say(ctx, d, ops.Eval, ops.EvalIn{Expression: in.Expression, AcceptDialogs: true, NoAwait: !in.AwaitPromise})
	return text(browserRefs.escape(cut(value, 8000))), err
}

type browserScreenshotIn struct {
	Path     string `json:"path,omitempty" help:"in the project; under .tabrail by default"`
	FullPage bool   `json:"fullPage,omitempty"`
	Attach   bool   `json:"attach,omitempty" help:"also show it to the model"`
}

func browserScreenshot(ctx context.Context, d *Desk, in browserScreenshotIn) (Result, error) {
	saved, said, err := call(ctx, d, ops.Screenshot, ops.ScreenshotIn{Path: in.Path, FullPage: in.FullPage})
	if err != nil || !in.Attach {
		return text("Saved " + said), err
	}
	return attachFile(text("Saved "+said), saved.Path)
}

type browserHistoryIn struct {
	Action string `json:"action" is:"required" enum:"back,forward,reload"`
}

func browserHistory(ctx context.Context, d *Desk, in browserHistoryIn) (Result, error) {
	op := map[string]ops.Op[ops.Tab, ops.ActionOut]{"back": ops.Back, "forward": ops.Forward, "reload": ops.Reload}[in.Action]
	out, _, err := call(ctx, d, op, ops.Tab{})
	return withSnapshot{}.acted(ctx, d, lengths{}, out, err)
}

func browserClose(ctx context.Context, d *Desk, _ ops.None) (Result, error) {
	said, err := say(ctx, d, ops.Disconnect, ops.DisconnectIn{})
	if fault.Is(err, fault.InvalidSession) {
		return text("No browser was open."), nil
	}
	return text(said), err
}
