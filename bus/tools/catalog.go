package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
)

const catalogAdvice = "tabrail drives a real browser. `open` a URL, then act on the refs ([r5]) in its reply. A ref lasts until its element changes; " +
	"css=…, text=… and role=button:Save also work as refs. Each action waits for the page and replies with what changed " +
	"(+ added, - removed, ~ altered, ! notes), so no new snapshot is needed after it. A flag named in a reply (--max-chars) is an argument (maxChars)."

func init() {
	own := dialect{advice: catalogAdvice, fail: func(_ string, failure *fault.Error) Result { return failed(failure.Report()) }}
	dialects[Core], dialects[All] = own, own
	tables[All] = []table{func(c *client.Client) (all []Tool) {
		for _, spec := range c.Operations() {
			all = append(all, fromCatalog(c, spec))
		}
		return all
	}}
}

// fromCatalog makes the tool that is an operation, under the command's name.
func fromCatalog(c *client.Client, spec *ops.Spec) Tool {
	return Tool{
		Name: spec.Name, Description: describe(spec), Input: inputOf(c, spec), ReadOnly: isReadOnly(spec),
		run: func(ctx context.Context, d *Desk, args ops.Object) (Result, error) {
			return perform(ctx, d, spec, args)
		},
	}
}

func perform(ctx context.Context, d *Desk, spec *ops.Spec, args ops.Object) (Result, error) {
	if spec == ops.Screenshot.Spec {
		return screenshot(ctx, d, args)
	}
	if spec == ops.Annotate.Spec {
		return annotate(ctx, d, args)
	}
	if spec == ops.Execute.Spec {
		return execute(ctx, d, args)
	}
	if spec == ops.Canvas.Spec {
		ops.LendFigmaToken(args)
	}
	reply, err := d.Send(ctx, spec, args, bus.AsText)
	if err != nil {
		return Result{}, err
	}
	if spec == ops.DesktopCapture.Spec || spec == ops.DesktopCaptureWindow.Spec {
		path, _, _ := strings.Cut(reply.Text, "\n")
		return attachFile(text(reply.Text), path)
	}
	return text(reply.Text), nil
}

func describe(spec *ops.Spec) string {
	switch spec {
	case ops.Screenshot.Spec:
		return "Take a picture of the screen, the whole page or one element. With a path it is also saved."
	case ops.Run.Spec:
		return "Run steps in order, and stop at the first that fails. An action is any tool's name. Targets such as role=button:Save replay where refs would not."
	}
	summary := strings.NewReplacer("Print ", "Return ", " print ", " return ", " printed ", " returned ")
	return asArguments(summary.Replace(strings.TrimSpace(spec.Summary + ". " + strings.ReplaceAll(spec.Details, "\n", " "))))
}

// isReadOnly lets a client skip its approval, so an operation that must write a file does not count.
func isReadOnly(spec *ops.Spec) bool {
	writes := slices.ContainsFunc(spec.Params(), func(p ops.Param) bool { return p.Path })
	return spec.OnlyReads() && !writes || slices.Contains([]*ops.Spec{ops.TargetsList.Spec, ops.Pages.Spec, ops.Wait.Spec}, spec)
}

// inputOf describes the parameters that the client may set.
func inputOf(c *client.Client, spec *ops.Spec) *ops.Schema {
	input := ops.SchemaOf(slices.DeleteFunc(shown(spec.Params()), func(p ops.Param) bool { return !c.Caller.MaySet(p) }))
	for _, property := range input.Properties {
		property.Description = asArguments(property.Description)
	}
	// These take any JSON so that they can name a wrong item themselves, but a model needs a type.
	switch spec {
	case ops.Run.Spec:
		step := map[string]*ops.Schema{"action": {Type: "string"}, "args": {Type: "object"}}
		input.Properties["steps"] = &ops.Schema{Type: "array", Items: &ops.Schema{Type: "object", Properties: step}}
	case ops.CookieImport.Spec, ops.Challenge.Spec:
		input.Properties["cookies"] = ops.SchemaFor[[]ops.Cookie]()
	case ops.Wait.Spec, ops.Annotate.Spec:
		input.Properties["timeoutMs"] = &ops.Schema{Type: "integer"}
	}
	return input
}

type commandIn struct {
	Name string     `json:"name,omitempty"`
	Args ops.Object `json:"args,omitempty"`
	Help bool       `json:"help,omitempty" help:"describe the command instead"`
	// TimeoutMs is handed on, since it may be longer than the operation's own deadline.
	TimeoutMs json.RawMessage `json:"timeoutMs,omitempty" is:"hidden"`
}

// command reaches the operations that have no tool of their own.
func command(listed []*ops.Spec) Tool {
	return tool("command", "Call any other command: handoff, cookies, DOM, mocks, emulation, HAR, recording, plugins and more. No name lists them.", acts,
		func(ctx context.Context, d *Desk, in commandIn) (Result, error) {
			if in.Name == "" {
				return text(directory(d.Client, listed)...), nil
			}
			spec, err := d.Lookup(in.Name)
			switch {
			case err != nil:
				return Result{}, fault.From(err).Hint("call command without a name for the list")
			case in.Help:
				input, err := json.Marshal(inputOf(d.Client, spec))
				return text(describe(spec), string(input)), err
			}
			args := ops.Object{}
			if in.TimeoutMs != nil {
				args["timeoutMs"] = in.TimeoutMs
			}
			maps.Copy(args, in.Args)
			return perform(ctx, d, spec, args)
		})
}

// directory gives each operation a line: its name, its parameters with ? on the optional ones, and its summary.
func directory(c *client.Client, except []*ops.Spec) (lines []string) {
	for _, spec := range c.Operations() {
		if slices.Contains(except, spec) {
			continue
		}
		var names []string
		for _, param := range shown(spec.Params()) {
			switch {
			case param.Required:
				names = append(names, param.Name)
			case c.Caller.MaySet(param) && param.Name != "targetId":
				names = append(names, param.Name+"?")
			}
		}
		lines = append(lines, fmt.Sprintf("%s(%s): %s", spec.Name, strings.Join(names, ", "), spec.Summary))
	}
	return append(lines, "Commands on a page also take targetId, for another tab than the current one; all take timeoutMs.")
}
