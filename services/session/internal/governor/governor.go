// Package governor bounds how many of a session's tabs are worked on at once.
package governor

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/configs"
)

// Governor admits operations in the order in which they came, up to a cap that shrinks while memory is short.
type Governor struct {
	rules   configs.Parallelism
	modeCap int
	measure func() Memory

	mu      sync.Mutex
	running int
	waiting []chan struct{}
	// pressure rises at once, and falls only after calm samples in a row.
	pressure Pressure
	calm     int
	sampled  time.Time
}

// New returns a governor with the cap of a session's mode.
func New(rules configs.Parallelism, modeCap int, measure func() Memory) *Governor {
	return &Governor{rules: rules, modeCap: modeCap, measure: measure}
}

// Admit waits for a place. If none comes free in time, it fails with an error that is worth retrying.
func (g *Governor) Admit(ctx context.Context) (leave func(), err error) {
	admitted := make(chan struct{})
	g.mu.Lock()
	g.waiting = append(g.waiting, admitted)
	g.advance()
	g.mu.Unlock()
	patience := time.Duration(g.rules.BackpressureTimeoutMs) * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case <-admitted:
		return g.leave, nil
	case <-ctx.Done():
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	at := slices.Index(g.waiting, admitted)
	if at < 0 {
		return g.leave, nil
	}
	g.waiting = slices.Delete(g.waiting, at, at+1)
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, fault.From(ctx.Err()).With(fault.NotDone)
	}
	next := "try again, or raise parallelism.modeCaps in the config"
	if g.pressure != Calm {
		next = "try again; the limit is lower while memory is short"
	}
	return nil, fault.New(fault.Overloaded, "the session is working on %d tabs, and its limit is %d", g.running, g.limit()).Hint("%s", next).Passing()
}

func (g *Governor) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.running--
	g.advance()
}

func (g *Governor) advance() {
	// Up to the floor nothing need be measured, so one command at a time never pays for it.
	for len(g.waiting) > 0 && (g.running < min(g.rules.Floor, g.modeCap) || g.running < g.limit()) {
		close(g.waiting[0])
		g.waiting = g.waiting[1:]
		g.running++
	}
}

func (g *Governor) limit() int {
	interval := time.Duration(g.rules.SampleIntervalMs) * time.Millisecond
	if since := time.Since(g.sampled); since >= interval {
		g.sampled = time.Now()
		now := g.measure().Pressure(g.rules)
		if g.calm += int(min(since/interval, 100)); now >= g.pressure || g.calm >= g.rules.RecoveryStableWindows {
			g.pressure, g.calm = now, 0
		}
	}
	share := [...]int{Calm: 4, Medium: 3, High: 2, Critical: 0}[g.pressure]
	return min(g.modeCap, max(g.rules.Floor, g.modeCap*share/4))
}
