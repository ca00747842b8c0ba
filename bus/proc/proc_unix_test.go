//go:build unix

package proc_test

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/tabrail/tabrail/bus/proc"
)

func TestKillEndsAGroupAndSparesAStranger(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", "sleep 100 & echo $!; wait")
	proc.Detach(cmd)
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var pid int
	if _, err := fmt.Fscan(output, &pid); err != nil {
		t.Fatal(err)
	}
	go func() { _ = cmd.Wait() }()
	leader, child := proc.Identify(cmd.Process.Pid), proc.Identify(pid)

	earlier := proc.ID{PID: leader.PID, Start: leader.Start - 1} // whoever had the pid before
	earlier.Terminate()
	if err := earlier.Kill(t.Context()); err != nil || earlier.Alive() || !leader.Alive() || !child.Alive() {
		t.Fatalf("a reused pid was mistaken: %v", err)
	}
	if err := leader.Kill(t.Context()); err != nil || leader.Alive() || child.Alive() {
		t.Errorf("the group lives on: %v", err)
	}
	if (proc.ID{}).Alive() || (proc.ID{}).Kill(t.Context()) != nil {
		t.Error("no process was taken for one")
	}
}
