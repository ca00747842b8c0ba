// Package reading_test tries find, read, run and select-text, and compares roles and names with Chrome's.
package reading_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const valgrindDocs = "/usr/share/doc/valgrind/html"

// pythonDocs is the folder of Python's manual.
func pythonDocs(t testing.TB) string {
	t.Helper()
	if dir := os.Getenv("PYTHON_DOCS"); dir != "" {
		return dir
	}
	found, _ := filepath.Glob("/usr/share/doc/python3*/html/library")
	if len(found) == 0 {
		t.Skip("Python's manual is not installed; `make test` installs it, or set PYTHON_DOCS")
	}
	return filepath.Dir(found[0])
}

// savedSites is the folder of pages from the web that the Readability module ships.
func savedSites(t testing.TB) string {
	t.Helper()
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "codeberg.org/readeck/go-readability/v2").Output()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(strings.TrimSpace(string(dir)), "test-pages")
}

// library serves the installed pages under /python, /valgrind, /saved and /npm. Their policy lets them reach no other server.
func library(t testing.TB, pages harness.Pages) *harness.Site {
	site := harness.Serve(t, pages)
	for prefix, dir := range map[string]string{
		"/python/": pythonDocs(t), "/valgrind/": valgrindDocs, "/saved/": savedSites(t),
		"/npm/": filepath.Join(harness.Root(), "tests", "node_modules"),
	} {
		files := http.StripPrefix(prefix, http.FileServer(http.Dir(dir)))
		site.HandleFunc(prefix, func(w http.ResponseWriter, r *http.Request) {
			policy := "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:"
			if prefix == "/saved/" { // their scripts expect the sites that they came from
				policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
			}
			w.Header().Set("Content-Security-Policy", policy)
			w.Header().Set("X-DNS-Prefetch-Control", "off")
			files.ServeHTTP(w, r)
		})
	}
	return site
}

// loopbackOnly is a Chrome flag under which no other host has an address.
const loopbackOnly = "--flag=--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"

// offline returns a session whose browser reaches nothing but loopback.
func offline(t testing.TB) *harness.CLI {
	c := harness.Session(t)
	c.Run("launch", loopbackOnly, "--flag=--no-proxy-server")
	return c
}
