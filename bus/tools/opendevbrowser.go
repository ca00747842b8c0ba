package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
)

// openDevNames gives, for each of OpenDevBrowser's tools, the operation, then the tool's name if it is another, then the
// names that its daemon and its /ops channel have. A row counts once the catalog has its operation.
const openDevNames = `
launch = session.launch
connect = session.connect
disconnect = session.disconnect
status = session.status
status-capabilities = status.capabilities
cookie-import = session.cookieImport storage.setCookies
cookie-list = session.cookieList storage.getCookies
session-inspector = session.inspect
session-inspector-plan = session.inspectPlan
session-inspector-audit = session.inspectAudit
targets-list = targets.list
target-use = targets.use
target-new = targets.new
target-close = targets.close
page = page.open
pages list page.list
page-close close page.close
goto = nav.goto
wait = nav.wait
snapshot = nav.snapshot
review = nav.review
review-desktop = nav.reviewDesktop
click = interact.click
hover = interact.hover
press = interact.press
check = interact.check
uncheck = interact.uncheck
type = interact.type
select = interact.select
scroll = interact.scroll
scroll-into-view = interact.scrollIntoView
upload = interact.upload
pointer-move = pointer.move
pointer-down = pointer.down
pointer-up = pointer.up
pointer-drag = pointer.drag
run =
dom-html dom_get_html dom.getHtml
dom-text dom_get_text dom.getText
dom-attr get_attr dom.getAttr
dom-value get_value dom.getValue
dom-visible is_visible dom.isVisible
dom-enabled is_enabled dom.isEnabled
dom-checked is_checked dom.isChecked
console-poll = devtools.consolePoll
network-poll = devtools.networkPoll
debug-trace-snapshot = devtools.debugTraceSnapshot
perf = devtools.perf
screenshot = page.screenshot
screencast-start = page.screencast.start
screencast-stop = page.screencast.stop
dialog = page.dialog
clone-page = export.clonePage
clone-component = export.cloneComponent
desktop-status = desktop.status
desktop-windows = desktop.windows.list
desktop-active-window = desktop.window.active
desktop-capture-desktop = desktop.capture.desktop
desktop-capture-window = desktop.capture.window
desktop-accessibility-snapshot = desktop.accessibility.snapshot
annotate =
canvas = canvas.execute
macro-resolve = macro.resolve
research-run =
shopping-run =
product-video-run =
inspiredesign-run =
prompting-guide =
skill-list =
skill-load =`

const waitInvalid fault.Code = "wait_invalid"

type openDevName struct {
	operation, tool string
	commands        []string
}

var openDevTable = sync.OnceValue(func() (table []openDevName) {
	for line := range strings.Lines(strings.TrimSpace(openDevNames)) {
		words := strings.Fields(line)
		tool := strings.Replace(words[1], "=", strings.ReplaceAll(words[0], "-", "_"), 1)
		table = append(table, openDevName{operation: words[0], tool: "opendevbrowser_" + tool, commands: words[2:]})
	}
	return table
})

// spec is nil if the catalog lacks the operation.
func (n openDevName) spec() *ops.Spec {
	if n.operation == ops.SessionStatus.Name {
		return ops.SessionStatus.Spec
	}
	return ops.Lookup(n.operation)
}

func init() {
	dialects[OpenDevBrowser] = dialect{
		advice: "opendevbrowser_launch gives a sessionId. Then goto, snapshot, and act on its refs (r5). Each action's result lists what changed.",
		fail: func(tool string, failure *fault.Error) Result {
			code := strings.TrimPrefix(tool, "opendevbrowser_") + "_failed"
			if failure.Code == fault.UnsupportedMode || failure.Code == waitInvalid || strings.HasPrefix(string(failure.Code), "extension_") || strings.HasPrefix(string(failure.Code), "desktop_") {
				code = string(failure.Code)
			} else if failure.Code == fault.NoSkill {
				code = strings.ToUpper(string(failure.Code))
			}
			return failed(ops.Compact(map[string]any{"ok": false, "error": map[string]any{
				"message": "[" + string(failure.Code) + "] " + failure.Error(), "code": code,
				"details": map[string]any{"reason": failure.Code, "outcome": failure.Outcome, "data": failure.Data},
			}}))
		},
	}
	tables[OpenDevBrowser] = []table{func(c *client.Client) (all []Tool) {
		for _, name := range openDevTable() {
			if spec := name.spec(); spec != nil && c.Caller.MayCall(spec) {
				all = append(all, openDevTool(c, name.tool, spec))
			}
		}
		return all
	}}
}

