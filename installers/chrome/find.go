// Package chrome finds a browser on this machine.
package chrome

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/configs"
)

// Search says where to look. Its fields come from the caller, whose environment may differ from this process's.
type Search struct {
	// Program is a browser that the user chose. Nothing else is tried then.
	Program string
	// Path is a list of folders, as in the PATH variable.
	Path string
	Home configs.Home
}

// Find returns the program of Chrome, Chromium, Edge, Brave or a downloaded Chrome for Testing, in that order.
func Find(search Search) (string, error) {
	if search.Program != "" {
		if program := firstProgram(onPath(search.Path, search.Program)); program != "" {
			return program, nil
		}
		return "", fault.New(fault.NoBrowser, "there is no browser to run at %s", search.Program).
			Hint("correct --chrome-path, CHROME_PATH or chromePath in the config")
	}
	downloaded := filepath.Join(search.Home.Chrome(), TestingBuild(runtime.GOOS, runtime.GOARCH).Program)
	if program := firstProgram(append(candidates(runtime.GOOS, search, os.Getenv), downloaded)); program != "" {
		return program, nil
	}
	return "", fault.New(fault.NoBrowser, "no Chrome, Chromium, Edge or Brave was found").
		Hint("install one (`make browser` in tabrail's source does), or set CHROME_PATH to its program")
}

func firstProgram(paths []string) string {
	for _, path := range paths {
		if program, err := exec.LookPath(path); err == nil {
			return program
		}
	}
	return ""
}

func onPath(path string, names ...string) []string {
	var paths []string
	for _, name := range names {
		if strings.ContainsAny(name, `/\`) {
			paths = append(paths, name)
			continue
		}
		for _, dir := range filepath.SplitList(path) {
			if filepath.IsAbs(dir) {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return paths
}

func candidates(system string, search Search, getenv func(string) string) []string {
	var paths []string
	switch system {
	case "darwin":
		for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"} {
			for _, dir := range []string{"/Applications", filepath.Join(getenv("HOME"), "Applications")} {
				paths = append(paths, filepath.Join(dir, app+".app", "Contents", "MacOS", app))
			}
		}
	case "windows":
		for _, program := range []string{
			`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`,
			`Microsoft\Edge\Application\msedge.exe`, `BraveSoftware\Brave-Browser\Application\brave.exe`,
		} {
			for _, variable := range []string{"LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"} {
				if dir := getenv(variable); dir != "" {
					paths = append(paths, dir+`\`+program)
				}
			}
		}
	default:
		paths = onPath(search.Path,
			"google-chrome-stable", "google-chrome", "/opt/google/chrome/chrome", "chromium", "chromium-browser",
			"microsoft-edge-stable", "microsoft-edge", "/opt/microsoft/msedge/msedge", "brave-browser", "brave")
	}
	return paths
}
