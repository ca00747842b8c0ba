// Package lookpath finds programs as a caller would, whose PATH and folder are not this process's.
package lookpath

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/configs"
)

// Find resolves a program's name on a PATH, or its path from a folder. An empty PATH stands for this process's.
func Find(name, path, dir string) (program string, found bool) {
	folders := filepath.SplitList(cmp.Or(path, os.Getenv("PATH")))
	if filepath.IsAbs(name) {
		folders = []string{""}
	} else if filepath.Base(name) != name {
		folders = []string{dir}
	}
	for _, folder := range folders {
		if program, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(program) {
			return program, true
		}
	}
	return "", false
}

// MediaTools finds the programs of the media analysis. One that is missing is empty.
func MediaTools(config configs.Config, path string) (ffmpeg, ffprobe string) {
	named := config.InspireDesign.MediaAnalysis
	ffmpeg, _ = Find(cmp.Or(os.Getenv("OPENDEVBROWSER_FFMPEG_PATH"), named.FFmpegPath, "ffmpeg"), path, "")
	ffprobe, _ = Find(cmp.Or(os.Getenv("OPENDEVBROWSER_FFPROBE_PATH"), named.FFprobePath, "ffprobe"), path, "")
	return ffmpeg, ffprobe
}

// FFmpeg finds the program that encodes video, or says how to get it.
func FFmpeg(path string) (string, error) {
	if program, found := Find("ffmpeg", path, ""); found {
		return program, nil
	}
	install := cmp.Or(map[string]string{"darwin": "brew install ffmpeg", "windows": "winget install Gyan.FFmpeg"}[runtime.GOOS], "sudo apt install ffmpeg")
	return "", fault.New(fault.NoFFmpeg, "video needs ffmpeg, which is not on the PATH").
		Hint("install it with `%s`, or use `screencast-start` or `gif`, which need none", install)
}
