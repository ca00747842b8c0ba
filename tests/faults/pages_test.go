package faults_test

import (
	"fmt"
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func needLinux(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
}

func TestCrashesAreNamed(t *testing.T) {
	needLinux(t)
	c := harness.Home(t)
	site := harness.Serve(t, harness.Pages{"/": form})
	entered := make(chan struct{})
	site.HandleFunc("/hold", func(_ http.ResponseWriter, r *http.Request) {
		entered <- struct{}{}
		<-r.Context().Done()
	})
	renderers := func() (pids []int) {
		for _, pid := range harness.Descendants(c.Runtime().Browsers[0].PID) {
			if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); strings.Contains(string(line), "--type=renderer") {
				pids = append(pids, pid)
			}
		}
		return pids
	}
	browser := func() []int { return []int{c.Runtime().Browsers[0].PID} }
	look := c.Run("open", site.URL)
	for _, crash := range []struct {
		reason string
		victim func() []int
	}{{"page_crashed", renderers}, {"browser_crashed", browser}} {
		slow, ended := c.Ref(look, `button "Slow"`), make(chan harness.Result)
		go func() { ended <- c.Try("click", slow) }()
		<-entered
		harness.Kill(t, crash.victim()...)
		c.Has((<-ended).Stderr, "Error ["+crash.reason+", outcome unknown]")
		c.Fail(crash.reason, "snapshot")
		c.Fail(crash.reason, "eval", "1")
		look = c.Run("open", site.URL)
		c.Has(c.Run("click", c.Ref(look, `button "Count"`)), "clicks 1")
		c.Fail("stale_ref", "click", slow)
	}
}

func TestFrozenPageIsNamedAndCanBeLeft(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Pages{"/": `<button onclick="for (;;);">Freeze</button>`, "/next": "<h1>Next</h1>"})
	c := harness.Session(t)
	c.Has(c.Fail("page_unresponsive", "click", c.Ref(c.Run("open", site.URL), "button")), "outcome unknown")
	c.Has(c.Run("open", site.URL+"/next"), `heading "Next"`, "was not responding")
}

func TestBusyPageIsWaitedFor(t *testing.T) {
	t.Parallel()
	c, look := harness.Open(t, `<button onclick="for (const t = Date.now(); Date.now() - t < 2500;); this.after('done')">Work</button>`)
	c.Has(c.Run("click", c.Ref(look, "button")), "done")
}

func TestUnansweredNavigationLeavesThePage(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Pages{"/": form})
	site.HandleFunc("/silent", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	c := harness.Session(t)
	look := c.Run("open", site.URL)
	c.Run("fill", c.Ref(look, "textbox"), "kept")
	c.Has(c.Fail("timeout]", "open", site.URL+"/silent", "--timeout-ms", "1500"), "keeps its page")
	c.Has(c.Run("click", c.Ref(look, `button "Count"`)), "clicks 1")
	c.Is("document.querySelector('input').value", "kept")
}

// huge has 200,000 elements.
var huge = "<h1>Huge</h1>" + strings.Repeat(`<p><a href="#">a</a><b>b</b><i>c</i></p>`, 50_000)

func TestHugePageGivesAFirstLook(t *testing.T) {
	c, look := harness.Open(t, huge)
	if c.Has(look, `heading "Huge"`); len(look) > 17_000 {
		t.Errorf("the first look has %d characters", len(look))
	}
	harness.Eventually(t, "the page is whole", func() bool { return c.Try("eval", "document.querySelectorAll('p, p *').length").Stdout == "200000" })
}

func TestConsoleFloodIsBounded(t *testing.T) {
	needLinux(t)
	c, _ := harness.Open(t, form)
	pids := c.Runtime().PIDs()
	before := harness.MemoryMB(pids...)
	// 50 MB of text, which would show if any process kept it.
	said := c.Run("eval", "--timeout-ms", "180000", `for (let i = 0; i < 100000; i++) {
		(i % 100 ? console.log : console.error)(i + 'x'.repeat(500));
		if (i % 500 == 0) await new Promise(r => setTimeout(r));
	} 'done'`)
	after := harness.MemoryMB(pids...)
	t.Logf("%d MB before, %d MB after", before, after)
	if c.Has(said, "done", "and 992 more"); len(said) > 4000 || after-before > max(32, before/2) {
		t.Errorf("the answer has %d characters, and memory went from %d to %d MB", len(said), before, after)
	}
}

func TestOversizedInputIsRefused(t *testing.T) {
	t.Parallel()
	c, _ := harness.Open(t, form)
	script := c.Dir + "/big.js"
	if err := os.WriteFile(script, []byte(strings.Repeat(" ", 9<<20)), 0o600); err != nil {
		t.Fatal(err)
	}
	c.Has(c.Fail("too_large", "eval", "-f", script), "8 MiB")
	c.Is("document.title", "Form")
}

func BenchmarkNamingAFrozenPage(b *testing.B) {
	c, site := harness.Session(b), harness.Serve(b, harness.Pages{"/": `<button onclick="for (;;);">Freeze</button>`})
	for b.Loop() {
		b.StopTimer()
		freeze := c.Ref(c.Run("open", site.URL), "button")
		b.StartTimer()
		c.Fail("page_unresponsive", "click", freeze)
	}
}

func BenchmarkFirstLookAtAHugePage(b *testing.B) {
	c, site := harness.Session(b), harness.Serve(b, harness.Pages{"/": huge})
	for b.Loop() {
		b.StopTimer()
		c.Try("disconnect")
		c.Run("launch")
		b.StartTimer()
		c.Has(c.Run("open", site.URL), `heading "Huge"`)
	}
}

// A long layout holds the thread in the browser's own code, as this request does. The script after it is brief.
func TestTheBrowsersOwnWorkDoesNotCountAgainstAScript(t *testing.T) {
	t.Parallel()
	c, site := harness.Session(t), harness.Serve(t, harness.Pages{"/": `<button onclick="
		const call = new XMLHttpRequest(); call.open('GET', '/hold', false); call.send();
		for (const end = Date.now() + 1000; Date.now() < end;);
		this.after('Finished')">Go</button>`})
	site.HandleFunc("/hold", func(http.ResponseWriter, *http.Request) { <-time.After(5500 * time.Millisecond) })
	c.Has(c.Run("click", c.Ref(c.Run("open", site.URL), `button "Go"`)), "Finished")
}
