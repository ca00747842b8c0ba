package extension_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestTheExtensionComesBack(t *testing.T) {
	t.Parallel()
	c, p := harness.OwnBrowser(t)
	site := serveWeb(t, harness.Pages{
		"/":      `<button onclick="alert('Sure?')">Ask</button><iframe src="{{OTHER}}/frame"></iframe>`,
		"/frame": `<button onclick="count.textContent++">Add</button><p id="count">0</p>`,
	})
	look := c.Run("open", site.URL)
	add, count := c.Ref(look, `button "Add"`), 0
	refWorks := func(after string) {
		t.Helper()
		harness.Eventually(t, "the page can be read after "+after, func() bool { return c.Try("snapshot").Exit == 0 })
		count++
		c.Has(c.Run("click", add), strconv.Itoa(count))
	}
	stopWorker := func() {
		p.Do("Target.closeTarget", map[string]string{"targetId": p.Targets(harness.ExtensionURL + "worker.js")[0].TargetID}, nil)
	}
	stopWorker()
	refWorks("the worker's suspension")
	for _, process := range []string{"relay", "kernel", "session"} {
		harness.Kill(t, c.Runtime().PIDOf(process))
		refWorks("a crash of the " + process)
	}

	c.Run("click", c.Ref(look, `button "Ask"`))
	harness.Kill(t, c.Runtime().PIDOf("relay"))
	harness.Eventually(t, "the dialog is answered", func() bool { return c.Try("dialog", "accept").Exit == 0 })
	refWorks("a dialog")

	// A request that waits for the user is not lost with the relay, and not let through either.
	c.Run("eval", `setTimeout(() => location = '/to?site=held.test')`)
	first := p.Question()
	harness.Kill(t, c.Runtime().PIDOf("relay"))
	first.AwaitClosed()
	if p.Question(); site.hitsOf("held.test") > 0 {
		t.Error("the request went out without an answer")
	}
	p.Answer("always")
	c.Run("wait", "--text", "Balance at held.test")

	p.Quit()
	c.Has(c.Fail("browser_crashed", "snapshot"), "tabrail open")
	p.Start()
	c.AwaitBrowsers(1)
	c.Has(c.Run("open", site.at("held.test", "/account")), "(extension)", "Balance", "this is a new one")

	// Stopped on purpose, tabrail stays stopped; the next command finds the browser all the same.
	popup := p.Open(popupURL, false)
	c.Run("serve", "--stop")
	popup.Shows("Start tabrail")
	if left := p.Targets("held.test"); len(left) > 0 || c.Try("status").Exit != 10 {
		t.Errorf("after serve --stop, tabrail runs or has left %v", left)
	}
	c.Has(c.Run("open", site.URL), "(extension)")
	c.Run("serve", "--stop")
	popup.Click("#start")
	c.AwaitBrowsers(1)
}

func TestRefsOutliveAWorkerThatEndsStraightAfterTheReply(t *testing.T) {
	t.Parallel()
	c, p := harness.OwnBrowser(t)
	site := serveWeb(t, harness.Pages{"/": `<button onclick="this.after('Added')">Add</button>`})
	worker := p.Targets(harness.ExtensionURL + "worker.js")[0].TargetID
	// A worker that is short of time passes the refs' numbers on late.
	p.Attach(worker).Eval(`{
		const send = chrome.debugger.sendCommand;
		chrome.debugger.sendCommand = (to, method, params) => {
			if (params?.functionDeclaration?.includes('this.number(')) for (const until = Date.now() + 1500; Date.now() < until;);
			return send(to, method, params);
		};
	}`)
	add := c.Ref(c.Run("open", site.URL), `button "Add"`)
	p.Do("Target.closeTarget", map[string]string{"targetId": worker}, nil)
	harness.Eventually(t, "the page can be read", func() bool { return c.Try("snapshot").Exit == 0 })
	c.Has(c.Run("click", add), "Added")
}

// otherExtension has a page that any site can frame, as a password manager's menu is.
func otherExtension(t *testing.T) string {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"manifest.json": `{"manifest_version": 3, "name": "menu", "version": "1",
			"content_scripts": [{"matches": ["http://127.0.0.1/*"], "js": ["menu.js"]}],
			"web_accessible_resources": [{"resources": ["menu.html"], "matches": ["<all_urls>"]}]}`,
		"menu.html": `<p>Passwords`,
		"menu.js": `addEventListener('focusin', ({target}) => target.type === 'password' &&
			document.body.append(Object.assign(document.createElement('iframe'), {src: chrome.runtime.getURL('menu.html')})))`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestATabOutOfReachIsExplained(t *testing.T) {
	t.Parallel()
	c := harness.OwnHome(t)
	p := harness.NewPerson(c)
	p.Extensions = append(p.Extensions, otherExtension(t))
	c.Run("native", "install", "--user-data-dir", p.Profile)
	p.Start()
	site := serveWeb(t, harness.Pages{"/login": `<input type="password" aria-label="Password"><button onclick="this.textContent = 'In'">Sign in</button>`})
	c.Run("launch", "--wait-for-extension")
	look := c.Run("open", site.URL+"/login")
	c.Try("click", c.Ref(look, `textbox "Password"`))
	harness.Eventually(t, "the debugger is shut out", func() bool { return c.Try("snapshot").Exit != 0 })
	c.Has(c.Fail("restricted_target", "snapshot"), "another extension", "password manager")
	tab := p.Find(site.URL + "/login")
	tab.Eval(`document.querySelector('iframe').remove()`)
	harness.Eventually(t, "the tab is back", func() bool { return c.Try("snapshot").Exit == 0 })
	c.Has(c.Run("click", "text=Sign in"), `button "In"`)

	tab.Do("Page.navigate", map[string]string{"url": "chrome://version"}, nil)
	harness.Eventually(t, "the debugger is shut out", func() bool { return c.Try("snapshot").Exit != 0 })
	c.Has(c.Fail("restricted_target", "snapshot"), "lets no extension into this page")
	c.Has(c.Run("open", site.URL+"/login"), "Sign in")

	// Where a session could answer its own questions, it loses the tab.
	p.Find(site.URL+"/login").Do("Page.navigate", map[string]string{"url": optionsURL}, nil)
	harness.Eventually(t, "the tab is released", func() bool { return c.Run("tabs") == "no tabs" })

	options, mine := p.Find(optionsURL), p.Open(site.URL+"/login?mine", true)
	options.Eval(`chrome.tabs.query({active: true}).then(([{id}]) => chrome.debugger.attach({tabId: id}, '1.3'))`)
	c.Has(c.Fail("restricted_target", "session", "adopt", "--active"), "another debugger")
	mine.Close()
}
