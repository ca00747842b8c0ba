package chrome

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tabrail/tabrail/bus/fault"
)

func TestAChosenProgramIsTheOnlyOneTried(t *testing.T) {
	dir := t.TempDir()
	for name, mode := range map[string]os.FileMode{"chromium": 0o700, "mine": 0o700, "notes": 0o600} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, mode); err != nil {
			t.Fatal(err)
		}
	}
	for _, program := range []string{"mine", filepath.Join(dir, "mine")} {
		if got, err := Find(Search{Program: program, Path: dir}); got != filepath.Join(dir, "mine") {
			t.Errorf("%s: got %q, %v", program, got, err)
		}
	}
	for _, program := range []string{"missing", "notes", dir} {
		if got, err := Find(Search{Program: program, Path: dir}); !fault.Is(err, fault.NoBrowser) || !strings.Contains(err.Error(), program) {
			t.Errorf("%s: got %q, %v", program, got, err)
		}
	}
}

func TestEachSystemPrefersChromeThenChromiumEdgeAndBrave(t *testing.T) {
	getenv := func(name string) string { return map[string]string{"HOME": "/Users/ada", "ProgramFiles": `C:\P`}[name] }
	for system, ordered := range map[string][]string{
		"linux": {"/b/google-chrome", "/a/chromium", "/b/chromium", "/a/microsoft-edge", "/a/brave-browser"},
		"darwin": {
			"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", "/Users/ada/Applications/Chromium.app/Contents/MacOS/Chromium",
			"/Applications/Brave Browser.app/Contents/MacOS/Brave Browser",
		},
		"windows": {`C:\P\Google\Chrome\Application\chrome.exe`, `C:\P\Microsoft\Edge\Application\msedge.exe`},
	} {
		all := candidates(system, Search{Path: "/a::.:bin:/b"}, getenv)
		if slices.ContainsFunc(all, func(path string) bool { return path[0] != '/' && path[1] != ':' }) {
			t.Errorf("%s: a relative path would run a project's own file: %q", system, all)
		}
		if got := slices.DeleteFunc(all, func(path string) bool { return !slices.Contains(ordered, path) }); !slices.Equal(got, ordered) {
			t.Errorf("%s: got %q, want %q", system, got, ordered)
		}
	}
}
