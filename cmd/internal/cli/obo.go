package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/bus/tools"
	"github.com/tabrail/tabrail/configs"
)

func init() { builders = append(builders, (*invocation).obo) }

// The arguments of obo's commands. None is required here, so that a missing one fails with obo's own code.
type (
	oboTab struct {
		TabID int `json:"tabId,omitempty" arg:"1" help:"the tab's id"`
	}
	oboGroup struct {
		Group string `json:"group,omitempty" is:"hidden"`
	}
	oboNew struct {
		URL string `json:"address,omitempty" arg:"1" help:"the page"`
		oboGroup
	}
	oboAttach struct {
		oboTab
		oboGroup
	}
	oboOpen struct {
		oboTab
		URL string `json:"address,omitempty" arg:"2" help:"the page"`
	}
	oboSnapshot struct {
		oboTab
		Interactive bool `json:"interactive,omitempty" flag:"i" help:"controls only"`
	}
	oboExtract struct {
		oboTab
		Format string `json:"format,omitempty" enum:"json,md" default:"json" help:"blocks or Markdown"`
	}
	oboScreenshot struct {
		oboTab
		Output string `json:"output,omitempty" flag:"o" help:"the file; under .tabrail/screenshot by default"`
		Base64 bool   `json:"base64,omitempty" flag:"b" help:"print the picture instead"`
	}
	oboClick struct {
		oboTab
		Ref string   `json:"ref,omitempty" arg:"2" help:"a ref such as @e1, or x"`
		Y   *float64 `json:"y,omitempty" arg:"3" help:"with x, a point"`
	}
	oboType struct {
		oboTab
		Ref    string `json:"ref,omitempty" arg:"2" help:"the field"`
		Text   string `json:"text,omitempty" arg:"3" help:"what to type"`
		Submit bool   `json:"submit,omitempty" help:"press Enter afterwards"`
	}
	oboScroll struct {
		oboTab
		DY  int    `json:"dy,omitempty" help:"pixels down; 500 if neither is given"`
		DX  int    `json:"dx,omitempty" help:"pixels to the right"`
		Ref string `json:"ref,omitempty" help:"scroll the container of this element"`
	}
	oboUpload struct {
		oboTab
		Files []string `json:"files,omitempty" arg:"2" help:"the files, after a ref if the page has several inputs"`
	}
	oboWait struct {
		oboTab
		Load     bool `json:"load,omitempty" help:"for the load event"`
		Idle     bool `json:"idle,omitempty" help:"for half a second without requests"`
		Timeout  int  `json:"timeout,omitempty" help:"in milliseconds"`
		IdleTime int  `json:"idleTime,omitempty" is:"hidden"`
	}
	oboEval struct {
		oboTab
		Expression string `json:"expression,omitempty" arg:"2" is:"stdin" file:"file,f" help:"the JavaScript"`
		Base64     string `json:"base64,omitempty" flag:"b" help:"the same, in base64"`
	}
)

func oboSpec[In any](name, summary string, aliases ...string) *ops.Spec {
	return ops.Shape[In, ops.None](ops.Spec{Name: name, Summary: summary, Aliases: aliases}).Spec
}

func (call *invocation) obo() *cobra.Command {
	root := call.oboServer("obo")
	root.Short = "Take the command line of Open Browser Operator"
	root.Long = root.Short + ".\n\nThe commands need no server, and work in the session \"obo\". Without a command it serves obo's routes until Ctrl-C."
	root.Example = examples("obo", "new https://example.com", "snapshot 1 -i", "click 1 @e3")
	server := root.PersistentFlags().String("url", "", "call this server instead, with OBO_TOKEN (default: OBO_URL)")
	doctor := call.doctor()
	doctor.GroupID, doctor.Example = "", ""
	root.AddCommand(call.oboServer("server"), doctor)
	for _, spec := range []*ops.Spec{
		oboSpec[ops.None]("status", "Show the session"),
		oboSpec[ops.None]("tabs", "List the tabs"),
		oboSpec[oboNew]("new", "Open a tab"),
		oboSpec[oboTab]("close", "Close a tab"),
		oboSpec[oboAttach]("attach", "Make a tab the current one"),
		oboSpec[oboOpen]("open", "Go to a URL", "navigate"),
		oboSpec[oboSnapshot]("snapshot", "Print the page, with a ref such as @e1 on each control"),
		oboSpec[oboExtract]("extract", "Print the main content"),
		oboSpec[oboScreenshot]("screenshot", "Save a picture, and print its path"),
		oboSpec[oboClick]("click", "Click an element or a point"),
		oboSpec[oboType]("type", "Type into a field"),
		oboSpec[oboScroll]("scroll", "Scroll"),
		oboSpec[oboUpload]("upload", "Give files to an input"),
		oboSpec[oboWait]("wait", "Wait for the page"),
		oboSpec[oboEval]("eval", "Run JavaScript"),
	} {
		root.AddCommand(call.command(spec, func(body json.RawMessage) error {
			call.session = cmp.Or(call.session, os.Getenv("TABRAIL_SESSION"), tools.OboSession)
			err := call.with(maxTimeoutMs*time.Millisecond, func(ctx context.Context, c *client.Client) error {
				return call.doObo(ctx, c, cmp.Or(*server, os.Getenv("OBO_URL")), spec.Name, body)
			})
			if err == nil {
				return nil
			}
			failure, report := fault.From(err), ops.Compact(tools.OboFailure(fault.From(err)))
			if failure.Code == refusedByServer {
				report = failure.Cause
			}
			_, _ = fmt.Fprintln(call.output.stderr, report)
			return exitStatus(failure.Code.ExitCode())
		}))
	}
	return root
}

