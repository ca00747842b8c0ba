// Package widgets_test operates real widget libraries, which `make test` installs from npm.
package widgets_test

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// open shows a page that can load packages from /npm/. A module, if given, is bundled with its imports as /app.js.
func open(t *testing.T, html, module, ready string) (*harness.CLI, string) {
	t.Helper()
	t.Parallel()
	tests := filepath.Join(harness.Root(), "tests")
	pages := harness.Pages{"/": html}
	if module != "" {
		built := api.Build(api.BuildOptions{Stdin: &api.StdinOptions{Contents: module, ResolveDir: tests, Loader: api.LoaderJSX}, Bundle: true})
		if len(built.Errors) > 0 {
			t.Fatal(built.Errors)
		}
		pages["/app.js"] = string(built.OutputFiles[0].Contents)
	}
	site := harness.Serve(t, pages)
	site.Handle("/npm/", http.StripPrefix("/npm/", http.FileServer(http.Dir(filepath.Join(tests, "node_modules")))))
	site.HandleFunc("/pets/{id}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"name":"Rex the ` + map[string]string{"7": "seventh"}[r.PathValue("id")] + `"}`))
	})
	c := harness.Session(t)
	c.Run("open", site.URL)
	c.Run("wait", "--text", ready, "--timeout-ms", "20000")
	return c, c.Run("snapshot", "--all")
}
