package cli

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/bus/tools"
)

func init() { builders = append(builders, (*invocation).rpc) }

type rpcIn struct {
	Name           string     `json:"name" arg:"1" is:"required" help:"the operation"`
	Params         ops.Object `json:"params,omitempty" arg:"2" file:"params-file" help:"its input, as a JSON object"`
	UnsafeInternal bool       `json:"unsafeInternal,omitempty" help:"also reach those that tabrail's processes use among themselves, as SERVICE.NAME"`
}

func (call *invocation) rpc() *cobra.Command {
	op := ops.Shape[rpcIn, ops.None](ops.Spec{
		Name: "rpc", Summary: "Call any operation with JSON, and print its data",
		Details:  "The name is a command's, or one of OpenDevBrowser's daemon such as nav.goto.",
		Examples: []string{`open '{"url": "localhost:3000"}'`, "--name nav.snapshot --params-file params.json", "kernel.status --unsafe-internal"},
	})
	var command *cobra.Command
	command = call.command(op.Spec, func(body json.RawMessage) error {
		in, err := op.Decode(body, "")
		if err != nil {
			return err
		}
		// Each operation has a deadline of its own, unless the flag gives one.
		return call.with(maxTimeoutMs*time.Millisecond, func(ctx context.Context, c *client.Client) error {
			if _, err := c.Lookup(in.Name); err != nil && slices.ContainsFunc(command.Root().Commands(), func(other *cobra.Command) bool { return other.Name() == in.Name }) {
				return fault.New(fault.Usage, "%s is no operation: only the command line has it", in.Name).Hint("run `tabrail %s --json`", in.Name)
			}
			if in.Params == nil {
				in.Params = ops.Object{}
			}
			if call.timeoutMs > 0 && in.Params["timeoutMs"] == nil && in.Name != "session.status" {
				in.Params["timeoutMs"] = json.RawMessage(ops.Compact(call.timeoutMs))
			}
			result, err := callByName(ctx, c, in)
			if err != nil {
				return err
			}
			return call.output.result(ops.Compact(result), map[string]any{"name": in.Name, "result": result})
		})
	})
	return command
}

func callByName(ctx context.Context, c *client.Client, in rpcIn) (any, error) {
	at := slices.IndexFunc(ops.Unlisted(), func(spec *ops.Spec) bool { return spec.Service+"."+spec.Name == in.Name })
	switch {
	case at < 0 || tools.IsCommand(in.Name):
		return tools.NewDesk(c).Command(ctx, in.Name, in.Params)
	case !in.UnsafeInternal:
		return nil, fault.New(fault.Usage, "%s is for tabrail's own processes, and may change in any release", in.Name).Hint("add --unsafe-internal")
	}
	reply, err := c.Send(ctx, ops.Unlisted()[at], in.Params, bus.AsData)
	return reply.Data, err
}
