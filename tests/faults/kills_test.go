package faults_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tabrail/tabrail/bus/proc"
	"github.com/tabrail/tabrail/tests/internal/harness"
)

const form = `<title>Form</title><label>Note <input></label>
<button onclick="out.textContent = 'clicks ' + ++clicks">Count</button>
<button onclick="slow++; const x = new XMLHttpRequest(); x.open('GET', '/hold', false); x.send()">Slow</button>
<button onclick="confirm('Sure?') && (out.textContent = 'confirmed')">Ask</button>
<p id=out></p><script>var clicks = 0, slow = 0; document.cookie = 'login=ada'</script>`

var victims = map[string][]string{
	"session": {"session"}, "relay": {"relay"}, "kernel": {"kernel"}, "all": {"kernel", "relay", "session"},
}

func kill(c *harness.CLI, labels ...string) {
	c.T.Helper()
	state := c.Runtime()
	var pids []int
	for _, label := range labels {
		pids = append(pids, state.PIDOf(label))
	}
	harness.Kill(c.T, pids...)
}

func TestKillsLoseNothing(t *testing.T) {
	site := harness.Serve(t, harness.Pages{"/": form, "/other": `<a href="/">Home</a>`})
	entered, release := make(chan struct{}), make(chan struct{})
	site.HandleFunc("/hold", func(_ http.ResponseWriter, r *http.Request) {
		entered <- struct{}{}
		select {
		case <-release:
		case <-r.Context().Done():
		}
	})
	home := harness.Home(t)
	look := home.Run("open", site.URL)
	note, count, slow, ask := home.Ref(look, `textbox "Note"`), home.Ref(look, `button "Count"`), home.Ref(look, `button "Slow"`), home.Ref(look, `button "Ask"`)
	home.Run("fill", note, "half a thought")
	link := home.Ref(home.Run("page", "other", "--url", site.URL+"/other"), `link "Home"`)
	home.Run("target-use", "t1")
	browser, clicks, slowClicks := home.Runtime().Browsers[0].PID, 0, 0

	intact := func(c *harness.CLI) {
		clicks++
		c.Has(c.Run("click", count), "clicks "+strconv.Itoa(clicks))
		c.Is(`[document.querySelector('input').value, document.cookie, slow].join()`, "half a thought,login=ada,"+strconv.Itoa(slowClicks))
		c.Has(c.Run("snapshot", "--target-id", "other"), "["+link+`] link "Home"`)
		if now := c.Runtime().Browsers; len(now) != 1 || now[0].PID != browser {
			c.T.Errorf("the browser was %d, and is %v", browser, now)
		}
	}
	for name, labels := range victims {
		t.Run(name+" idle", func(t *testing.T) {
			c := home.For(t)
			kill(c, labels...)
			intact(c)
		})
		t.Run(name+" in mid-action", func(t *testing.T) {
			c, ended := home.For(t), make(chan harness.Result)
			go func() { ended <- c.Try("click", slow) }()
			<-entered
			slowClicks++
			kill(c, labels...)
			c.Has((<-ended).Stderr, "Error [interrupted, outcome unknown]")
			release <- struct{}{}
			intact(c)
		})
	}
	t.Run("with a dialog open", func(t *testing.T) {
		c := home.For(t)
		c.Has(c.Run("click", ask), "Sure?")
		kill(c, victims["all"]...)
		c.Fail("dialog_open", "snapshot")
		c.Run("dialog", "accept")
		c.Is("out.textContent", "confirmed")
	})
	t.Run("refs keep their meaning", func(t *testing.T) {
		c := home.For(t)
		kill(c, "session")
		c.Lacks(c.Run("open", site.URL), "["+note+"]", "["+count+"]", "["+link+"]")
		c.Fail("stale_ref", "click", count)
	})
}

func leftovers(c *harness.CLI) []os.DirEntry {
	entries, _ := os.ReadDir(filepath.Join(c.Home, "run", "browsers"))
	return entries
}

func TestNothingOutlivesTheNextStart(t *testing.T) {
	c := harness.Home(t)
	site := harness.Serve(t, harness.Pages{"/": form})
	identify := func() (ids []proc.ID) {
		state := c.Runtime()
		for _, pid := range append(append(state.PIDs(), state.Browsers[0].PID), harness.Descendants(state.Browsers[0].PID)...) {
			ids = append(ids, proc.Identify(pid))
		}
		return ids
	}
	gone := func(ids []proc.ID) {
		for _, id := range ids {
			harness.Eventually(t, "process "+strconv.Itoa(id.PID)+" ends", func() bool { return !id.Alive() })
		}
		if left := leftovers(c); len(left) > 0 {
			t.Errorf("a browser's folder is left: %v", left)
		}
	}

	// As after a power cut.
	c.Run("open", site.URL)
	ids, state := identify(), c.Runtime()
	harness.Kill(t, append(state.PIDs(), state.Browsers[0].PID)...)
	c.Fail("browser_crashed", "snapshot")
	gone(ids)

	// Stopping finds what a killed kernel has left running.
	c.Has(c.Run("open", site.URL), "this is a new one")
	ids = identify()
	kill(c, victims["all"]...)
	c.Run("serve", "--stop")
	gone(ids)
}

// BenchmarkRecovery times the first command after a kill.
func BenchmarkRecovery(b *testing.B) {
	c := harness.Home(b)
	count := c.Ref(c.Run("open", harness.Serve(b, harness.Pages{"/": form}).URL), `button "Count"`)
	for name, labels := range victims {
		b.Run(name, func(b *testing.B) {
			for c := c.For(b); b.Loop(); {
				b.StopTimer()
				<-time.After(2100 * time.Millisecond) // quicker kills would be a crash loop
				kill(c, labels...)
				b.StartTimer()
				c.Run("click", count)
			}
		})
	}
}

func TestDownloadOutlivesACrash(t *testing.T) {
	site := harness.Serve(t, harness.Pages{"/": `<a href="/slow" download="report.txt">Report</a>`})
	finish := make(chan struct{})
	site.HandleFunc("/slow", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		_, _ = io.WriteString(w, "first half, ")
		_ = http.NewResponseController(w).Flush()
		select {
		case <-finish:
			_, _ = io.WriteString(w, "second half")
		case <-r.Context().Done():
		}
	})
	c := harness.Home(t)
	c.Run("click", c.Ref(c.Run("open", site.URL), "link"))
	harness.Eventually(t, "the relay has recorded the download", func() bool {
		record, _ := os.ReadFile(filepath.Join(c.Home, "run", "browsers", leftovers(c)[0].Name(), "browser.json"))
		return strings.Contains(string(record), "report.txt")
	})
	kill(c, victims["all"]...)
	close(finish)
	harness.Eventually(t, "the download is reported", func() bool { return strings.Contains(c.Run("snapshot"), "downloaded ") })
	if content, err := os.ReadFile(filepath.Join(c.Dir, ".tabrail", "downloads", "report.txt")); string(content) != "first half, second half" {
		t.Errorf("%q, %v", content, err)
	}
}
