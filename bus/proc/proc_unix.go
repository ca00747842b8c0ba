//go:build unix

package proc

import (
	"context"
	"os/exec"
	"syscall"
)

// Detach makes the command the leader of its own session, out of reach of the terminal's signals.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
}

// Terminate asks the process to end.
func (id ID) Terminate() {
	if id.Alive() {
		_ = syscall.Kill(id.PID, syscall.SIGTERM)
	}
}

// Kill ends a detached process with everything in its group, and waits for that.
func (id ID) Kill(ctx context.Context) error {
	// A pid is not reused while its group has members, so the group is ours unless a stranger leads it.
	if start, running := startTime(id.PID); id.PID <= 1 || running && start != id.Start {
		return nil
	}
	_ = syscall.Kill(-id.PID, syscall.SIGKILL)
	return poll(ctx, func() bool { return groupAlive(id.PID) })
}
