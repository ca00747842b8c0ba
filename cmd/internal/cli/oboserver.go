package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/bus/proc"
	"github.com/tabrail/tabrail/bus/web"
	"github.com/tabrail/tabrail/configs"
)

const usualOboPort = 3333

func (call *invocation) oboServer(name string) *cobra.Command {
	chosen := gateFlags{tokenVariable: "OBO_TOKEN"}
	var host string
	command := &cobra.Command{
		Use: name, Short: "Serve obo's routes until Ctrl-C", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if !slices.Contains([]string{"127.0.0.1", "localhost"}, host) {
				return fault.New(fault.Usage, "tabrail serves only this machine, not %q", host).Hint("reach it from elsewhere through an SSH tunnel")
			}
			interrupted, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
			defer release()
			chosen.port, chosen.holder = cmp.Or(chosen.port, usualOboPort), rand.Text()
			var kernel ops.KernelState
			err := call.with(ops.DefaultTimeout, func(ctx context.Context, c *client.Client) error {
				gate, err := chosen.open(ctx, c)
				if err == nil {
					kernel, err = client.Call(ctx, c, ops.KernelStatus, ops.None{})
				}
				if err != nil {
					return err
				}
				return call.output.result("Server listening on "+gate.URL+"; the bearer token is in "+gate.TokenSource, gate)
			})
			if err != nil || proc.Identify(kernel.PID).Wait(interrupted) == nil {
				return err
			}
			return reportGates(call, ops.CloseGate, ops.CloseGateIn{Holder: chosen.holder}, "stopped; the port is no longer this server's", func(ops.Gate) string { return "stopped" })
		},
	}
	flags := command.Flags()
	chosen.bind(flags, "3333")
	flags.StringVar(&host, "host", "127.0.0.1", "")
	flags.Bool("verbose", false, "")
	for _, name := range []string{"host", "verbose"} {
		_ = flags.MarkHidden(name)
	}
	return command
}

// refusedByServer is the code of a failure whose cause is the server's own report.
const refusedByServer fault.Code = "refused_by_server"

func askOboServer(ctx context.Context, c *client.Client, server, name string, args ops.Object) (json.RawMessage, error) {
	method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[name == "status"]
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(server, "/")+"/"+name, strings.NewReader(ops.Compact(args))) //nolint:gosec // the person names the server
	if err != nil {
		return nil, fault.New(fault.Usage, "%q is not a server's URL", server)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(web.SessionHeader, c.Caller.Session)
	token := os.Getenv("OBO_TOKEN")
	if token == "" && isOwnGate(ctx, c.Home, server) { // the home's token goes to no other server
		config, _ := configs.Load(c.Home)
		token, _, _ = configs.Token(c.Home, config)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request) //nolint:gosec // as above
	if err != nil {
		return nil, fault.New(fault.Unavailable, "%v", err).Hint("start it with `tabrail obo server`, or leave out --url and OBO_URL").With(fault.Unknown)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch answer = bytes.TrimSpace(answer); {
	case err != nil || !json.Valid(answer):
		return nil, fault.New(fault.Unavailable, "%s answered %s, and not with JSON", server, response.Status).With(fault.Unknown)
	case response.StatusCode != http.StatusOK:
		return nil, fault.New(refusedByServer, "%s", answer)
	}
	return answer, nil
}

func isOwnGate(ctx context.Context, home configs.Home, server string) bool {
	conn, err := client.Dial(home)
	if err != nil {
		return false
	}
	open, _ := bus.Call(ctx, conn, ops.ListGates, ops.None{})
	return slices.ContainsFunc(open.Gates, func(gate ops.Gate) bool { return gate.URL == strings.TrimSuffix(server, "/") })
}
