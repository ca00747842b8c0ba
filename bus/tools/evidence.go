package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
)

// The dialects' tools for the console, the network and recordings.

func init() {
	extend(Chrome, func() []Tool {
		return []Tool{
			tool("read_console_messages", "What the page has logged and thrown, with stacks. The newest come last.", reads, readConsole),
			tool("read_network_requests", "The page's requests. Static files show only if they failed or match urlPattern.", reads, readRequests),
			tool("resize_window", "Set the size of the pages' viewport.", acts, resizeWindow),
			tool("gif_creator", "Record the actions between start_recording and stop_recording, and export them as a GIF.", acts, gifCreator),
		}
	})
	tables[BrowserRig] = append(tables[BrowserRig], func(c *client.Client) []Tool {
		all := []Tool{
			rigAction(ops.Network.Spec, "start", "Begin capturing the session's requests.", "urlFilter resourceTypes content maxBodyBytes maxTotalBodyBytes maxEntries"),
			rigAction(ops.Network.Spec, "status", "Count what the capture holds.", ""),
			rigAction(ops.Network.Spec, "stop", "End the capture. Write a HAR without credentials, keep those under a name, or both.", "outputPath secrets"),
			rigAction(ops.Network.Spec, "cancel", "Throw the capture away.", ""),
			rigAction(ops.Secrets.Spec, "status", "List stored credentials, without their values.", "name"),
			rigAction(ops.Secrets.Spec, "refresh", "Reload the page, and take new values for the same references.", "name urlFilter timeoutMs"),
			rigAction(ops.Recording.Spec, "start", "Begin a WebM or MP4 video of the session.", "outputPath mode audio frameRate maxDurationMs"),
			rigAction(ops.Recording.Spec, "status", "Describe the recording.", ""),
			rigAction(ops.Recording.Spec, "stop", "End the recording, and finish its file.", ""),
			rigAction(ops.Recording.Spec, "cancel", "Throw the recording away.", ""),
		}
		if c.Caller.May("run-command") {
			all = append(all, tool("secrets_run", "Run a program with stored credentials as variables. Their values become references in its output.", acts, rigSecretsRun).choosing())
		}
		return all
	})
}

// rigAction makes the tool for one action of an operation, with some of its parameters.
func rigAction(spec *ops.Spec, action, description, params string) Tool {
	whole, input := ops.SchemaOf(spec.Params()), &ops.Schema{Type: "object", Properties: map[string]*ops.Schema{}}
	for _, name := range strings.Fields(params) {
		property := *cmp.Or(whole.Properties[name], &ops.Schema{Type: "integer"})
		property.Description = asArguments(strings.TrimPrefix(property.Description, action+": "))
		if input.Properties[name] = &property; name == "name" {
			input.Required = []string{name}
		}
	}
	return Tool{
		Name: spec.Name + "_" + action, Description: description, Input: input, ReadOnly: action == "status",
		run: func(ctx context.Context, d *Desk, args ops.Object) (Result, error) {
			args["action"] = encoded(action)
			reply, err := d.Send(ctx, spec, args, bus.AsData)
			if err != nil {
				return Result{}, err
			}
			return asData(reply.Data), nil
		},
	}
}

type rigRunIn struct {
	Name      string   `json:"name" is:"required" help:"the name that the credentials are kept under"`
	Command   string   `json:"command" is:"required,filled" help:"the program"`
	Args      []string `json:"args,omitempty"`
	Cwd       string   `json:"cwd,omitempty"`
	TimeoutMs int      `json:"timeoutMs,omitempty" min:"1" max:"86400000" default:"120000"`
}

func rigSecretsRun(ctx context.Context, d *Desk, in rigRunIn) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(in.TimeoutMs)*time.Millisecond)
	defer cancel()
	ran, _, err := call(ctx, d, ops.Secrets, ops.SecretsIn{Action: "run", Name: in.Name, Command: append([]string{in.Command}, in.Args...), Cwd: in.Cwd})
	if failure, typed := errors.AsType[*fault.Error](err); typed && failure.Data != nil {
		result := asData(failure.Data)
		result.Failed = true
		return result, nil
	}
	return asData(ran), err
}

// tailed is the input of a tool that reads the newest of some events.
type tailed struct {
	numberedTab
	Limit int  `json:"limit,omitempty" min:"1" max:"5000" default:"100"`
	Clear bool `json:"clear,omitempty" help:"leave what has come so far out of later calls"`
}

// tail runs a poll from where the agent has last cleared it.
func tail[Event any](d *Desk, in tailed, kind string, poll func(ops.Polling) (ops.Polled[Event], string, error)) (ops.Polled[Event], error) {
	key := fmt.Sprint(d.Caller.Session, kind, in.TabID)
	cleared, _ := d.cleared.Load(key)
	since, _ := cleared.(int64)
	out, _, err := poll(ops.Polling{SinceSeq: since, Max: in.Limit, Tail: true, Tab: in.tab()})
	if err == nil && out.NextSeq < since { // the session has another browser now
		d.cleared.Delete(key)
		return tail(d, in, kind, poll)
	}
	if err == nil && in.Clear {
		d.cleared.Store(key, out.NextSeq)
	}
	return out, err
}