func openDevTool(c *client.Client, name string, spec *ops.Spec) Tool {
	made := Tool{Name: name, Description: describe(spec), Input: inputOf(c, spec), ReadOnly: isReadOnly(spec), choosesSession: true}
	properties := made.Input.Properties
	rename := func(from, to string) {
		properties[to] = properties[from]
		delete(properties, from)
		if at := slices.Index(made.Input.Required, from); at >= 0 {
			made.Input.Required[at] = to
		}
	}
	switch spec {
	case ops.SessionStatus.Spec:
		made.Description, made.ReadOnly = "Describe a session, and the kernel.", true
	case ops.Screenshot.Spec:
		made.Description = "Save a picture of the screen, the whole page or one element, and return its path."
	case ops.Launch.Spec:
		made.Description = "Start a session, and return its sessionId."
		properties["noExtension"] = &ops.Schema{Type: "boolean", Description: "use a managed browser even if the user's own is connected"}
	case ops.Snapshot.Spec:
		properties["format"] = &ops.Schema{Type: "string", Enum: []string{"outline", "actionables"}}
	case ops.Goto.Spec:
		properties["timeoutMs"] = &ops.Schema{Type: "integer"}
	case ops.DOMAttr.Spec:
		rename("attr", "name")
	case ops.Connect.Spec:
		rename("cdpPort", "port")
	case ops.ProductVideoRun.Spec:
		for _, own := range []string{"productUrl", "productName", "providerHint", "includeScreenshots", "includeAllImages", "includeCopy", "outputDir", "ttlHours"} {
			rename(own, snakeCase(ops.Param{Name: own}))
		}
	case ops.Run.Spec:
		made.Description = "Run steps in order. An action is a command's name, such as goto, snapshot or click."
		delete(properties, "keepGoing")
		properties["stopOnError"], properties["maxSnapshotChars"] = &ops.Schema{Type: "boolean"}, &ops.Schema{Type: "integer"}
	}
	if spec.Scope != ops.StartsSession && spec.Service != ops.SkillsService {
		properties["sessionId"] = &ops.Schema{Type: "string", Description: "from launch; the last one launched by default"}
	}
	made.run = func(ctx context.Context, d *Desk, args ops.Object) (Result, error) {
		if spec == ops.Wait.Spec && !hasAny(args, "ref", "until", "text", "gone", "url") {
			return Result{}, fault.New(waitInvalid, "wait has nothing to wait for").Hint("give ref, until, text, gone or url")
		}
		data, err := d.openDev(ctx, spec, args)
		if err != nil {
			return Result{}, err
		}
		if spec.Service == ops.DesktopService { // the tools have the value's keys beside the audit
			var value ops.Object
			_ = json.Unmarshal(data["value"], &value) // status has none
			maps.Copy(data, value)
			delete(data, "value")
		}
		if spec == ops.Canvas.Spec && string(data["ok"]) == "false" {
			return failed(ops.Compact(data)), nil
		}
		data["ok"] = json.RawMessage("true")
		return text(ops.Compact(data)), nil
	}
	return made
}

func commandSpec(name string) *ops.Spec {
	for _, row := range openDevTable() {
		if slices.Contains(row.commands, name) {
			return row.spec()
		}
	}
	return nil
}

// IsCommand reports whether OpenDevBrowser's daemon has the name for an operation of the catalog.
func IsCommand(name string) bool { return commandSpec(name) != nil }

// Command runs an operation by the name and with the parameters that OpenDevBrowser's daemon has for it, or by the
// catalog's, and returns its data.
func (d *Desk) Command(ctx context.Context, name string, params ops.Object) (ops.Object, error) {
	d, err := d.choose(params)
	if err != nil {
		return nil, err
	}
	if params == nil {
		params = ops.Object{}
	}
	if spec := commandSpec(name); spec != nil {
		return d.openDev(ctx, spec, params)
	}
	spec, err := d.Lookup(name)
	if err != nil {
		return nil, err
	}
	d.named = d.Caller.Session != ""
	return d.openDev(ctx, spec, params)
}

