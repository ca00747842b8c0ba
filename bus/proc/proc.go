// Package proc starts processes that outlive their parent, and recognises them again later.
package proc

import (
	"context"
	"time"
)

const pollInterval = 5 * time.Millisecond

// ID names a process for good: the system reuses a pid, but not together with its start time.
type ID struct {
	PID   int   `json:"pid"`
	Start int64 `json:"start"`
}

// Identify returns the ID of a running process. That of an ended one is never alive.
func Identify(pid int) ID {
	start, _ := startTime(pid)
	return ID{PID: pid, Start: start}
}

// Alive reports whether this very process still runs.
func (id ID) Alive() bool {
	start, running := startTime(id.PID)
	return running && start == id.Start
}

// Wait returns once the process has ended. It need not be a child of the caller.
func (id ID) Wait(ctx context.Context) error {
	return poll(ctx, id.Alive)
}

// poll asks often at first, for a process that is about to end, and seldom later.
func poll(ctx context.Context, running func() bool) error {
	for pause := pollInterval; running(); pause = min(pause+time.Millisecond, 20*pollInterval) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
	return nil
}
