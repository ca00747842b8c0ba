package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/lazy"
	"github.com/tabrail/tabrail/bus/ops"
)

// Claude in Chrome's tools, as Open Browser Bridge has them.

var chromeRefs = newRefStyle("ref_", "${2}${3} [ref_${1}]", `(\[[\p{Cf}\p{M}]*)((?i:ref)[\p{Cf}\p{M}]*_[\p{Cf}\p{M}]*\d)`)

// ownLine finds the start of a line that only this dialect may write: the list of tabs, or a step of a batch.
var ownLine = lazy.Regexp(`(?m)^([ \t\p{Cf}\p{M}]*)(Tab Context:|\[\d+/\d+\] \w+[\w ]*:)`)

// pageLines keeps lines from a page from passing for a ref or for the dialect's own.
func pageLines(text string) string {
	return ownLine().ReplaceAllString(chromeRefs.escape(text), `$1\$2`)
}

func init() {
	dialects[Chrome] = dialect{
		advice: "Begin with tabs_context_mcp or navigate. read_page and find give refs such as ref_5 for computer and form_input; " +
			"coordinates are pixels of a screenshot at scale 1. Each action's result lists what changed.",
		fail: func(_ string, failure *fault.Error) Result {
			return failed(chromeRefs.write(rehint(failure, map[fault.Code]string{
				fault.InvalidSession: "call tabs_context_mcp with createIfEmpty, or navigate",
				fault.NoTarget:       "tabs_context_mcp lists the tabs",
				fault.DialogOpen:     "answer it with computer's key action: Enter accepts, Escape dismisses",
			}).Report()))
		},
		after: withTabContext,
	}
	extend(Chrome, func() []Tool {
		setField := tool("form_input", "Set a field: text, a list's option by label or value, or true or false for a checkbox.", acts, formInput)
		setField.Input.Properties["value"] = &ops.Schema{AnyOf: []*ops.Schema{{Type: "string"}, {Type: "boolean"}, {Type: "number"}}}
		return []Tool{
			tool("tabs_context_mcp", "List this agent's tabs, with the ids that the other tools take. Call it first.", acts, tabsContext),
			tool("tabs_create_mcp", "Open an empty tab.", acts, tabsCreate),
			tool("tabs_close_mcp", "Close a tab.", acts, tabsClose),
			tool("navigate", "Go to a URL, or back or forward in the tab's history.", acts, navigate),
			tool("computer", computerDescription, acts, computer),
			tool("read_page", "The page as text, with a ref on each control.", reads, readPage),
			tool("find", "Find controls and passages by words that they, or their roles, contain.", reads, findInPage),
			setField,
			tool("get_page_text", "The main text of the page.", reads, pageText),
			tool("javascript_tool", "Run JavaScript in the page and return its last value. Top-level await works.", acts, javascript),
			tool("file_upload", "Give project files to a file input, an upload button or a drop zone. Do not click the input.", acts, fileUpload),
			tool("upload_image", "Give a screenshot of the last five minutes to a file input or a drop zone.", acts, uploadImage),
			tool("browser_batch", "Run several of these tools in order, stopping at the first error.", acts, batch),
		}
	})
}

// numberedTab is a tab as dialects name it: 2 for t2.
type numberedTab struct {
	TabID int `json:"tabId,omitempty" min:"1" help:"the tab; the current one by default"`
}

func (n numberedTab) tab() ops.Tab {
	if n.TabID == 0 {
		return ops.Tab{}
	}
	return ops.Tab{TargetID: "t" + strconv.Itoa(n.TabID)}
}

func tabNumber(id string) int {
	number, _ := strconv.Atoi(strings.TrimPrefix(id, "t"))
	return number
}

// summarised is the input of a tool that tells a watching person what it is for.
type summarised struct {
	Summary string `json:"action_summary,omitempty" help:"what this step is for, in a few words"`
}

func (s summarised) at(d *Desk) *Desk {
	told, _ := d.in(d.Caller.Session) // the name has been checked
	told.Caller.Summary = fmt.Sprintf("%.200s", s.Summary)
	return told
}

func tabLines(tabs ops.TargetsOut) string {
	lines := []string{"Tab Context:"}
	for _, tab := range tabs.Targets {
		lines = append(lines, fmt.Sprintf("- tabId %d: %s (%s)", tabNumber(tab.TargetID), quoted(tab.Title), tab.URL))
	}
	return chromeRefs.escape(strings.Join(lines, "\n"))
}

