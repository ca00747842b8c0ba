package kernel

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
)

const (
	// A process that ran this long was working, whatever ended it.
	healthyAfter = 2 * time.Second
	freeRestarts = 3
	firstBackOff = 100 * time.Millisecond
	maxBackOff   = 30 * time.Second
	// Callers sit out a back-off this short; of a longer one they are told.
	bearableBackOff = time.Second

	controlLimit = 3 * time.Second
	stopLimit    = 15 * time.Second
)

// unit keeps one process of a service running for as long as it is wanted.
type unit struct {
	launcher
	conn   *bus.Conn
	wanted chan struct{}

	mu      sync.Mutex
	state   ops.ServiceState
	retryAt time.Time
}

func newUnit(l launcher, conn *bus.Conn) *unit {
	return &unit{launcher: l, conn: conn, wanted: make(chan struct{}, 1), state: ops.ServiceState{Name: l.manifest.Name, State: ops.Idle}}
}

func (u *unit) snapshot() ops.ServiceState {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.state
}

func (u *unit) update(change func(*ops.ServiceState)) {
	u.mu.Lock()
	defer u.mu.Unlock()
	change(&u.state)
}

func (u *unit) wake() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.state.State == ops.BackingOff && time.Until(u.retryAt) > bearableBackOff {
		failure := fault.New(fault.Unavailable, "the %s service keeps crashing: %s", u.state.Name, u.state.LastExit).Hint("run `tabrail doctor`")
		failure.Retryable = true
		return failure
	}
	if u.state.State == ops.Idle {
		select {
		case u.wanted <- struct{}{}:
		default:
		}
	}
	return nil
}

func (u *unit) run(ctx context.Context) {
	running := u.adopt()
	due := u.manifest.Eager
	for quickCrashes := 0; ; running = nil {
		if running == nil && !due && !u.awaitDemand(ctx) {
			return
		}
		began := time.Now()
		if running == nil {
			running = u.start()
		}
		u.update(func(s *ops.ServiceState) { s.State, s.PID = ops.Running, running.id.PID })
		crash := u.attend(ctx, running)
		_ = u.conn.NATS.Publish(bus.GoneSubject(u.manifest.Name), nil)
		if due = crash != nil; !due {
			u.update(func(s *ops.ServiceState) { s.State, s.PID = ops.Idle, 0 })
			continue
		}
		if quickCrashes++; time.Since(began) > healthyAfter {
			quickCrashes = 1
		}
		// Even while stopping, a crashed service is restarted: only it can close what it left behind.
		if !u.backOff(ctx, crash, quickCrashes) {
			return
		}
	}
}

func (u *unit) awaitDemand(ctx context.Context) bool {
	select {
	case <-u.wanted:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// attend waits for the process to end, stopping it when ctx ends. It returns nil after a clean exit.
func (u *unit) attend(ctx context.Context, running *process) error {
	select {
	case err := <-running.exited:
		return err
	case <-ctx.Done():
	}
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopLimit)
	defer cancel()
	go func() {
		if _, err := u.control(stopping, bus.Control{Shutdown: true}); err != nil {
			running.id.Terminate()
		}
	}()
	select {
	case err := <-running.exited:
		if running.adopted {
			return nil // its exit status cannot be read, and it was asked to go
		}
		return err
	case <-stopping.Done():
		slog.Warn("killing a service that did not stop", "service", u.manifest.Name)
		_ = running.id.Kill(context.WithoutCancel(ctx))
		return nil
	}
}

// backOff records a crash and waits before the next start. It returns false if there is to be none.
func (u *unit) backOff(ctx context.Context, crash error, quickCrashes int) bool {
	var pause time.Duration
	if quickCrashes > freeRestarts {
		pause = min(firstBackOff<<min(quickCrashes-freeRestarts-1, 16), maxBackOff)
	}
	slog.Warn("service ended", "service", u.manifest.Name, "why", crash, "pause", pause)
	u.update(func(s *ops.ServiceState) {
		s.State, s.PID, s.LastExit = ops.BackingOff, 0, crash.Error()
		s.Restarts++
		u.retryAt = time.Now().Add(pause)
	})
	if pause == 0 {
		return true
	}
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

// control asks the service, which may be only just starting or reconnecting.
func (u *unit) control(ctx context.Context, message bus.Control) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, controlLimit)
	defer cancel()
	for {
		answer, err := u.conn.NATS.RequestWithContext(ctx, bus.ControlSubject(u.manifest.Name), message.Encode())
		if err == nil {
			return answer.Data, nil
		}
		if !errors.Is(err, nats.ErrNoResponders) {
			return nil, err
		}
		<-time.After(5 * time.Millisecond)
	}
}
