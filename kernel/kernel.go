// Package kernel runs the bus and supervises the services. It knows nothing of browsers.
package kernel

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats.go"
	"github.com/oklog/run"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/bus/proc"
	"github.com/tabrail/tabrail/bus/service"
	"github.com/tabrail/tabrail/configs"
)

// ErrRunning means that another kernel holds the home.
var ErrRunning = errors.New("a kernel already runs in this home")

type kernel struct {
	fingerprint string
	supervisor  *supervisor
	stop        context.CancelFunc
}

// Run is the kernel of a home until ctx ends or a client shuts it down. It then stops every service.
func Run(ctx context.Context, home configs.Home) error {
	if err := privateDir(home.Run()); err != nil {
		return err
	}
	lock := flock.New(home.Run("kernel.lock"))
	defer lock.Close()
	if held, err := lock.TryLock(); err != nil {
		return err
	} else if !held {
		return ErrRunning
	}
	service.LogTo(home.Log(ops.KernelService))

	program, err := os.Executable()
	if err != nil {
		return err
	}
	k := &kernel{}
	if k.fingerprint, err = proc.Fingerprint(program); err != nil {
		return err
	}
	manifests, err := configs.BuiltInManifests()
	if err != nil {
		return err
	}
	auth, err := newAuthenticator(home, manifests)
	if err != nil {
		return err
	}
	broker, err := startBroker(home, k.fingerprint, auth)
	if err != nil {
		return err
	}
	defer broker.close()
	conn, err := bus.Connect(auth.credential(ops.KernelService), nats.InProcessServer(broker.server))
	if err != nil {
		return fmt.Errorf("joining the bus: %w", err)
	}
	defer conn.Close()

	ctx, k.stop = context.WithCancel(ctx)
	defer k.stop()
	k.supervisor = newSupervisor(home, program, conn, auth, manifests)
	server, err := bus.Serve(conn, ops.KernelService, bus.Hooks{},
		bus.Handle(ops.Wake, k.wake), bus.Handle(ops.KernelStatus, k.status), bus.Handle(ops.Shutdown, k.shutdown))
	if err != nil {
		return err
	}
	defer server.Stop()
	slog.Info("started", "pid", os.Getpid(), "fingerprint", k.fingerprint)

	var group run.Group
	group.Add(func() error { k.supervisor.run(ctx); return nil }, func(error) { k.stop() })
	group.Add(broker.accept, func(error) { broker.stopAccepting() })
	return group.Run()
}

func (k *kernel) wake(_ context.Context, in ops.WakeIn) (ops.None, error) {
	return ops.None{}, k.supervisor.wake(in.Service)
}

func (k *kernel) status(context.Context, ops.None) (ops.KernelState, error) {
	return ops.KernelState{PID: os.Getpid(), Fingerprint: k.fingerprint, Services: k.supervisor.states()}, nil
}

func (k *kernel) shutdown(ctx context.Context, in ops.ShutdownIn) (ops.ShutdownOut, error) {
	if in.IfIdle && k.supervisor.busy(ctx) {
		return ops.ShutdownOut{}, nil
	}
	k.stop()
	return ops.ShutdownOut{Stopping: true, Kernel: proc.Identify(os.Getpid())}, nil
}
