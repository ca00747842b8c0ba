// Package harness runs tabrail's real programs against a real browser for the end-to-end tests.
package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

var (
	// binDir holds tabrail and tabraild.
	binDir string
	// scratch lasts as long as the package's tests.
	scratch string
)

// Root is the repository's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Program is the path of tabrail or tabraild.
func Program(name string) string { return filepath.Join(binDir, name) }

// Main is a package's TestMain. It uses the programs in TABRAIL_TEST_BIN or builds them,
// and fails if one that was built with -race has found a race.
func Main(m *testing.M) {
	code, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M) (code int, err error) {
	if scratch, err = os.MkdirTemp("", "tabrail-test-"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	if binDir = os.Getenv("TABRAIL_TEST_BIN"); binDir == "" {
		binDir = filepath.Join(scratch, "bin")
		build := exec.CommandContext(context.Background(), "go", "build", "-o", binDir+string(filepath.Separator), "./cmd/...")
		build.Dir = Root()
		if output, err := build.CombinedOutput(); err != nil {
			return 0, fmt.Errorf("%w: %s", err, output)
		}
	}
	code = m.Run()
	(&CLI{Home: sharedHome(), Dir: scratch}).Try("serve", "--stop")
	reports, _ := filepath.Glob(filepath.Join(scratch, "race.*"))
	for _, path := range reports {
		report, _ := os.ReadFile(path)
		return code, fmt.Errorf("a tabrail process found a data race:\n%s", report)
	}
	return code, nil
}

func sharedHome() string { return filepath.Join(scratch, "home") }
