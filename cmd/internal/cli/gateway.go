package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
)

const usualGatewayPort = 8788

func init() { builders = append(builders, (*invocation).gateway) }

// gateFlags describe a port of the gateway.
type gateFlags struct {
	limitFlags
	port  int
	token string
	// ifClosed leaves a port that is open as it is.
	ifClosed bool
	// tokenVariable gives the token if the flag does not, and holder is that of ops.GateIn.
	tokenVariable, holder string
}

func (f *gateFlags) bind(flags *pflag.FlagSet, usualPort string) {
	flags.IntVar(&f.port, "port", 0, "the gateway's port (default: "+usualPort+")")
	flags.StringVar(&f.token, "token", "", "its bearer token (default: TABRAIL_TOKEN, else daemonToken of the config, else one kept in the home)")
	f.limitFlags.bind(flags)
}

func (f *gateFlags) open(ctx context.Context, c *client.Client) (ops.Gate, error) {
	limited, err := c.Limited(f.project, f.allow)
	if err != nil {
		return ops.Gate{}, err
	}
	config, err := configs.Load(c.Home)
	if err != nil {
		return ops.Gate{}, err
	}
	wanted := ops.GateIn{Port: cmp.Or(f.port, config.DaemonPort), IfClosed: f.ifClosed, Holder: f.holder, Token: f.token, TokenSource: "--token"}
	if wanted.Port == 0 {
		wanted.Port, wanted.Usual = c.Home.Port(usualGatewayPort), true
	}
	if wanted.Token == "" && f.tokenVariable != "" {
		wanted.Token, wanted.TokenSource = os.Getenv(f.tokenVariable), f.tokenVariable
	}
	if wanted.Token == "" {
		if wanted.Token, wanted.TokenSource, err = configs.Token(c.Home, config); err != nil {
			return ops.Gate{}, err
		}
	}
	opened, err := client.Call(ctx, limited, ops.OpenGate, wanted)
	if err != nil {
		return ops.Gate{}, err
	}
	return opened.Gates[0], nil
}

// OpenConfiguredGate opens the port that the config names, for a kernel that has just started. Nobody has named a
// project, so its files are those of a folder in the home.
func OpenConfiguredGate(ctx context.Context, home configs.Home, conn *bus.Conn) {
	if config, err := configs.Load(home); err != nil || config.DaemonPort == 0 {
		return
	}
	caller, err := client.CallerAt(home.GatewayFiles(), os.Getenv, "gateway")
	if err == nil {
		err = os.MkdirAll(home.GatewayFiles(), 0o700)
	}
	if err == nil {
		_, err = (&gateFlags{limitFlags: limitFlags{project: home.GatewayFiles()}, ifClosed: true}).open(ctx, client.Over(conn, home, caller))
	}
	if err != nil {
		slog.Warn("daemonPort did not open", "error", err)
	}
}

func (call *invocation) gateway() *cobra.Command {
	command := &cobra.Command{
		Use: "gateway", Short: "Serve every operation over HTTP on loopback",
		Long: "Serve every operation over HTTP on loopback.\n\n" +
			"POST /v1/OPERATION takes the flags in camelCase, and GET /openapi.json describes them all. The port stays open until\n" +
			"`gateway stop` or `serve --stop`. Its callers reach only the files of the project, and no privileged operation.",
	}
	var chosen gateFlags
	start := &cobra.Command{
		Use: "start", Short: "Open a port, and print its address", Example: examples("gateway start", "", "--port 9000 --allow cookie-list"), Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return call.with(ops.DefaultTimeout, func(ctx context.Context, c *client.Client) error {
				gate, err := chosen.open(ctx, c)
				if err != nil {
					return err
				}
				return call.output.result(gate.Text(), gate)
			})
		},
	}
	chosen.bind(start.Flags(), "daemonPort of the config, else 8788 or a free one")
	status := &cobra.Command{
		Use: "status", Short: "List the open ports", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return reportGates(call, ops.ListGates, ops.None{}, "no port is open", ops.Gate.Text)
		},
	}
	var closing ops.CloseGateIn
	stop := &cobra.Command{
		Use: "stop", Short: "Close the ports; sessions stay", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return reportGates(call, ops.CloseGate, closing, "no port is open", func(gate ops.Gate) string { return fmt.Sprintf("port %d is closed", gate.Port) })
		},
	}
	stop.Flags().IntVar(&closing.Port, "port", 0, "only this one")
	command.AddCommand(start, status, stop)
	return command
}

// reportGates starts no kernel, since none would have a port open.
func reportGates[In any](call *invocation, op ops.Op[In, ops.Gates], in In, ifNone string, line func(ops.Gate) string) error {
	return call.run(ops.DefaultTimeout, func(ctx context.Context, home configs.Home) error {
		gates := ops.Gates{Gates: []ops.Gate{}}
		conn, err := client.Dial(home)
		if err == nil {
			gates, err = bus.Call(ctx, conn, op, in)
		}
		if err != nil && !fault.Is(err, fault.NoKernel) {
			return err
		}
		var lines []string
		for _, gate := range gates.Gates {
			lines = append(lines, line(gate))
		}
		return call.output.result(cmp.Or(strings.Join(lines, "\n"), ifNone), gates)
	})
}
