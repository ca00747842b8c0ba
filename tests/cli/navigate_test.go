package cli_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

var twoPages = harness.Pages{"/": `<title>One</title><a href=/two>Next</a>`, "/two": `<title>Two</title><p>Second page`}

func TestNavigation(t *testing.T) {
	site, c := harness.Serve(t, twoPages), harness.Session(t)
	site.Handle("/moved", http.RedirectHandler("/two", http.StatusFound))
	c.Has(c.Run("open", strings.TrimPrefix(site.URL, "http://")), `page "One" `+site.URL, `link "Next"`, "(managed, headless)")
	call(c, "click", "text=Next").has("navigated=true", "timingMs", "title=Two")
	c.Has(c.Run("back"), `page "One"`, `link "Next"`)
	c.Has(c.Run("forward"), "Second page")
	c.Fail("navigation_failed", "forward")
	c.Run("eval", "window.mark = 1")
	c.Has(c.Run("reload"), "Second page")
	c.Is("window.mark", "undefined")
	for _, state := range []string{"domcontentloaded", "load", "networkidle"} {
		call(c, "goto", "--url", site.URL+"/moved", "--wait-until", state).has("finalUrl="+site.URL+"/two", "status=200", "timingMs")
	}
	call(c, "open", site.URL+"/missing").has("status=404")

	write(t, c.Dir, "my page.html", "<p>From a file")
	c.Has(c.Run("open", "my page.html#top"), "From a file", "my%20page.html#top")

	closed := httptest.NewServer(nil)
	closed.Close()
	c.Has(c.Fail("navigation_failed", "open", closed.URL), "refused")
	c.Has(c.Run("open", site.URL), `page "One"`)
}

func TestOnlyGotoInsistsOnTheLoadEvent(t *testing.T) {
	site, c := harness.Serve(t, harness.Pages{"/": `<p>Shown <img src=/never>`}), harness.Session(t)
	site.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	c.Has(c.Run("open", site.URL), "Shown")
	c.Fail("timeout", "goto", site.URL, "--timeout-ms", "500")
	c.Has(c.Run("snapshot"), "Shown")
}

func TestWait(t *testing.T) {
	site, c := harness.Serve(t, harness.Pages{"/": `<p id=state>Loading</p><button disabled>Pay</button><script>
		fetch('/order').then(r => r.text()).then(text => {
			state.textContent = text; document.querySelector('button').disabled = false; history.pushState(0, '', '/done?id=7');
		})</script>`}), harness.Session(t)
	release := make(chan struct{})
	site.HandleFunc("/order", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
			_, _ = io.WriteString(w, "Order placed")
		case <-r.Context().Done():
		}
	})
	pay := c.Ref(c.Run("open", site.URL), `button "Pay"`)
	conditions := [][]string{{"--text", "Order placed"}, {"--gone", "Loading"}, {"--url", "*/done*"}, {"--ref", pay, "--state", "enabled"}}
	for _, condition := range conditions {
		c.Fail("timeout", append([]string{"wait", "--timeout-ms", "300"}, condition...)...)
	}
	close(release)
	c.Has(c.Run("wait", "Order placed"), "Order placed")
	c.Has(c.Run("wait", "Order placed"), "condition met")
	for _, condition := range append(conditions, []string{"--until", "networkidle"}, []string{"--ref", pay, "--state", "visible"}) {
		call(c, append([]string{"wait"}, condition...)...).has("timingMs")
	}
	c.Fail("timeout", "wait", "--ref", pay, "--state", "hidden", "--timeout-ms", "300")
	c.Run("eval", "document.querySelector('button').hidden = true")
	c.Run("wait", "--ref", pay, "--state", "hidden")
}

func TestTabs(t *testing.T) {
	site, c := harness.Serve(t, harness.Pages{"/": `<title>One</title><a href=/two target=_blank>Next</a>`, "/two": twoPages["/two"]}), harness.Session(t)
	c.Run("open", site.URL)
	call(c, "target-new", "--url", site.URL+"/two").has("targetId=t2")
	call(c, "targets-list", "--include-urls").has("activeTargetId=t2", "targets.0.targetId=t1", "targets.0.type=page", "targets.0.title=One", "targets.1.url="+site.URL+"/two")
	equal(t, c.Run("eval", "document.title", "--target-id", "t1"), "One")
	c.Is("document.title", "Two")
	call(c, "target-use", "--target-id", "t1").has("activeTargetId=t1", "title=One", "url="+site.URL+"/")
	c.Has(c.Run("target-close", "t2"), "closed tab t2")
	c.Fail("unknown_target", "target-use", "t2")
	c.Fail("usage", "target-close", "")

	c.Has(c.Run("click", "text=Next"), "Second page")
	call(c, "tabs").has("activeTargetId=t3", "targets.1.openerTargetId=t1")
	c.Run("target-close", "t3")
	c.Is("document.title", "One")

	c.Run("target-close", "t1")
	equal(t, c.Run("tabs"), "no tabs")
	c.Fail("unknown_target", "snapshot")
	c.Has(c.Run("open", site.URL), `page "One"`)
}

func TestNamedPages(t *testing.T) {
	site, c := harness.Serve(t, twoPages), harness.Session(t)
	c.Run("open", site.URL)
	call(c, "pages").has("pages=[]")
	call(c, "page", "--name", "docs", "--url", site.URL+"/two").has("targetId=t2", "created=true", "title=Two", "url="+site.URL+"/two")
	c.Run("target-use", "t1")
	equal(t, c.Run("eval", "document.title", "--target-id", "docs"), "Two")
	call(c, "page", "docs").has("targetId=t2", "created=false")
	c.Fail("usage", "page", "t1")
	c.Fail("usage", "page", "other", "two words")
	call(c, "pages").has("pages.0.name=docs", "pages.0.targetId=t2", "pages.0.title=Two", "pages.1=<nil>")
	c.Run("page-close", "--name", "docs")
	c.Fail("unknown_target", "page-close", "docs")
	call(c, "tabs").has("activeTargetId=t1", "targets.1=<nil>")
}

func TestSessionsAreChosenByProjectOrName(t *testing.T) {
	site, c := harness.Serve(t, twoPages), harness.Session(t)
	inner := *c
	inner.Dir = filepath.Join(c.Dir, "src")
	for _, dir := range []string{inner.Dir, filepath.Join(c.Dir, ".git")} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	c.Run("open", site.URL)
	inner.Is("document.cookie = 'a=1', document.title", "One")

	call(c, "launch", "-s", "second", "--no-extension", "--start-url", site.URL+"/two").has("sessionId=second", "mode=managed", "activeTargetId=t1", "warnings=[]")
	call(c, "status", "--session-id", "second").has("mode=managed", "activeTargetId=t1", "title=Two", "url="+site.URL+"/two")
	inner.Env = []string{"TABRAIL_SESSION=second"}
	inner.Is("document.title + document.cookie", "Two")
	inner.Fail("unsupported_mode", "launch", "--profile", "work")
	inner.Run("disconnect")
	inner.Fail("invalid_session", "snapshot")
	c.Is("document.title", "One")
}
