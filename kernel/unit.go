package kernel

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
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

	orderLimit = 3 * time.Second
	stopLimit  = 15 * time.Second
)

// errReplaced ends a process that the kernel outlives.
var errReplaced = errors.New("replaced")

// unit keeps one process of a service running for as long as it is wanted.
type unit struct {
	launcher
	wanted chan struct{}

	mu      sync.Mutex
	state   ops.ServiceState
	retryAt time.Time
}

func newUnit(l launcher) *unit {
	state := ops.ServiceState{Name: l.manifest.Name, Replica: l.replica, Plugin: l.manifest.Dir != "", State: ops.Idle}
	return &unit{launcher: l, wanted: make(chan struct{}, 1), state: state}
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
		return fault.New(fault.Unavailable, "the %s service keeps crashing: %s", u.state.Name, u.state.LastExit).Hint("run `tabrail doctor`").Passing()
	}
	if u.state.State == ops.Idle {
		select {
		case u.wanted <- struct{}{}:
		default:
		}
	}
	return nil
}

// run returns once ctx has ended and the process has stopped. The first process may be nil.
func (u *unit) run(ctx context.Context, running *process) {
	due := false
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
		u.bury(running)
		switch {
		case errors.Is(context.Cause(ctx), errReplaced), ctx.Err() != nil && u.manifest.Dir != "":
			return
		case crash == nil && ctx.Err() == nil && u.manifest.Dir != "" && time.Since(began) < healthyAfter:
			crash = errors.New("it ended as soon as it had started")
		}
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
	limit := stopLimit
	if u.manifest.Dir != "" {
		limit = orderLimit
	}
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer cancel()
	go func() {
		replaced := errors.Is(context.Cause(ctx), errReplaced)
		if _, err := u.order(stopping, bus.Order{Shutdown: !replaced, Leave: replaced}); err != nil {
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
		slog.Warn("killing a service that did not stop", "service", u.name())
		_ = running.id.Kill(context.WithoutCancel(ctx))
		return nil
	}
}

func pauseAfter(quickCrashes int) time.Duration {
	if quickCrashes <= freeRestarts {
		return 0
	}
	return min(firstBackOff<<min(quickCrashes-freeRestarts-1, 16), maxBackOff)
}

// backOff records a crash and waits before the next start. It returns false if there is to be none.
func (u *unit) backOff(ctx context.Context, crash error, quickCrashes int) bool {
	pause := pauseAfter(quickCrashes)
	slog.Warn("service ended", "service", u.name(), "why", crash, "pause", pause)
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

// busy reports whether the process may have something to lose. A plugin that takes no orders has not.
func (u *unit) busy(ctx context.Context) bool {
	if u.snapshot().State != ops.Running {
		return u.snapshot().State == ops.BackingOff && u.manifest.Dir == ""
	}
	answer, err := u.order(ctx, bus.Order{Busy: true})
	return string(answer) != "false" && !errors.Is(err, nats.ErrNoResponders)
}

// order asks the process. A built-in one is waited for, since it may be only just starting or reconnecting.
func (u *unit) order(ctx context.Context, order bus.Order) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, orderLimit)
	defer cancel()
	for {
		answer, err := u.conn.NATS.RequestWithContext(ctx, bus.OrderSubject(u.manifest.Name, strconv.Itoa(u.replica)), bus.Encode(order))
		if err == nil {
			return answer.Data, nil
		}
		if !errors.Is(err, nats.ErrNoResponders) || u.manifest.Dir != "" {
			return nil, err
		}
		<-time.After(5 * time.Millisecond)
	}
}
