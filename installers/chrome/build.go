package chrome

import "path/filepath"

// Build is Chrome for Testing for one kind of machine. It is zero for a machine that has none.
type Build struct {
	// Platform is its name in Google's index.
	Platform string
	// Program is the browser's path inside the archive.
	Program string
}

// TestingBuild returns the build for a GOOS and GOARCH.
func TestingBuild(system, arch string) Build {
	platform := map[string]string{
		"linux/amd64": "linux64", "linux/arm64": "linux-arm64", "darwin/amd64": "mac-x64", "darwin/arm64": "mac-arm64",
		"windows/amd64": "win64", "windows/arm64": "win64", "windows/386": "win32",
	}[system+"/"+arch]
	if platform == "" {
		return Build{}
	}
	program := map[string]string{
		"linux": "chrome", "windows": "chrome.exe", "darwin": "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
	}[system]
	return Build{Platform: platform, Program: filepath.Join("chrome-"+platform, program)}
}
