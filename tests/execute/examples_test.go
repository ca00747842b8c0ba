package execute_test

import (
	"strings"
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

// person is somebody at a handoff. begin runs the script, and the rest is what they do.
type person struct {
	meet   func(link func() string) *harness.Window
	enter  func(w *harness.Window, code string)
	finish func(w *harness.Window)
}

// browserRigExamples are the uses of execute that BrowserRig documents.
func browserRigExamples(c *harness.CLI, url string, p person) {
	c.Has(c.Run("execute", `await page.goto("`+url+`"); return { title: await page.title(), url: page.url() }`), `{"title":"Example Domain","url":"`+url+`/"}`, "session ")

	c.Run("session", "new", "docs")
	c.Has(c.Run("execute", "--session", "docs", `await page.goto("`+url+`/docs"); state.visits = (state.visits ?? 0) + 1; return state.visits`), "1")
	c.Has(c.Run("execute", "--session", "docs", `return { url: page.url(), visits: state.visits }`), `/docs","visits":1}`)
	c.Has(c.Run("journal", "--session", "docs"), " ok ", "state.visits")
	c.Has(c.Run("execute", "--session", "docs", `await page.title()`), "Docs")

	write(c, "perform-flow.js", "\ufeffawait page.goto('"+url+"')\r\n// done\r\n")
	c.Run("network", "start", "--session", "docs")
	c.Run("execute", "--session", "docs", "--file", "./perform-flow.js")
	c.Run("network", "stop", "--session", "docs", "--output", "./docs.har")
	c.Has(read(c, c.Dir+"/docs.har"), url+"/")
	look := c.Run("execute", "--session", "docs", `return await snapshot()`)
	c.Has(c.Run("execute", "--session", "docs", `await ref("`+c.Ref(look, `button "Save"`)+`").click(); return await snapshot({ diff: true })`), "+ Saved")

	c.Run("open", url+"/verify")
	link, end := c.Begin("execute", `await handoff("Complete 2FA, then use the in-page continue control")
await page.getByRole("heading", { name: "Dashboard" }).waitFor()
return page.url()`)
	w := p.meet(link)
	p.enter(w, "739104")
	p.finish(w)
	result := end()
	c.Has(result.Stdout+result.Stderr, url+"/dashboard")

	c.Run("open", url+"/verify")
	link, end = c.Begin("execute", `await handoff("Complete the security-key prompt, then continue", {
  timeoutMs: 600_000,
  start: () => page.getByRole("button", { name: "Use security key" }).click({ timeout: 600_000 }),
})`)
	w = p.meet(link)
	harness.Eventually(c.T, "start has clicked", func() bool { return strings.Contains(c.Run("snapshot"), "Touch your key") })
	if p.finish(w); end().Exit != 0 {
		c.T.Error("the script with a start has failed")
	}
	c.Lacks(c.Run("journal", "--json"), "739104")
	c.Has(c.Run("session", "delete", "docs"), "has ended")
	c.Has(c.Run("session", "delete", "docs"), "there is no session")

	c.Run("session", "new", "inspect", "--read-only")
	c.Fail("read_only_session", "execute", "--session", "inspect", `await page.goto("`+url+`"); return await snapshot()`)
	look = c.Run("open", url)
	c.Fail("read_only_session", "click", c.Ref(look, `button "Save"`))
	c.Fail("read_only_session]", "fill", c.Ref(look, `button "Save"`), "x")
	c.Fail("read_only_session", "eval", "1")
	c.Has(c.Run("session", "reset"), "read-only")
	c.Run("session", "delete")
}

func TestBrowserRigsExamplesInAManagedBrowser(t *testing.T) {
	t.Parallel()
	c := withPlaywright(harness.Session(t))
	viewer := harness.NewPerson(c)
	viewer.Extensions = nil
	viewer.Start()
	browserRigExamples(c, serveSite(t).URL, person{
		meet: func(link func() string) *harness.Window {
			w := viewer.Open(link(), true)
			w.Await("picture.naturalWidth > 0")
			return w
		},
		enter: func(w *harness.Window, code string) {
			w.Keys(code)
			w.Press("Enter")
			w.Shows("/dashboard")
		},
		finish: func(w *harness.Window) { w.Click("#continue") },
	})
}

func TestBrowserRigsExamplesThroughTheExtension(t *testing.T) {
	t.Parallel()
	c, user := harness.OwnBrowser(t)
	url := serveSite(t).URL
	browserRigExamples(withPlaywright(c), url, person{
		meet: func(func() string) *harness.Window {
			w := user.Find(url + "/verify")
			w.Offered("Continue")
			return w
		},
		enter: func(w *harness.Window, code string) {
			w.Submit("#code", code)
			w.Shows("Dashboard")
		},
		finish: func(w *harness.Window) { w.Choose("Continue") },
	})

	theirs := user.Open(url+"/docs", true)
	c.Run("session", "new", "github")
	c.Run("session", "adopt", "--session", "github", "--active")
	c.Has(c.Run("execute", "--session", "github", `return { title: await page.title(), url: page.url() }`), `"title":"Docs"`)
	c.Run("session", "reset")
	if c.Run("session", "delete"); !theirs.IsOpen() {
		t.Error("the adopted tab was closed")
	}
}
