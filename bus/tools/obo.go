package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
)

// The commands of obo, for its command line and its HTTP routes alike.

// OboSession holds obo's tabs, which are the same from every folder.
const OboSession = "obo"

var oboRefs = newRefStyle("e", "${2}${3} @e${1}", `(\B@[\p{Cf}\p{M}]*)([eE][\p{Cf}\p{M}]*\d)`)

// OboCommand is one of obo's commands.
type OboCommand struct {
	Name     string
	ReadOnly bool
	// needs are the codes of obo's for what a call must have, each with the arguments of which one will do.
	needs []string
	run   func(context.Context, *Desk, oboIn) (any, error)
}

// oboIn has the arguments of every command. obo's own bodies are mostly unpublished, so these follow its command line.
type oboIn struct {
	numberedTab
	URL         string   `json:"url,omitempty" for:"new open navigate"`
	Group       string   `json:"group,omitempty"`
	Interactive bool     `json:"interactive,omitempty" for:"snapshot"`
	Format      string   `json:"format,omitempty" for:"extract" enum:"json,md" default:"json"`
	Ref         string   `json:"ref,omitempty" for:"click type scroll upload"`
	X           *float64 `json:"x,omitempty" for:"click"`
	Y           *float64 `json:"y,omitempty" for:"click"`
	Text        string   `json:"text,omitempty" for:"type"`
	Submit      bool     `json:"submit,omitempty" for:"type"`
	DX          int      `json:"dx,omitempty" for:"scroll"`
	DY          *int     `json:"dy,omitempty" for:"scroll"`
	Files       []string `json:"files,omitempty" for:"upload"`
	Load        bool     `json:"load,omitempty" for:"wait"`
	Idle        bool     `json:"idle,omitempty" for:"wait"`
	IdleTime    int      `json:"idleTime,omitempty" for:"wait"`
	Timeout     int      `json:"timeout,omitempty" min:"1" max:"86400000"`
	Expression  string   `json:"expression,omitempty" for:"eval"`
}

// OboCommands lists the commands.
func OboCommands() []OboCommand {
	const tab, target = "TAB_ID_REQUIRED tabId", "TARGET_REQUIRED ref"
	type needs = []string
	return []OboCommand{
		{"status", true, nil, oboStatus},
		{"tabs", true, nil, oboTabs},
		{"new", false, nil, oboNew},
		{"close", false, needs{tab}, oboClose},
		{"attach", false, needs{tab}, oboAttach},
		{"open", false, needs{tab, "URL_REQUIRED url"}, oboOpen},
		{"navigate", false, needs{tab, "URL_REQUIRED url"}, oboOpen},
		{"snapshot", true, needs{tab}, oboSnapshot},
		{"extract", true, needs{tab}, oboExtract},
		{"screenshot", true, needs{tab}, oboScreenshot},
		{"click", false, needs{tab, target + " x"}, oboClick},
		{"type", false, needs{tab, target, "TEXT_REQUIRED text"}, oboType},
		{"scroll", false, needs{tab}, oboScroll},
		{"upload", false, needs{tab, "FILES_REQUIRED files"}, oboUpload},
		{"wait", false, needs{tab}, oboWait},
		{"eval", false, needs{tab, "EXPRESSION_REQUIRED expression"}, oboEval},
	}
}

// Run returns the command's answer, which is ready for JSON.
func (c OboCommand) Run(ctx context.Context, d *Desk, args ops.Object) (any, error) {
	for _, need := range c.needs {
		if words := strings.Fields(need); !hasAny(args, words[1:]...) {
			missing := fault.New(fault.Usage, "%s needs %s", c.Name, strings.Join(words[1:], " or "))
			missing.Data = encoded(words[0])
			return nil, missing
		}
	}
	var id json.Number
	if json.Unmarshal(args["tabId"], &id) == nil && id != "" { // it may come in quotes
		args["tabId"] = json.RawMessage(id)
	}
	in, err := ops.Shape[oboIn, ops.None](ops.Spec{Name: c.Name}).Decode(encoded(args), d.Caller.Dir)
	if err == nil {
		err = refuseUnused(in, c.Name)
	}
	if err != nil {
		return nil, err
	}
	usual := map[bool]time.Duration{false: ops.DefaultTimeout, true: ops.Adopt.Timeout}[c.Name == "attach"]
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(time.Duration(in.Timeout)*time.Millisecond, usual))
	defer cancel()
	in.Ref = oboRefs.read(in.Ref)
	return c.run(ctx, d, in)
}