func (call *invocation) doObo(ctx context.Context, c *client.Client, server, name string, body json.RawMessage) error {
	var args ops.Object
	if err := json.Unmarshal(body, &args); err != nil {
		return err
	}
	var shot oboScreenshot
	if name == "screenshot" {
		_ = json.Unmarshal(body, &shot) // the flags have checked their types
		delete(args, "output")
		delete(args, "base64")
	}
	if err := asOboBody(name, args, c.Caller.Dir); err != nil {
		return err
	}
	var answer json.RawMessage
	var err error
	if server != "" {
		answer, err = askOboServer(ctx, c, server, name, args)
	} else {
		commands := tools.OboCommands()
		var value any
		value, err = commands[slices.IndexFunc(commands, func(c tools.OboCommand) bool { return c.Name == name })].Run(ctx, tools.NewDesk(c), args)
		answer = json.RawMessage(ops.Compact(value))
	}
	if err != nil {
		return err
	}
	var printable struct {
		Text       *string `json:"text"`
		SnapshotID string  `json:"snapshotId"`
		Picture    []byte  `json:"base64"`
	}
	_ = json.Unmarshal(answer, &printable) // a list has none of these
	printed := string(answer)
	switch {
	case printable.SnapshotID != "":
		printed = *printable.Text + "\nsnapshotId: " + printable.SnapshotID
	case printable.Text != nil:
		printed = *printable.Text
	case shot.Base64:
		printed = base64.StdEncoding.EncodeToString(printable.Picture)
	case name == "screenshot":
		usual := filepath.Join(c.Caller.Artifacts("screenshot"), time.Now().Format("20060102-150405-")+strings.ToLower(rand.Text()[:6])+".png")
		if printed, err = filepath.Abs(cmp.Or(shot.Output, usual)); err == nil {
			err = configs.SaveFile(printed, bytes.NewReader(printable.Picture))
		}
	}
	if err != nil {
		return err
	}
	return call.output.success(printed, answer)
}

// asOboBody settles the arguments whose meaning depends on their form.
func asOboBody(name string, args ops.Object, dir string) error {
	put := func(key string, value any) { args[key] = json.RawMessage(ops.Compact(value)) }
	var given struct {
		Ref, Base64 string
		Files       []string
	}
	_ = json.Unmarshal([]byte(ops.Compact(args)), &given) // the flags have checked their types
	if args["address"] != nil {
		args["url"] = args["address"]
		delete(args, "address")
	}
	if x, err := strconv.ParseFloat(given.Ref, 64); name == "click" && err == nil {
		put("x", x)
		delete(args, "ref")
	}
	if len(given.Files) > 0 {
		if strings.HasPrefix(given.Files[0], "@") {
			put("ref", given.Files[0])
			given.Files = given.Files[1:]
		}
		for i, file := range given.Files {
			if !filepath.IsAbs(file) {
				given.Files[i] = filepath.Join(dir, file)
			}
		}
		put("files", given.Files)
	}
	if delete(args, "base64"); given.Base64 != "" {
		script, err := base64.StdEncoding.DecodeString(given.Base64)
		if err != nil {
			return fault.New(fault.Usage, "-b is not base64: %v", err)
		}
		put("expression", string(script))
	}
	return nil
}