func listing[Event any](out ops.Polled[Event], what string, line func(Event) string) Result {
	lines := []string{fmt.Sprintf("%d %s:", len(out.Events), what)}
	if out.Truncated {
		lines[0] = fmt.Sprintf("The last %d %s; raise limit for more:", len(out.Events), what)
	}
	for _, event := range out.Events {
		lines = append(lines, line(event))
	}
	return text(chromeRefs.escape(strings.Join(lines, "\n")), notes(out.Warnings))
}

type readConsoleIn struct {
	Pattern    string `json:"pattern,omitempty" help:"a regular expression"`
	OnlyErrors bool   `json:"onlyErrors,omitempty"`
	tailed
}

func readConsole(ctx context.Context, d *Desk, in readConsoleIn) (Result, error) {
	out, err := tail(d, in.tailed, "console", func(polling ops.Polling) (ops.ConsoleOut, string, error) {
		return call(ctx, d, ops.ConsolePoll, ops.ConsoleIn{Level: map[bool]string{true: "error"}[in.OnlyErrors], Pattern: in.Pattern, Polling: polling})
	})
	return listing(out, "console messages", func(event ops.ConsoleEvent) string {
		line := fmt.Sprintf("[%s] %s", event.Level, inline(event.Text, messageLength))
		if event.Count > 1 {
			line += fmt.Sprintf(" (%d times)", event.Count)
		}
		if event.Source != "" {
			line += fmt.Sprintf("  (%s:%d)", plain(event.Source), event.Line)
		}
		for frame := range strings.Lines(event.Stack) {
			line += "\n    " + plain(strings.TrimSpace(frame))
		}
		return line
	}), err
}

type readRequestsIn struct {
	URLPattern string `json:"urlPattern,omitempty" help:"only URLs that hold this text"`
	tailed
}

func readRequests(ctx context.Context, d *Desk, in readRequestsIn) (Result, error) {
	out, err := tail(d, in.tailed, "network", func(polling ops.Polling) (ops.RequestsOut, string, error) {
		return call(ctx, d, ops.NetworkPoll, ops.RequestsIn{URLFilter: in.URLPattern, Polling: polling})
	})
	return listing(out, "network requests", func(event ops.RequestEvent) string {
		status := fmt.Sprint(event.Status)
		if event.Failure != "" {
			status = "FAILED(" + event.Failure + ")"
		} else if event.Status == 0 {
			status = "pending"
		}
		return inline(fmt.Sprintf("%s %s %s %s", event.Method, status, event.ResourceType, event.URL), messageLength)
	}), err
}

type resizeIn struct {
	Width  int `json:"width" is:"required" min:"100" max:"8192"`
	Height int `json:"height" is:"required" min:"100" max:"8192"`
	numberedTab
}

func resizeWindow(ctx context.Context, d *Desk, in resizeIn) (Result, error) {
	size := fmt.Sprintf("%dx%d", in.Width, in.Height)
	_, err := say(ctx, d, ops.Emulate, ops.EmulateIn{Emulated: ops.Emulated{Viewport: size}})
	return text("Resized window to " + size + "."), err
}

type gifIn struct {
	Action     string    `json:"action" is:"required" enum:"start_recording,stop_recording,export,clear"`
	Download   bool      `json:"download,omitempty" help:"has no effect: an export is always saved, under .tabrail/gif"`
	Filename   string    `json:"filename,omitempty" for:"export"`
	Coordinate []float64 `json:"coordinate,omitempty" for:"export" help:"export: also drop the file at [x, y] of the page"`
	Options    struct {
		Clicks      *bool `json:"showClickIndicators,omitempty"`
		Drags       *bool `json:"showDragPaths,omitempty"`
		Labels      *bool `json:"showActionLabels,omitempty"`
		ProgressBar *bool `json:"showProgressBar,omitempty"`
		Watermark   *bool `json:"showWatermark,omitempty"`
		Quality     int   `json:"quality,omitempty"`
	} `json:"options,omitzero"`
	numberedTab
}

func gifCreator(ctx context.Context, d *Desk, in gifIn) (Result, error) {
	if err := refuseUnused(in, in.Action); err != nil {
		return Result{}, err
	}
	o := in.Options
	wish := ops.GIFIn{
		Action: strings.TrimSuffix(in.Action, "_recording"),
		Clicks: o.Clicks, Drags: o.Drags, Labels: o.Labels, ProgressBar: o.ProgressBar, Watermark: o.Watermark, Quality: o.Quality,
	}
	if in.Action == "export" && in.Filename != "" {
		wish.Path = filepath.Join(d.Caller.Artifacts("gif"), strings.TrimSuffix(filepath.Base(in.Filename), ".gif")+".gif")
	}
	out, said, err := call(ctx, d, ops.GIF, wish)
	if said = strings.ReplaceAll(said, "`gif export`", "export"); err != nil || in.Action != "export" || in.Coordinate == nil {
		return text(said), err
	}
	target, err := targetAt(ctx, d, in.tab(), in.Coordinate)
	if err != nil {
		return Result{}, fault.From(err).With(fault.Partial).Explain(said)
	}
	dropped, err := fileUpload(ctx, d, fileUploadIn{Paths: []string{out.Path}, Ref: target, numberedTab: in.numberedTab})
	if err != nil {
		return Result{}, fault.From(err).With(fault.Partial).Explain(said)
	}
	return text(said, dropped.Parts[0].Text), nil
}
