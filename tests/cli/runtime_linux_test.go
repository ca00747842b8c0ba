package cli_test

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

// processesOf returns the command line of each process of a home, by its folder in /proc. Chrome's children overwrite
// their environment, and its crash handlers name no profile and leave its process group, so both are searched.
func processesOf(home string) map[string]string {
	found := map[string]string{}
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		args, _ := os.ReadFile(folder + "/cmdline")
		env, _ := os.ReadFile(folder + "/environ")
		if strings.Contains(string(args), home) || strings.Contains(string(env), "TABRAIL_HOME="+home+"\x00") {
			found[folder] = strings.ReplaceAll(string(args), "\x00", " ")
		}
	}
	return found
}

func listeningPorts(t *testing.T, process string) (addresses []string) {
	const localAddress, state, inode, listening = 1, 3, 9, "0A"
	open := map[string]bool{}
	descriptors, _ := filepath.Glob(process + "/fd/*")
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		open[target] = true
	}
	ipv6, _ := os.ReadFile("/proc/net/tcp6")
	for line := range strings.Lines(read(t, "/proc/net/tcp") + string(ipv6)) {
		if fields := strings.Fields(line); fields[state] == listening && open["socket:["+fields[inode]+"]"] {
			addresses = append(addresses, fields[localAddress])
		}
	}
	return addresses
}

func TestTenFirstCommandsShareOneKernelAndLeaveNothing(t *testing.T) {
	site, c := harness.Serve(t, twoPages), harness.Home(t)
	temp, err := os.MkdirTemp("", "") // short, for Chrome's socket
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(temp)
	c.Env = []string{"TMPDIR=" + temp}
	var all sync.WaitGroup
	for i := range 10 {
		all.Go(func() {
			if result := c.Try("open", site.URL, "-s", fmt.Sprint("s", i%4), "--timeout-ms", "90000"); result.Exit != 0 || !strings.Contains(result.Stdout, `link "Next"`) {
				t.Errorf("command %d: %+v", i, result)
			}
		})
	}
	all.Wait()
	call(c, "status", "--daemon").has("ok=true", "pid", "fingerprintCurrent=true", "services.0.name", "services.0.pid", "services.0.state", "services.0.restarts=0",
		"browsers.0.id", "browsers.0.mode=managed", "browsers.0.pid", "browsers.1=<nil>")
	call(c, "tabs", "-s", "s0").has("targets.0", "targets.1=<nil>")
	c.Has(c.Run("doctor"), "ok   kernel", "ok   service relay: running")

	if len(listeningPorts(t, "/proc/self")) == 0 {
		t.Fatal("the search for ports misses the test's own")
	}
	kernels, browsers := 0, 0
	for process, args := range processesOf(c.Home) {
		if strings.Contains(args, "tabraild kernel") {
			kernels++
		}
		if strings.Contains(args, "--remote-debugging-pipe") && !strings.Contains(args, "--type=") {
			browsers++
		}
		if ports := listeningPorts(t, process); len(ports) > 0 {
			t.Errorf("%.100s listens on %s", args, ports)
		}
	}
	if kernels != 1 || browsers != 1 {
		t.Errorf("%d kernels and %d browsers run", kernels, browsers)
	}

	c.Run("serve", "--stop")
	for _, args := range processesOf(c.Home) {
		t.Errorf("still running: %.200s", args)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left in TMPDIR: %v", left)
	}
	_ = filepath.WalkDir(c.Home, func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == "profile" || entry.Name() == "Default" {
			t.Errorf("a temporary profile is left: %s", path)
		}
		return nil
	})
}

func TestServeRunsUntilInterrupted(t *testing.T) {
	c := harness.Home(t)
	serve := c.Command("serve")
	output, _ := serve.StdoutPipe()
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	announced, _ := bufio.NewReader(output).ReadString('\n')
	c.Has(announced, "process "+call(c, "serve").has("alreadyRunning=true").text("pid"))
	_ = serve.Process.Signal(os.Interrupt)
	if err := serve.Wait(); err != nil || len(processesOf(c.Home)) > 0 {
		t.Errorf("it ended with %v and left %q", err, processesOf(c.Home))
	}
}

func TestAKernelFromAnotherBuild(t *testing.T) {
	c, dir := harness.Home(t), t.TempDir()
	// Another build differs in its build id, the text after the note that names Go.
	for _, name := range []string{"tabrail", "tabraild"} {
		program := []byte(read(t, harness.Program(name)))
		program[strings.Index(string(program), "Go\x00\x00")+4]++
		if err := os.WriteFile(filepath.Join(dir, name), program, 0o700); err != nil { //nolint:gosec // a program
			t.Fatal(err)
		}
	}
	other := func(args ...string) {
		t.Helper()
		command := c.Command(args...)
		command.Path = filepath.Join(dir, "tabrail")
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%q: %v: %s", args, err, output)
		}
	}
	other("launch")
	old := call(c, "status").has("fingerprintCurrent=false").text("pid")
	c.Has(c.Fail("daemon_fingerprint_mismatch", "snapshot"), "serve --stop")
	c.Fail("daemon_fingerprint_mismatch", "doctor")

	other("disconnect")
	c.Fail("invalid_session", "snapshot")
	if call(c, "status").has("fingerprintCurrent=true").text("pid") == old {
		t.Error("the idle kernel was not replaced")
	}
}