// OboFailure is a failure as obo reports one.
func OboFailure(failure *fault.Error) map[string]any {
	code := cmp.Or(map[fault.Code]string{
		fault.Timeout: "REQUEST_TIMEOUT", fault.Internal: "INTERNAL_ERROR", fault.NoTarget: "TAB_NOT_FOUND", fault.InvalidSession: "TAB_NOT_FOUND",
	}[failure.Code], strings.ToUpper(string(failure.Code)))
	if failure.Code == fault.Usage {
		_ = json.Unmarshal(failure.Data, &code) // it is there if an argument was missing
	}
	failure = rehint(ForAgents(failure), map[fault.Code]string{
		fault.NoTarget: "`obo tabs` lists them", fault.InvalidSession: "`obo new URL` opens a tab",
		fault.DialogOpen: "answer it with `tabrail -s obo dialog accept`, or POST /v1/dialog",
	})
	reported := map[string]any{"ok": false, "error": oboRefs.write(failure.Error()), "code": code, "outcome": failure.Outcome}
	if failure.Code == fault.Timeout {
		reported["timedOut"] = true
	}
	return reported
}

type oboTab struct {
	ID     int    `json:"id"`
	URL    string `json:"url"`
	Title  string `json:"title"`
	Active bool   `json:"active"`
}

func oboTabs(ctx context.Context, d *Desk, _ oboIn) (any, error) {
	tabs, err := d.tabs(ctx)
	listed := []oboTab{}
	for _, tab := range tabs.Targets {
		listed = append(listed, oboTab{tabNumber(tab.TargetID), tab.URL, tab.Title, tab.TargetID == tabs.ActiveTargetID})
	}
	return listed, err
}

func oboStatus(ctx context.Context, d *Desk, _ oboIn) (any, error) {
	session, _, err := call(ctx, d, ops.SessionStatus, ops.None{})
	if isOver(err) {
		return map[string]any{"ok": true, "connected": false, "sessions": []any{}}, nil
	}
	session.Content = ""
	return map[string]any{"ok": true, "connected": true, "sessions": []any{session}}, err
}

func asOboTab(out ops.ActionOut, err error) (any, error) {
	return struct {
		OK bool `json:"ok"`
		oboTab
		Notes []string `json:"notes,omitempty"`
	}{true, oboTab{tabNumber(out.TargetID), out.FinalURL, out.Title, true}, out.Notes}, err
}

func oboNew(ctx context.Context, d *Desk, in oboIn) (any, error) {
	return asOboTab(d.newTab(ctx, in.URL))
}

func oboAttach(ctx context.Context, d *Desk, in oboIn) (any, error) {
	out, _, err := call(ctx, d, ops.TargetUse, ops.TargetIn(in.tab()))
	if (fault.Is(err, fault.NoTarget) || isOver(err)) && d.mayBeAsked(ctx) { // it may be Chrome's own number for one of the user's
		out, _, err = call(ctx, d, ops.Adopt, ops.AdoptIn{TabID: in.TabID})
	}
	return asOboTab(out.ActionOut, err)
}

func oboOpen(ctx context.Context, d *Desk, in oboIn) (any, error) {
	if _, _, err := call(ctx, d, ops.SessionStatus, ops.None{}); err != nil { // open would start one, and the tab's id would be chance
		return nil, err
	}
	out, _, err := call(ctx, d, ops.Open, ops.OpenIn{URL: in.URL, Tab: in.tab()})
	return asOboTab(out, err)
}

