package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
)

func (call *invocation) services() *cobra.Command {
	list := func(*cobra.Command, []string) error {
		return call.showServices(func(ctx context.Context, conn *bus.Conn) (ops.KernelState, error) {
			return bus.Call(ctx, conn, ops.KernelStatus, ops.None{})
		})
	}
	command := &cobra.Command{
		Use:     "services",
		Short:   "List, restart or scale the services and plugins, or show their logs",
		Example: examples("services", "", "restart session", "scale session 4", "logs relay --lines 200"),
		Args:    cobra.NoArgs,
		RunE:    list,
	}
	var lines int
	logs := &cobra.Command{
		Use: "logs NAME", Short: "Print the end of a service's logs, or the kernel's", Args: cobra.ExactArgs(1), ValidArgsFunction: completeService,
		RunE: func(_ *cobra.Command, args []string) error { return call.showLogs(args[0], lines) },
	}
	logs.Flags().IntVarP(&lines, "lines", "n", 50, "how many lines of each file")
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List each process of each service, and the workers", Args: cobra.NoArgs, RunE: list},
		&cobra.Command{
			Use: "restart NAME", Short: "Read a service's manifest again and replace its processes; sessions live on",
			Args: cobra.ExactArgs(1), ValidArgsFunction: completeService,
			RunE: func(_ *cobra.Command, args []string) error { return call.restart(ops.RestartIn{Service: args[0]}) },
		},
		&cobra.Command{
			Use: "scale NAME COUNT", Short: "Run a service as COUNT processes until the kernel stops; sessions live on",
			Args: cobra.ExactArgs(2), ValidArgsFunction: completeService,
			RunE: func(_ *cobra.Command, args []string) error {
				count, err := strconv.Atoi(args[1])
				if err != nil || count < 1 || count > configs.MaxReplicas {
					return fmt.Errorf("COUNT must be a number from 1 to %d", configs.MaxReplicas)
				}
				return call.restart(ops.RestartIn{Service: args[0], Replicas: count})
			},
		},
		logs,
	)
	return command
}

func (call *invocation) restart(in ops.RestartIn) error {
	return call.showServices(func(ctx context.Context, conn *bus.Conn) (ops.KernelState, error) {
		state, err := bus.Call(ctx, conn, ops.Restart, in)
		return ops.KernelState{
			PID: state.PID, Fingerprint: state.Fingerprint,
			Services: slices.DeleteFunc(state.Services, func(s ops.ServiceState) bool { return s.Name != in.Service }),
		}, err
	})
}

func (call *invocation) showServices(ask func(context.Context, *bus.Conn) (ops.KernelState, error)) error {
	return call.run(ops.DefaultTimeout, func(ctx context.Context, home configs.Home) error {
		conn, err := client.Connect(ctx, home)
		if err != nil {
			return err
		}
		state, err := ask(ctx, conn)
		if err != nil {
			return err
		}
		return call.output.result(strings.Join(serviceLines(state), "\n"), state)
	})
}

func serviceLines(state ops.KernelState) (lines []string) {
	for _, service := range state.Services {
		kind := "service"
		if service.Plugin {
			kind = "plugin"
		}
		line := fmt.Sprintf("%s %s %s pid=%d restarts=%d", kind, service.Label(), service.State, service.PID, service.Restarts)
		if service.State == ops.BackingOff {
			line += " after: " + service.LastExit
		}
		lines = append(lines, line)
	}
	for _, worker := range state.Workers {
		lines = append(lines, fmt.Sprintf("worker %s %s", worker.Name, worker.Address))
	}
	for _, problem := range state.Problems {
		lines = append(lines, "! "+problem)
	}
	return lines
}

func serviceNames(home configs.Home) (names []string) {
	builtIn, _ := configs.BuiltInManifests() // a kernel reports what is wrong with them
	for _, manifest := range slices.Concat(builtIn, configs.LoadPlugins(home).Manifests) {
		names = append(names, manifest.Name)
	}
	return names
}

func completeService(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	home, err := configs.FindHome()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return serviceNames(home), cobra.ShellCompDirectiveNoFileComp
}

// showLogs reads the files, so it works when no kernel does.
func (call *invocation) showLogs(name string, lines int) error {
	return call.run(ops.DefaultTimeout, func(_ context.Context, home configs.Home) error {
		if names := append(serviceNames(home), ops.KernelService); !slices.Contains(names, name) {
			return fault.New(fault.Usage, "there is no service named %q", name).Hint("choose one of %s", strings.Join(names, ", "))
		}
		if lines < 1 {
			return fault.New(fault.Usage, "--lines must be at least 1").Hint("see `tabrail services logs --help`")
		}
		var parts []string
		files := map[string]string{}
		for replica := range configs.MaxReplicas {
			for _, suffix := range []string{"", ".stderr"} {
				path := home.Log(ops.InstanceName(name, replica) + suffix)
				if text := tail(path, lines); text != "" {
					files[path], parts = text, append(parts, "==> "+path+"\n"+text)
				}
			}
		}
		if len(parts) == 0 {
			parts = []string{name + " has logged nothing"}
		}
		return call.output.result(strings.Join(parts, "\n"), map[string]any{"logs": files})
	})
}

// tail returns the last lines of a file, as far as they lie in its last few megabytes.
func tail(path string, count int) string {
	const window = 4 << 20
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	end := make([]byte, min(info.Size(), window))
	n, _ := file.ReadAt(end, info.Size()-int64(len(end)))
	lines := strings.Split(strings.TrimRight(string(end[:n]), "\n"), "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}
