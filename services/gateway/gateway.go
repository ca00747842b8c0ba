// Package gateway is the service that offers the catalog over HTTP, in its own form and in those of other tools.
package gateway

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/bus/service"
	"github.com/tabrail/tabrail/bus/web"
	"github.com/tabrail/tabrail/configs"
)

const recordVersion = 1

// record is what a successor needs to open the same ports.
type record struct {
	Version int        `json:"version"`
	Gates   []settings `json:"gates"`
}

type settings struct {
	ops.GateIn
	// Caller is the one for whom every request is made, with its limits.
	Caller bus.Caller `json:"caller"`
}

// gate is one open port.
type gate struct {
	server *http.Server
	// current changes when the port is opened again, which also ends the requests and sockets of the settings before.
	current atomic.Pointer[front]
}

type gateway struct {
	host  *service.Host
	mu    sync.Mutex
	gates []*gate
}

// Start returns the service, with the ports that a process before it had open.
func Start(host *service.Host) (service.Service, error) {
	g := &gateway{host: host}
	var saved record
	if err := configs.ReadRecord(g.recordPath(), &saved); err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("the record of open ports is damaged", "error", err)
	}
	for _, wanted := range saved.Gates {
		if saved.Version != recordVersion || wanted.Caller.Limits == nil {
			break
		}
		if _, err := g.open(context.Background(), wanted); err != nil {
			slog.Warn("a port did not open again", "port", wanted.Port, "error", err)
		}
	}
	return g, nil
}

func (g *gateway) recordPath() string { return g.host.Home.Run("gateway.json") }

func (g *gateway) Routes() []bus.Route {
	return []bus.Route{bus.Handle(ops.OpenGate, g.openGate), bus.Handle(ops.CloseGate, g.closeGate), bus.Handle(ops.ListGates, g.listGates)}
}

func (g *gateway) Busy() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.gates) > 0
}

func (g *gateway) Close(ending service.Ending) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, gate := range g.gates {
		gate.close()
	}
	if ending == service.Shutdown {
		_ = os.Remove(g.recordPath())
	}
}

func (g *gateway) openGate(ctx context.Context, in ops.GateIn) (ops.Gates, error) {
	caller := bus.CallerOf(ctx)
	if caller.Limits == nil {
		return ops.Gates{}, fault.New(fault.Usage, "a gateway needs a caller with limits")
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	opened, err := g.open(ctx, settings{in, caller})
	if err != nil {
		return ops.Gates{}, err
	}
	return describe(opened), g.save()
}

func (g *gateway) open(ctx context.Context, wanted settings) (*gate, error) {
	for _, gate := range g.gates {
		if has := gate.current.Load(); has.Port == wanted.Port || has.Usual && wanted.Usual {
			if wanted.Holder != "" {
				return nil, fault.New(fault.Unavailable, "the gateway has port %d open already, for %s", has.Port, has.Caller.Project).
					Hint("use it as it is, choose another with --port, or close it with `tabrail gateway stop --port %d`", has.Port)
			}
			if wanted.Port, wanted.Usual = has.Port, has.Usual || wanted.Usual; !wanted.IfClosed {
				gate.current.Swap(g.newFront(wanted)).end()
			}
			return gate, nil
		}
	}
	listener, err := web.Listen(ctx, wanted.Port)
	if err != nil && wanted.Usual {
		listener, err = web.Listen(ctx, 0)
	}
	if err != nil {
		return nil, err
	}
	wanted.Port = listener.Addr().(*net.TCPAddr).Port
	opened := &gate{}
	opened.current.Store(g.newFront(wanted))
	opened.server = web.Server(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { opened.current.Load().ServeHTTP(w, r) }))
	go func() { _ = opened.server.Serve(listener) }()
	g.gates = append(g.gates, opened)
	return opened, nil
}

func (g *gateway) newFront(given settings) *front {
	return newFront(given, client.Over(g.host.Conn, g.host.Home, given.Caller))
}

func (g *gate) close() {
	_ = g.server.Close()
	g.current.Load().end()
}

func (g *gateway) closeGate(_ context.Context, in ops.CloseGateIn) (ops.Gates, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var closed []*gate
	g.gates = slices.DeleteFunc(g.gates, func(gate *gate) bool {
		if has := gate.current.Load(); in.Port != 0 && has.Port != in.Port || in.Holder != "" && has.Holder != in.Holder {
			return false
		}
		gate.close()
		closed = append(closed, gate)
		return true
	})
	return describe(closed...), g.save()
}

func (g *gateway) listGates(context.Context, ops.None) (ops.Gates, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return describe(g.gates...), nil
}

func (g *gateway) save() error {
	saved := record{Version: recordVersion}
	for _, gate := range g.gates {
		saved.Gates = append(saved.Gates, gate.current.Load().settings)
	}
	if err := configs.WriteRecord(g.recordPath(), saved); err != nil {
		return fault.New(fault.Storage, "the change was made, but would not outlast a crash: %v", err).Hint("free some disk space").With(fault.Partial)
	}
	return nil
}

func describe(gates ...*gate) ops.Gates {
	described := ops.Gates{Gates: []ops.Gate{}}
	for _, gate := range gates {
		has := gate.current.Load()
		described.Gates = append(described.Gates, ops.Gate{
			URL: has.url(), Port: has.Port, TokenSource: has.TokenSource, Session: has.Caller.Session, Project: has.Caller.Project, Allow: has.Caller.Limits.Allow,
		})
	}
	return described
}

func (s settings) url() string { return "http://127.0.0.1:" + strconv.Itoa(s.Port) }
