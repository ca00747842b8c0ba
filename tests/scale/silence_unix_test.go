//go:build unix

package scale_test

import (
	"syscall"
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

// A stopped kernel is what a cut network looks like: the connection stays open, and nothing comes.
func TestSilentWorkerIsLostAndCanComeBack(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	worker := c.startWorker("w1", c.credential)
	c.await("w1")
	site := harness.Serve(t, harness.Pages{"/": ledger})
	c.Run("fill", c.Ref(c.Run("open", site.URL), "textbox"), "kept")
	pid := worker.Runtime().PID
	resume := func() { _ = syscall.Kill(pid, syscall.SIGCONT) }
	defer resume()
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	c.Has(c.Fail("worker_lost", "snapshot"), "worker w1")
	resume()
	c.await("w1")
	c.Is("entries.join()", "kept")
}
