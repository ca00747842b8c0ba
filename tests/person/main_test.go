// Package person_test plays the person at the overlay, the picker, the side panel and the dashboard.
package person_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

var screens = flag.String("screens", "", "a folder in which to save a picture of each screen, light and dark")

func TestMain(m *testing.M) { harness.Main(m) }

// shop serves a page under the strictest policy that leaves it its own styles and script, and a hostile one.
func shop(t *testing.T) *harness.Site {
	site := harness.Serve(t, nil)
	files := http.FileServer(http.Dir("testdata"))
	site.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		policy := "default-src 'none'; script-src 'self'; style-src 'self'; frame-src 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
		if r.URL.Query().Has("sandbox") {
			policy = "sandbox allow-scripts"
		}
		w.Header().Set("Content-Security-Policy", policy)
		files.ServeHTTP(w, r)
	})
	site.HandleFunc("/favicon.ico", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	return site
}

// begin runs a command that will wait for the person, and returns the wait for its end.
func begin(c *harness.CLI, args ...string) func() harness.Result {
	ended := make(chan harness.Result, 1)
	go func() {
		result := c.Try(append(args, "--timeout-ms", "40000")...)
		if result.Exit != 0 && c.T.Context().Err() == nil {
			c.T.Logf("tabrail %q: %s", args, result.Stderr) // it explains a picker that never came
		}
		ended <- result
	}()
	return func() harness.Result { return <-ended }
}

// say writes a message in a panel, and sends it.
func say(panel *harness.Window, text string) {
	panel.Await(`document.querySelector('#send').textContent === 'Send' && !document.querySelector('#send').disabled`)
	panel.Point("#message")
	panel.Do("Input.insertText", map[string]string{"text": text}, nil)
	panel.Press("Enter")
}

// ask is say that waits for the end of the turn, and for some text in the panel.
func ask(panel *harness.Window, text, shown string) {
	say(panel, text)
	panel.Shows(shown)
	panel.Await(`!document.querySelector('.busy')`)
}

// note picks an element of a page, and writes about it.
func note(page, picker *harness.Window, selector, text string) {
	picker.Middle("#sheet")
	page.Point(selector)
	writeNote(picker, text)
}

func writeNote(picker *harness.Window, text string) {
	picker.Await(`document.activeElement.matches('li textarea') && !document.activeElement.value`)
	picker.Type(text)
}

func keep(t *testing.T, w *harness.Window, name string) {
	if *screens == "" {
		return
	}
	w.Do("Emulation.setFocusEmulationEnabled", map[string]bool{"enabled": true}, nil)
	for _, scheme := range []string{"dark", "light"} {
		w.Do("Emulation.setEmulatedMedia", map[string]any{"features": []map[string]string{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
		w.Eval(`new Promise(done => setTimeout(done, 400))`)
		if err := os.WriteFile(filepath.Join(*screens, fmt.Sprintf("%s-%s.png", name, scheme)), w.Screen(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
