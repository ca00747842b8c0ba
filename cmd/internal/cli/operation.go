package cli

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
)

// replacements make the command of an operation that needs more of the command line than its input, by its name.
// Each gets the usual command, to change or to replace.
var replacements = map[string]func(*invocation, *cobra.Command) *cobra.Command{}

// usually tells, of an operation that has a replacement, the arguments with which the usual command does as well.
var usually = map[string]func(args []string) bool{}

// operation makes the command for one entry of the catalog.
func (call *invocation) operation(spec *ops.Spec) *cobra.Command {
	command := call.command(spec, func(body json.RawMessage) error { return call.once(spec, body) })
	if replace := replacements[spec.Name]; replace != nil {
		return replace(call, command)
	}
	return command
}

// once sends an operation, unless a kernel that has ended may have done it.
func (call *invocation) once(spec *ops.Spec, body json.RawMessage) error {
	return call.with(spec.Timeout, func(ctx context.Context, c *client.Client) error {
		if call.cutOff && !spec.OnlyReads() {
			return bus.Loss{Bus: true}.Failure(spec)
		}
		return call.send(ctx, c, spec, body)
	})
}

// command makes a command whose flags and arguments are a description's parameters. It hands them to do as JSON.
func (call *invocation) command(spec *ops.Spec, do func(json.RawMessage) error) *cobra.Command {
	input := newInput(spec)
	command := &cobra.Command{
		Use:               spec.Name + input.usage(),
		Aliases:           spec.Aliases,
		GroupID:           string(spec.Group),
		Short:             spec.Summary,
		Long:              strings.TrimSpace(spec.Summary + ".\n\n" + spec.Details),
		Example:           examples(spec.Name, spec.Examples...),
		ValidArgsFunction: input.completeArgument,
		RunE: func(command *cobra.Command, args []string) error {
			body, err := input.encode(args)
			if fault.Is(err, fault.Usage) && fault.From(err).Next == spec.Misuse("").Next { // the command may lie under another
				return fault.From(err).Hint("see `%s --help`", command.CommandPath())
			} else if err != nil {
				return err
			}
			return do(body)
		},
	}
	input.bind(command)
	input.bindCompletions(command)
	return command
}

// with is run for work that calls operations. The kernel starts at the first call.
func (call *invocation) with(timeout time.Duration, work func(context.Context, *client.Client) error) error {
	return call.run(timeout, func(ctx context.Context, home configs.Home) error {
		c := client.For(home, bus.CallerOf(ctx))
		defer c.Close()
		return work(ctx, c)
	})
}

func (call *invocation) send(ctx context.Context, c *client.Client, spec *ops.Spec, body json.RawMessage) error {
	// The service checks too, but a mistake should not start a kernel.
	if _, err := spec.Complete(body, ""); err != nil {
		return err
	}
	if lacksTyped(spec, body) {
		var err error
		if body, err = withTyped(body); err != nil {
			return err
		}
	}
	if mayHandOver(spec, body) {
		stop, err := call.printNotices(ctx, c)
		if err != nil {
			return err
		}
		defer stop()
	}
	reply, err := c.Do(ctx, spec, body, call.output.form())
	if err != nil {
		return err
	}
	return call.output.success(reply.Text, reply.Data)
}

func examples(name string, uses ...string) string {
	lines := make([]string, len(uses))
	for i, use := range uses {
		lines[i] = strings.TrimRight("  tabrail "+name+" "+use, " ")
	}
	return strings.Join(lines, "\n")
}
