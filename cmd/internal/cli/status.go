package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
)

// daemonStatus is the state of the whole runtime.
type daemonStatus struct {
	OK bool `json:"ok"`
	ops.KernelState
	FingerprintCurrent bool          `json:"fingerprintCurrent"`
	Browsers           []ops.Browser `json:"browsers"`
}

func (call *invocation) status() *cobra.Command {
	var daemon bool
	command := &cobra.Command{
		Use:     "status",
		Short:   "Show the kernel, its services and browsers, or one session; never starts a kernel",
		Example: examples("status", "", "--daemon --json", "-s second"),
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return call.run(ops.DefaultTimeout, func(ctx context.Context, home configs.Home) error {
				conn, err := client.Dial(home)
				if err != nil {
					return err
				}
				if call.session != "" && !daemon {
					reply, err := conn.Do(ctx, ops.SessionStatus.Spec, nil, call.output.form())
					if err != nil {
						return err
					}
					return call.output.success(reply.Text, reply.Data)
				}
				status, err := statusOf(ctx, conn)
				if err != nil {
					return err
				}
				return call.output.result(status.text(), status)
			})
		},
	}
	command.Flags().BoolVar(&daemon, "daemon", false, "show the kernel even if a session is named")
	return command
}

func statusOf(ctx context.Context, conn *bus.Conn) (daemonStatus, error) {
	kernel, err := bus.Call(ctx, conn, ops.KernelStatus, ops.None{})
	if err != nil {
		return daemonStatus{}, err
	}
	status := daemonStatus{OK: true, KernelState: kernel, FingerprintCurrent: client.IsCurrent(conn), Browsers: []ops.Browser{}}
	// A relay that has left had no browsers, and asking would only start it again.
	if slices.ContainsFunc(kernel.Services, func(s ops.ServiceState) bool { return s.Name == ops.RelayService && s.State != ops.Idle }) {
		browsers, err := bus.Call(ctx, conn, ops.Browsers, ops.None{})
		status.OK, status.Browsers = err == nil, append(status.Browsers, browsers...)
	}
	return status, nil
}

func (s daemonStatus) text() string {
	lines := []string{fmt.Sprintf("kernel pid=%d", s.PID)}
	if !s.FingerprintCurrent {
		lines[0] += " (another build)"
	}
	lines = append(lines, serviceLines(s.KernelState)...)
	for _, browser := range s.Browsers {
		lines = append(lines, fmt.Sprintf("browser %s %s pid=%d sessions=%s", browser.ID, browser.Mode, browser.PID, strings.Join(browser.Sessions, ",")))
	}
	return strings.Join(lines, "\n")
}

func (call *invocation) version() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return call.output.success("tabrail v"+bus.Version, nil) },
	}
}
