package download

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/configs"
	"github.com/tabrail/tabrail/installers/chrome"
)

var build = chrome.TestingBuild(runtime.GOOS, runtime.GOARCH)

type file struct {
	name, content string
	mode          fs.FileMode
}

func archive(files ...file) []byte {
	var zipped bytes.Buffer
	writer := zip.NewWriter(&zipped)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name}
		header.SetMode(f.mode)
		entry, _ := writer.CreateHeader(header)
		_, _ = io.WriteString(entry, f.content)
	}
	_ = writer.Close()
	return zipped.Bytes()
}

// serve stands in for Google's index and storage, and returns the index's URL.
func serve(t *testing.T, platform string, zipped []byte) string {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	mux.HandleFunc("/index.json", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"channels":{"Stable":{"version":"156.0.1.2","downloads":{"chrome":[
			{"platform":"other","url":"%[1]s/other.zip"},{"platform":%[2]q,"url":"%[1]s/chrome.zip"}]}}}}`, server.URL, platform)
	})
	if zipped != nil {
		mux.HandleFunc("/chrome.zip", func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(zipped))
		})
	}
	return server.URL + "/index.json"
}

func TestADownloadedBrowserRunsAndIsFound(t *testing.T) {
	home := configs.HomeAt(t.TempDir())
	search := chrome.Search{Home: home}
	installed, _ := chrome.Find(search)
	index := serve(t, build.Platform, archive(
		file{"chrome-" + build.Platform + "/", "", fs.ModeDir | 0o755},
		file{build.Program + ".real", "#!/bin/sh\necho runs", 0o755},
		file{build.Program, filepath.Base(build.Program) + ".real", fs.ModeSymlink | 0o777},
	))
	var progress strings.Builder
	program, err := Chrome(t.Context(), index, build, home.Chrome(), &progress)
	if err != nil {
		t.Fatal(err)
	}
	if output, err := exec.CommandContext(t.Context(), program).Output(); string(output) != "runs\n" {
		t.Errorf("it printed %q: %v", output, err)
	}
	if !strings.Contains(progress.String(), "156.0.1.2 [==============================] 100%") {
		t.Errorf("the progress was %q", progress.String())
	}
	if installed != "" { // one at a fixed path outranks the download
		program = installed
	}
	if found, err := chrome.Find(search); found != program {
		t.Errorf("found %q (%v), want %q", found, err, program)
	}
}

func TestAFailedDownloadLeavesNothing(t *testing.T) {
	good := archive(file{build.Program, "program", 0o755})
	for cause, index := range map[string]string{
		"no build":        serve(t, "another", good),
		"404":             serve(t, build.Platform, nil),
		"not a valid zip": serve(t, build.Platform, good[:len(good)/2]),
		"checksum":        serve(t, build.Platform, bytes.Replace(good, []byte("program"), []byte("damaged"), 1)),
		"holds no":        serve(t, build.Platform, archive(file{"README", "", 0o644})),
		"escapes":         serve(t, build.Platform, archive(file{"../../outside", "", 0o644})),
	} {
		dir := t.TempDir()
		_, err := Chrome(t.Context(), index, build, filepath.Join(dir, "chrome"), io.Discard)
		if left, _ := os.ReadDir(dir); !fault.Is(err, fault.NoBrowser) || !strings.Contains(err.Error(), cause) || len(left) > 0 {
			t.Errorf("got %v and left %v, want an error with %q", err, left, cause)
		}
	}
}
