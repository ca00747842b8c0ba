package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/bus/proc"
	"github.com/tabrail/tabrail/configs"
)

func (call *invocation) serve() *cobra.Command {
	var stop bool
	command := &cobra.Command{
		Use:     "serve",
		Short:   "Run the kernel until Ctrl-C, or stop it with all its browsers",
		Long:    "Run the kernel until Ctrl-C, or stop it with all its browsers.\n\nOther commands start a kernel by themselves when none runs.",
		Example: examples("serve", "", "--stop"),
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if stop {
				return call.stop()
			}
			return call.serveUntilInterrupted()
		},
	}
	command.Flags().BoolVar(&stop, "stop", false, "stop every process and managed browser, and wait until they have ended")
	return command
}

func (call *invocation) stop() error {
	return call.run(ops.DefaultTimeout, func(ctx context.Context, home configs.Home) error {
		if err := client.Stop(ctx, home); err != nil {
			return err
		}
		return call.output.success("stopped", nil)
	})
}

func (call *invocation) serveUntilInterrupted() error {
	interrupted, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer release()
	var started struct {
		PID            int  `json:"pid"`
		AlreadyRunning bool `json:"alreadyRunning,omitempty"`
	}
	err := call.run(ops.DefaultTimeout, func(ctx context.Context, home configs.Home) error {
		if running, err := client.Dial(home); err == nil {
			started.AlreadyRunning = client.IsCurrent(running)
			running.Close()
		}
		conn, err := client.Connect(ctx, home)
		if err != nil {
			return err
		}
		defer conn.Close()
		kernel, err := bus.Call(ctx, conn, ops.KernelStatus, ops.None{})
		if err != nil {
			return err
		}
		started.PID = kernel.PID
		if started.AlreadyRunning {
			return call.output.result(fmt.Sprintf("a kernel already runs as process %d", kernel.PID), started)
		}
		return call.output.result(fmt.Sprintf("the kernel runs as process %d; Ctrl-C stops it", kernel.PID), started)
	})
	if err != nil || started.AlreadyRunning || proc.Identify(started.PID).Wait(interrupted) == nil {
		return err
	}
	if err := call.stop(); !fault.Is(err, fault.NoKernel) {
		return err
	}
	return nil
}