func (d *Desk) openDev(ctx context.Context, spec *ops.Spec, args ops.Object) (ops.Object, error) {
	if err := adaptOpenDev(spec, args); err != nil {
		return nil, err
	}
	switch {
	case spec == ops.SessionStatus.Spec:
		return d.openDevStatus(ctx)
	case spec == ops.Canvas.Spec:
		return d.canvasResult(ctx, args)
	case spec.Scope == ops.StartsSession && !d.named:
		d = d.inNewSession()
	case d.Caller.Session == "" && needsSession(spec):
		return nil, misuse("%s needs a sessionId, which launch gives", spec.Name)
	}
	reply, err := d.Send(ctx, spec, args, bus.AsData)
	if err != nil {
		return nil, err
	}
	if spec.Scope == ops.StartsSession {
		d.settle()
	}
	data := ops.Object{}
	if len(reply.Data) > 0 && json.Unmarshal(reply.Data, &data) != nil || data == nil {
		data = ops.Object{"result": reply.Data}
	}
	if spec == ops.DOMHTML.Spec || spec == ops.DOMText.Spec {
		data["ref"] = args["ref"]
	}
	if len(data) == 0 && reply.Text != "" {
		data["message"] = encoded(reply.Text)
	}
	return data, nil
}

// needsSession holds too for the stateless operations that call a session's on their caller's behalf.
func needsSession(spec *ops.Spec) bool {
	switch spec.Group {
	case ops.Debug, ops.Record:
		return spec.Name != "status-capabilities"
	default:
		return spec.Scope != ops.Stateless || slices.Contains([]*ops.Spec{ops.Run.Spec, ops.ReviewDesktop.Spec, ops.InspectorAudit.Spec, ops.InspectorPlan.Spec}, spec)
	}
}

func encoded(value any) json.RawMessage { return json.RawMessage(ops.Compact(value)) }

func (d *Desk) openDevStatus(ctx context.Context) (ops.Object, error) {
	kernel, _, err := call(ctx, d, ops.KernelStatus, ops.None{})
	if err != nil {
		return nil, err
	}
	data := ops.Object{"version": encoded(bus.Version), "daemon": encoded(map[string]any{"ok": true, "pid": kernel.PID, "fingerprint": kernel.Fingerprint})}
	if d.Caller.Session == "" {
		return data, nil
	}
	reply, err := d.Do(ctx, ops.SessionStatus.Spec, nil, bus.AsData)
	if fault.Is(err, fault.InvalidSession) && !d.named {
		return data, nil
	} else if err != nil {
		return nil, err
	}
	return data, json.Unmarshal(reply.Data, &data)
}

// adaptOpenDev rewrites the few parameters that the catalog has in another form.
func adaptOpenDev(spec *ops.Spec, args ops.Object) error {
	for _, bookkeeping := range []string{"clientId", "bindingId", "leaseId"} {
		delete(args, bookkeeping)
	}
	switch spec {
	case ops.Launch.Spec, ops.Connect.Spec:
		if args["url"] != nil {
			args["startUrl"] = args["url"]
		}
		delete(args, "url")
		delete(args, "parallelismPolicy")
	case ops.ProductVideoRun.Spec:
		for _, param := range spec.Params() {
			if written := snakeCase(param); written != param.Name && args[written] != nil {
				args[param.Flag()] = args[written]
				delete(args, written)
			}
		}
	case ops.PointerDrag.Spec:
		for _, end := range []string{"from", "to"} {
			var point ops.Object
			if json.Unmarshal(args[end], &point) == nil && point["x"] != nil && point["y"] != nil {
				args[end+"X"], args[end+"Y"] = point["x"], point["y"]
				delete(args, end)
			}
		}
	case ops.Run.Spec:
		if string(args["stopOnError"]) == "false" {
			args["keepGoing"] = encoded(true)
		}
		limit := args["maxSnapshotChars"]
		delete(args, "stopOnError")
		if delete(args, "maxSnapshotChars"); limit != nil {
			return limitSnapshots(args, limit)
		}
	}
	return nil
}

func snakeCase(param ops.Param) string { return strings.ReplaceAll(param.Flag(), "-", "_") }

func limitSnapshots(args ops.Object, limit json.RawMessage) error {
	var steps []ops.Object
	if json.Unmarshal(args["steps"], &steps) != nil {
		return misuse("steps must be a list of {action, args}")
	}
	for _, step := range steps {
		given := ops.Object{}
		if string(step["action"]) == `"snapshot"` && (step["args"] == nil || json.Unmarshal(step["args"], &given) == nil && given != nil) {
			given["maxChars"] = json.RawMessage(cmp.Or(string(given["maxChars"]), string(limit)))
			step["args"] = encoded(given)
		}
	}
	args["steps"] = encoded(steps)
	return nil
}