// noteTabs reports whether the tabs' ids or addresses differ from those that the agent knows.
func (d *Desk) noteTabs(tabs ops.TargetsOut) (news bool) {
	var now strings.Builder
	for _, tab := range tabs.Targets {
		now.WriteString(tab.TargetID + " " + tab.URL + "\n")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	news, d.tabsSeen = d.tabsSeen != now.String(), now.String()
	return news
}

func withTabContext(ctx context.Context, d *Desk, result Result) Result {
	if tabs, _, err := call(ctx, d, ops.TargetsList, ops.TargetsListIn{}); err == nil && d.noteTabs(tabs) {
		result.Parts = append(result.Parts, Part{Text: tabLines(tabs)})
	}
	return result
}

type tabsContextIn struct {
	CreateIfEmpty bool `json:"createIfEmpty,omitempty" help:"open a tab if there is none"`
}

func tabsContext(ctx context.Context, d *Desk, in tabsContextIn) (Result, error) {
	tabs, err := d.tabs(ctx)
	if err == nil && len(tabs.Targets) == 0 && in.CreateIfEmpty {
		if _, err = d.newTab(ctx, ""); err == nil {
			tabs, err = d.tabs(ctx)
		}
	}
	if err != nil {
		return Result{}, err
	}
	if len(tabs.Targets) == 0 {
		return text("There is no tab yet. Call this with createIfEmpty: true, or navigate to a URL."), nil
	}
	d.noteTabs(tabs)
	available := make([]map[string]any, len(tabs.Targets))
	for i, tab := range tabs.Targets {
		available[i] = map[string]any{"tabId": tabNumber(tab.TargetID), "title": tab.Title, "url": tab.URL, "active": tab.TargetID == tabs.ActiveTargetID}
	}
	return text(ops.Compact(map[string]any{"availableTabs": available, "tabGroupId": 1, "session": d.Caller.Session})), nil
}

func tabsCreate(ctx context.Context, d *Desk, _ ops.None) (Result, error) {
	opened, err := d.newTab(ctx, "")
	return text(fmt.Sprintf("Created new tab. Tab ID: %d", tabNumber(opened.TargetID))), err
}

type tabsCloseIn struct {
	TabID int `json:"tabId" min:"1" is:"required" help:"the tab"`
}

func tabsClose(ctx context.Context, d *Desk, in tabsCloseIn) (Result, error) {
	_, err := say(ctx, d, ops.TargetClose, ops.TargetIn(numberedTab(in).tab()))
	return text(fmt.Sprintf("Closed tab %d.", in.TabID)), err
}

type navigateIn struct {
	URL string `json:"url" is:"required" help:"the address, or back or forward"`
	numberedTab
}

func navigate(ctx context.Context, d *Desk, in navigateIn) (Result, error) {
	var out ops.ActionOut
	var err error
	switch strings.ToLower(in.URL) {
	case "back":
		out, _, err = call(ctx, d, ops.Back, in.tab())
	case "forward":
		out, _, err = call(ctx, d, ops.Forward, in.tab())
	default:
		out, _, err = call(ctx, d, ops.Open, ops.OpenIn{URL: in.URL, Tab: in.tab()})
	}
	if err != nil {
		return Result{}, err
	}
	if out.FinalURL == "" { // the page asks whether to leave, or the address was a download
		return text(chromeRefs.write(out.Text())), nil
	}
	return text(chromeRefs.write("Navigated to "+out.FinalURL+"\nTitle: "+plain(out.Title)), chromeRefs.write(notes(out.Notes))), nil
}

type readPageIn struct {
	numberedTab
	Filter   string `json:"filter,omitempty" enum:"interactive,all" default:"all" help:"controls only, or text too"`
	Depth    int    `json:"depth,omitempty" help:"has no effect: nothing is nested deeply"`
	RefID    string `json:"ref_id,omitempty" help:"only this element and what is in it"`
	MaxChars int    `json:"max_chars,omitempty" min:"1" max:"10000000" default:"50000"`
}

func readPage(ctx context.Context, d *Desk, in readPageIn) (Result, error) {
	page, screen, err := d.look(ctx, ops.SnapshotIn{
		Interactive: in.Filter == "interactive", Ref: chromeRefs.read(in.RefID), Paging: ops.Paging{MaxChars: max(in.MaxChars, 200)}, Tab: in.tab(),
	})
	if err != nil {
		return Result{}, err
	}
	header := fmt.Sprintf("Page: %s\nURL: %s\nViewport: %.0fx%.0f, scrolled to y=%.0f of %.0f\n",
		plain(page.Title), page.URL, screen.Width, screen.Height, screen.Y, screen.PageHeight)
	footer := leftOut(page, "scroll, narrow it with ref_id or filter, or raise max_chars")
	return text(chromeRefs.escape(header), bulleted(page.Content), footer, chromeRefs.write(notes(page.Warnings))), nil
}

// bulleted writes a snapshot's lines as a list.
func bulleted(snapshot string) string {
	var list strings.Builder
	for line := range strings.Lines(chromeRefs.write(snapshot)) {
		body := strings.TrimLeft(line, " ")
		list.WriteString(line[:len(line)-len(body)] + "- " + body)
	}
	return list.String()
}

type findIn struct {
	Query string `json:"query" is:"required" help:"words such as \"search box\" or \"add to cart button\""`
	numberedTab
}

func findInPage(ctx context.Context, d *Desk, in findIn) (Result, error) {
	found, _, err := call(ctx, d, ops.Find, ops.FindIn{Query: in.Query, Tab: in.tab()})
	if err != nil {
		return Result{}, err
	}
	var lines []string
	for _, match := range found.Matches[:min(len(found.Matches), 20)] {
		lines = append(lines, match.Content)
	}
	if len(lines) == 0 {
		return text("Found no matching elements. It matches words, not meanings: try the page's own, or read_page.", chromeRefs.write(notes(found.Warnings))), nil
	}
	count := fmt.Sprintf("Found %d matching elements:", len(lines))
	return text(count, bulleted(strings.Join(lines, "\n")), chromeRefs.write(notes(found.Warnings))), nil
}

type formInputIn struct {
	Ref   string          `json:"ref" is:"required" help:"the field's ref"`
	Value json.RawMessage `json:"value" is:"required"`
	numberedTab
	summarised
}

func formInput(ctx context.Context, d *Desk, in formInputIn) (Result, error) {
	value := string(in.Value)
	if json.Unmarshal(in.Value, &value) != nil && strings.ContainsAny(value[:1], "[{") {
		return Result{}, misuse("value must be a string, a number or a boolean")
	}
	changes, err := say(ctx, in.at(d), ops.Fill, ops.FillIn{Ref: chromeRefs.read(in.Ref), Text: &value, Tab: in.tab()})
	return text("Set "+in.Ref, chromeRefs.write(changes)), err
}

func pageText(ctx context.Context, d *Desk, in numberedTab) (Result, error) {
	page, _, err := call(ctx, d, ops.Read, ops.ReadIn{Format: "text", NoLinks: true, Paging: ops.Paging{MaxChars: 100_000}, Tab: in.tab()})
	header := fmt.Sprintf("Title: %s\nURL: %s\nSource element: main content\n", plain(page.Title), page.URL)
	if page.Truncated {
		page.Content += "\n… cut at 100000 characters"
	}
	return text(chromeRefs.escape(header), pageLines(page.Content), chromeRefs.write(notes(page.Warnings))), err
}

type javascriptIn struct {
	Action string `json:"action,omitempty" enum:"javascript_exec"`
	Text   string `json:"text" is:"required" help:"the JavaScript"`
	numberedTab
}

func javascript(ctx context.Context, d *Desk, in javascriptIn) (Result, error) {
	value, err := say(ctx, d, ops.Eval, ops.EvalIn{Expression: in.Text, Tab: in.tab()})
	return text(pageLines(cut(value, 50_000))), err
}

type fileUploadIn struct {
	Paths []string `json:"paths" is:"required" help:"the files"`
	Ref   string   `json:"ref" is:"required" help:"the input, its button or a drop zone"`
	numberedTab
}

func fileUpload(ctx context.Context, d *Desk, in fileUploadIn) (Result, error) {
	changes, err := say(ctx, d, ops.Upload, ops.UploadIn{ElementIn: ops.ElementIn{Ref: chromeRefs.read(in.Ref), Tab: in.tab()}, Files: in.Paths})
	return text(fmt.Sprintf("Uploaded %d file(s)", len(in.Paths)), chromeRefs.write(changes)), err
}

type batchIn struct {
	Actions []struct {
		Name  string     `json:"name"`
		Input ops.Object `json:"input"`
	} `json:"actions" is:"required" help:"the tools, each with its own arguments as input"`
}

func batch(ctx context.Context, d *Desk, in batchIn) (all Result, err error) {
	set, err := Gather(d.Client, string(Chrome))
	if err != nil || len(in.Actions) == 0 {
		return all, cmp.Or(err, misuse("actions is empty"))
	}
	steps := make([]Tool, len(in.Actions))
	for i, action := range in.Actions {
		at := slices.IndexFunc(set.Tools, func(t Tool) bool { return t.Name == action.Name && t.Name != "browser_batch" && !t.sessionless })
		if at < 0 {
			return all, misuse("no action was run, since %.60q, number %d, is no tool that a batch can hold", action.Name, i+1)
		}
		steps[i] = set.Tools[at]
	}
	for i, action := range in.Actions {
		var kind string
		_ = json.Unmarshal(action.Input["action"], &kind) // most tools have none
		all.Parts = append(all.Parts, Part{Text: strings.TrimSpace(fmt.Sprintf("[%d/%d] %s %.30s", i+1, len(steps), action.Name, kind)) + ":"})
		result := steps[i].attempt(ctx, d, action.Input)
		if all.Parts, all.Failed = append(all.Parts, result.Parts...), result.Failed; all.Failed {
			break
		}
	}
	return all, nil
}
