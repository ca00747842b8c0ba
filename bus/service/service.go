// Package service is the frame of a service process: it joins the bus, serves routes, and knows when to leave.
package service

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/oklog/run"
	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
)

// The variables through which the kernel tells a process who it is.
const (
	EnvSocket   = "TABRAIL_BUS_SOCKET"
	EnvUser     = "TABRAIL_BUS_USER"
	EnvPassword = "TABRAIL_BUS_PASSWORD" //nolint:gosec // the name of a variable
	// EnvURL is set for a plugin whose manifest asks for TCP.
	EnvURL      = "TABRAIL_BUS_URL"
	EnvHost     = "TABRAIL_HOST"
	EnvReplica  = "TABRAIL_REPLICA"
	EnvReplicas = "TABRAIL_REPLICAS"
)

const (
	idleLimit   = 10 * time.Minute
	orphanLimit = time.Minute
)

// Ending is the reason why a service stops.
type Ending int

// The endings.
const (
	// Leaving means that only this process ends. Its successor carries on from what it stored.
	Leaving Ending = iota
	// Shutdown means that all of tabrail stops, or that no kernel came back.
	Shutdown
)

// Service is what a built-in service or a Go plugin provides.
type Service interface {
	Routes() []bus.Route
	// Busy reports live state, which keeps the process from leaving when idle.
	Busy() bool
	Close(Ending)
}

// Host is what a service is given.
type Host struct {
	Home configs.Home
	Conn *bus.Conn
	// Name is ops.LocalHost, or the name of the worker that this is.
	Name string
	// This process is number Replica, from 0, of the service's Replicas on this host.
	Replica, Replicas int

	server *bus.Server
	ready  chan struct{}
}

// OnWorker reports whether callers are on another host.
func (h *Host) OnWorker() bool { return h.Name != ops.LocalHost }

// Server returns the server of the service's routes, once the service has started.
func (h *Host) Server() *bus.Server {
	<-h.ready
	return h.server
}

// LogTo sends the process's log to a rotating file.
func LogTo(path string) {
	slog.SetDefault(slog.New(slog.NewTextHandler(&lumberjack.Logger{Filename: path, MaxSize: 5, MaxBackups: 2}, nil)))
}

var (
	errShutdown = errors.New("shutdown")
	errReplaced = errors.New("replaced")
)

// Stateless is a service that is nothing but its routes.
type Stateless []bus.Route

// Routes implements Service.
func (s Stateless) Routes() []bus.Route { return s }

// Busy implements Service.
func (Stateless) Busy() bool { return false }

// Close implements Service.
func (Stateless) Close(Ending) {}

// Run serves until the service is told to stop, has been idle for long, or has lost its kernel for good.
func Run(start func(*Host) (Service, error)) error {
	credential := bus.Credential{User: os.Getenv(EnvUser), Password: os.Getenv(EnvPassword)}
	if credential.User == "" {
		return errors.New("a service is started by the kernel; run `tabrail serve`")
	}
	_ = os.Unsetenv(EnvPassword) // not for the programs that the service starts
	home, err := configs.FindHome()
	if err != nil {
		return err
	}
	replica, _ := strconv.Atoi(os.Getenv(EnvReplica))
	replicas, _ := strconv.Atoi(os.Getenv(EnvReplicas))
	LogTo(home.Log(ops.InstanceName(credential.User, replica)))
	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, end := context.WithCancelCause(signalled)
	defer end(nil)

	conn, err := bus.Connect(credential, bus.OverSocket(os.Getenv(EnvSocket)))
	if err != nil {
		return err
	}
	defer conn.Close()
	host := &Host{Home: home, Conn: conn, Name: os.Getenv(EnvHost), Replica: replica, Replicas: max(1, replicas), ready: make(chan struct{})}
	service, err := start(host)
	if err != nil {
		return err
	}
	hooks := bus.Hooks{Busy: service.Busy, End: func(shutdown bool) {
		if shutdown {
			end(errShutdown)
		}
		end(errReplaced)
	}}
	if host.server, err = bus.Serve(conn, credential.User, hooks, service.Routes()...); err != nil {
		return err
	}
	if err := host.server.ServeAs(host.Name, replica); err != nil {
		return err
	}
	close(host.ready)
	slog.Info("started", "pid", os.Getpid())

	var group run.Group
	group.Add(func() error { <-ctx.Done(); return context.Cause(ctx) }, end)
	group.Add(func() error { return host.watch(ctx) }, end)
	why := group.Run()
	slog.Info("stopping", "why", why)
	host.server.Stop()
	if errors.Is(why, errShutdown) {
		service.Close(Shutdown)
		return nil
	}
	busy := service.Busy()
	service.Close(Leaving)
	if busy && !errors.Is(why, errReplaced) {
		return errors.New("told to end while it held live state") // so that the kernel starts a successor
	}
	return nil
}

// watch returns once the service has no reason to stay.
func (h *Host) watch(ctx context.Context) error {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	// Ticks are counted, not timed, so that a machine's sleep is not taken for an outage.
	for orphaned := time.Duration(0); orphaned < orphanLimit; orphaned += time.Second {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticker.C:
		}
		if h.Conn.NATS.IsConnected() {
			orphaned = 0
		}
		if h.Conn.NATS.IsClosed() {
			return errReplaced // a new kernel does not know this process
		}
		// Nobody could wake a worker's service.
		if h.server.IdleFor() > idleLimit && !h.OnWorker() {
			return errors.New("idle")
		}
	}
	return errShutdown
}