func oboClose(ctx context.Context, d *Desk, in oboIn) (any, error) {
	_, err := say(ctx, d, ops.TargetClose, ops.TargetIn(in.tab()))
	return map[string]any{"ok": true}, err
}

func oboSnapshot(ctx context.Context, d *Desk, in oboIn) (any, error) {
	page, _, err := call(ctx, d, ops.Snapshot, ops.SnapshotIn{Interactive: in.Interactive, Paging: ops.Paging{MaxChars: 50_000}, Tab: in.tab()})
	tree := text("document "+quoted(page.Title), ops.Indented(page.Content), leftOut(page, "scroll to see it"), notes(page.Warnings)).Parts[0].Text
	return map[string]any{"snapshotId": page.SnapshotID, "url": page.URL, "title": page.Title, "text": oboRefs.write(tree)}, err
}

func oboExtract(ctx context.Context, d *Desk, in oboIn) (any, error) {
	page, _, err := call(ctx, d, ops.Read, ops.ReadIn{Format: map[string]string{"json": "json", "md": "markdown"}[in.Format], All: true, Tab: in.tab()})
	if in.Format == "md" {
		return map[string]any{"url": page.URL, "title": page.Title, "text": oboRefs.escape(page.Content)}, err
	}
	return map[string]any{"url": page.URL, "title": page.Title, "blocks": page.Blocks}, err
}

func oboScreenshot(ctx context.Context, d *Desk, in oboIn) (any, error) {
	taken, _, err := call(ctx, d, ops.Picture, ops.PictureIn{Tab: in.tab()})
	return map[string]any{"ok": true, "mimeType": "image/png", "base64": taken.Data}, err
}

func oboActed(changes string, err error) (any, error) {
	return map[string]any{"ok": true, "changes": oboRefs.write(changes)}, err
}

func oboClick(ctx context.Context, d *Desk, in oboIn) (any, error) {
	return oboActed(say(ctx, d, ops.PointerClick, ops.PointerClickIn{Ref: in.Ref, X: in.X, Y: in.Y, Tab: in.tab()}))
}

func oboType(ctx context.Context, d *Desk, in oboIn) (any, error) {
	return oboActed(say(ctx, d, ops.TypeText, ops.TypeIn{ElementIn: ops.ElementIn{Ref: in.Ref, Tab: in.tab()}, Text: in.Text, Submit: in.Submit}))
}

func oboScroll(ctx context.Context, d *Desk, in oboIn) (any, error) {
	move := ops.ScrollIn{Ref: in.Ref, DX: in.DX, Tab: in.tab()}
	if in.DY != nil {
		move.DY = *in.DY
	} else if in.DX == 0 {
		move.DY = 500
	}
	return oboActed(say(ctx, d, ops.Scroll, move))
}

func oboUpload(ctx context.Context, d *Desk, in oboIn) (any, error) {
	return oboActed(say(ctx, d, ops.Upload, ops.UploadIn{ElementIn: ops.ElementIn{Ref: cmp.Or(in.Ref, "css=input[type=file]"), Tab: in.tab()}, Files: in.Files}))
}

func oboWait(ctx context.Context, d *Desk, in oboIn) (any, error) {
	until := map[bool]string{false: ops.Load, true: ops.NetworkIdle}[in.Idle]
	_, err := say(ctx, d, ops.Wait, ops.WaitIn{Until: until, Tab: in.tab()})
	return map[string]any{"ok": true, "timedOut": false}, err
}

func oboEval(ctx context.Context, d *Desk, in oboIn) (any, error) {
	out, _, err := call(ctx, d, ops.Eval, ops.EvalIn{Expression: in.Expression, Tab: in.tab()})
	answer := map[string]any{"ok": true, "result": out.Value}
	if len(out.Notes) > 0 {
		answer["notes"] = out.Notes
	}
	return answer, err
}
