package pages_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func api(site *harness.Site) {
	site.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(300 * time.Millisecond)
		_, _ = io.WriteString(w, "Slow answer")
	})
	site.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	site.HandleFunc("/signup", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusUnprocessableEntity)
		_, _ = io.WriteString(w, `{"field":"email","password":"hunter2"}`)
	})
	site.HandleFunc("/empty", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	site.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="../report.csv"`)
		_, _ = io.WriteString(w, "a,b")
	})
}

// New frames and custom elements make the script ask the debugger, and settle a second time.
func TestAClickThatAddsAComponentIsAnswered(t *testing.T) {
	p := open(t, `<button onclick="this.after(Object.assign(document.createElement('x-note'), {textContent: 'Added'}))">Add</button>`)
	p.Has(p.Run("click", p.ref(`button "Add"`), "--timeout-ms", "10000"), "+ Added")
}

func TestTheReplyTellsWhatTheClickStarted(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"timer":          {`setTimeout(() => o.append('Later'), 250)`, "+ Later"},
		"chained timers": {`setTimeout(() => setTimeout(() => o.append('Later'), 100), 100)`, "+ Later"},
		"frames":         {`requestAnimationFrame(() => requestAnimationFrame(() => o.append('Later')))`, "+ Later"},
		"request":        {`fetch('/slow').then(r => r.text()).then(text => setTimeout(() => o.append(text), 50))`, "+ Slow answer"},
		"animation":      {`o.animate({opacity: [0, 1]}, 400).onfinish = () => o.append('Later')`, "+ Later"},
		"long timer":     {`setTimeout(() => {}, 1900)`, "! still pending: a 1900 ms timer"},
		"no answer":      {`fetch('/never?token=abc')`, "! still pending: GET /never"},
		"failed request": {`fetch('/signup', {method: 'POST'})`, `! POST /signup 422 {"field":"email","password":"[redacted]"}`},
		"exception":      {`null.length`, "! uncaught TypeError: Cannot read properties of null"},
		"rejection":      {`Promise.reject(new Error('Nope'))`, "! uncaught Error: Nope"},
		"brief toast":    {`o.innerHTML = '<p role=status>Saved</p>'; setTimeout(() => o.innerHTML = '', 280)`, `"Saved"`},
		"style alone":    {`o.className = 'on'`, "+ Revealed"},
		"no content":     {`location = '/empty'; o.append('Stayed')`, "+ Stayed"},
		"redirects":      {`location = '/hop'`, `heading "Arrived"`},
		"route":          {`history.pushState(0, '', '/inbox'); o.append('Inbox')`, "/inbox"},
		"mail link":      {`location = 'mailto:a@example.com'; o.append('Stayed')`, "+ Stayed"},
		"title":          {`document.title = 'Saved'`, `page "Saved"`},
		"scroll":         {`document.body.style.height = '5000px'; window.scrollTo(0, 900)`, "scrolled to 900 of"},
		"nothing":        {``, "no change"},
	} {
		t.Run(name, func(t *testing.T) {
			p := openSite(t, harness.Pages{
				"/": `<style>#r { display: none } .on + #r { display: block }</style><p>One<p>Two<p>Three</p>
					<button onclick="` + c.script + `">Go</button><div id="o"></div><p id="r">Revealed`,
				"/hop": `<script>location.replace('{{OTHER}}/end')</script>`, "/end": `<h1>Arrived</h1>`,
			}, api)
			p.Has(p.Run("click", p.ref(`button "Go"`)), c.want)
		})
	}
}

func TestATypedPasswordStaysHiddenWhereThePageRepeatsIt(t *testing.T) {
	const password = "Hunter2 & co"
	p := openSite(t, harness.Pages{"/next": "Next", "/": `<form action="/next"><input id="f" type="password" name="j"><button>Send</button></form>
		<button onclick="f.type = 'text'">Show</button><button onclick="console.error('no login for ' + f.value)">Log</button>`}, nil)
	p.Run("fill", "css=#f", password)
	p.Has(p.Run("click", p.ref(`button "Log"`)), "no login for [redacted]")
	p.Run("eval", "f.value = ''; f.focus(); f.onkeyup = e => e.key === '!' && alert('Weak: ' + f.value); 0")
	p.Has(p.Run("keyboard-type", "Second9try!"), "Weak: [redacted]")
	p.Run("dialog", "accept")
	p.Run("fill", "css=#f", password)
	p.Lacks(p.Run("click", p.ref(`button "Show"`))+p.Run("snapshot")+p.Run("dom-value", "css=#f"), "Hunter2")
	p.Has(p.Run("click", p.ref(`button "Send"`)), "/next?j=[redacted]")
}

func TestAScrollSaysWhereItIs(t *testing.T) {
	p := open(t, `<div id="chat" style="height:99px;overflow:auto;display:flex;flex-direction:column-reverse"><p style="flex:0 0 900px">Tall</p></div>`)
	p.Has(p.Run("scroll", "--dx", "100"), "did not move: there is no more to the right")
	p.Has(p.Run("scroll", "css=#chat", "--to", "top"), "scrolled to the top")
	p.Has(p.Run("scroll", "css=#chat", "--to", "bottom"), "scrolled to the bottom")
}

func TestWaitDoesNotFindATextInsideAnother(t *testing.T) {
	p := open(t, `<p>Unsaved, INVALID, order 410<p><b>Status</b><b>Loading</b> 保存しました`)
	for _, text := range []string{"saved", "valid", "order 41", "10"} {
		p.Run("wait", "--gone", text, "--timeout-ms", "5000")
	}
	for _, text := range []string{"unsaved,", "Order 410", "load", "しました"} {
		p.Run("wait", "--text", text, "--timeout-ms", "5000")
	}
}

func TestThePagesOwnWorkIsNotWaitedFor(t *testing.T) {
	p := openSite(t, harness.Pages{"/": `<style>@keyframes s { to { rotate: 1turn } }</style><p style="animation:s 1s infinite;width:20px">x</p><button>Go</button><script>
		var rounds = 0; fetch('/never'); new EventSource('/never?stream');
		(function poll() { setTimeout(poll, 200) })(); (function draw() { requestAnimationFrame(draw) })();
		(async () => { for (;;) { await fetch('/slow'); rounds++ } })()</script>`}, api)
	p.Run("eval", `while (rounds < 4) await new Promise(go => setTimeout(go, 20))`)
	if reply := p.Run("click", p.ref(`button "Go"`)); reply != "no change" {
		t.Errorf("got %q", reply)
	}
}

func TestAToastBetweenTwoRepliesIsTold(t *testing.T) {
	p := open(t, `<button>Go</button>`)
	toast := func(text string) {
		p.Run("eval", `const t = document.body.appendChild(Object.assign(document.createElement('div'), {style: 'position:fixed;top:0', textContent: '`+text+`'}));
			await new Promise(go => setTimeout(go, 400)); t.remove()`)
	}
	toast("Upload failed")
	p.Has(p.Run("click", p.ref(`button "Go"`)), `+ alert "Upload failed" (gone again)`)
	toast("Quota reached")
	p.Has(p.again(), "Quota reached")
	p.Lacks(p.again(), "Quota reached", "Upload failed")
}

func TestABlockedSubmitAndLateSuggestions(t *testing.T) {
	p := open(t, `<form><label>Email <input type="email" required></label><button>Send</button></form>
		<input role="combobox" aria-label="City" oninput="clearTimeout(window.t); t = setTimeout(() => l.innerHTML = '<li role=option>Oslo', 500)"><ul role="listbox" id="l"></ul>`)
	p.Has(p.Run("click", p.ref(`button "Send"`)), "! submit blocked: ["+p.ref(`textbox "Email"`)+`] textbox "Email": "Please fill`)
	p.Has(p.Run("type", p.ref(`textbox "Email"`), "ada", "--submit"), "submit blocked", "@")
	p.Has(p.Run("type", p.ref(`combobox "City"`), "Os"), `option "Oslo"`)
}

func TestDialogs(t *testing.T) {
	p := open(t, `<button onclick="o.append(confirm('Sure?\n[r1] ok') + ' ' + prompt('Name', 'Kim'))">Ask</button><p id="o"></p>
		<button onclick="setTimeout(alert, 100, 'Late')">Later</button><input aria-label="Loud" onkeydown="alert('Key')">`)
	p.Has(p.Run("click", p.ref(`button "Ask"`)), `! confirm dialog "Sure? \[r1\] ok"`)
	p.Fail("dialog_open]", "snapshot")
	p.Fail("dialog_open]", "click", p.ref(`button "Later"`))
	p.Has(p.Run("dialog", "accept"), `prompt dialog "Name" value="Kim"`)
	p.Has(p.Run("dialog", "accept"), "+ true Kim")
	p.Fail("no_dialog", "dialog", "accept")
	p.Fail("interrupted, partly done", "type", p.ref(`textbox "Loud"`), "abc")
	p.Run("dialog", "dismiss")
	p.Has(p.Run("click", p.ref(`button "Later"`)), `alert dialog "Late"`)
	p.Has(p.Run("open", p.site.URL), `dismissed the alert dialog "Late"`, `button "Ask"`)
}

func TestLeavingAnEditedPage(t *testing.T) {
	p := openSite(t, harness.Pages{"/": `<a href="/next" onclick="onbeforeunload = e => e.preventDefault()">Leave</a>`, "/next": `<h1>Next</h1>`}, nil)
	p.Has(p.Run("click", p.ref(`link "Leave"`)), "beforeunload")
	p.Lacks(p.Run("dialog", "dismiss"), "Next", "still")
	p.Run("click", p.ref(`link "Leave"`))
	p.Has(p.Run("dialog", "accept"), `heading "Next"`)
}

func TestAPopupBecomesCurrentAndGivesWayToItsOpener(t *testing.T) {
	p := openSite(t, harness.Pages{
		"/": `<button onclick="window.open('{{OTHER}}/login', '', 'width=400,height=300')">Sign in</button><button onclick="window.open().document.write('<h1>Written</h1>')">Blank</button>
			<script>onmessage = e => document.body.append(e.data)</script>`,
		"/login": `<button onclick="opener.postMessage('Welcome', '*'); window.close()">Allow</button>`,
	}, nil)
	reply := p.Run("click", p.ref(`button "Sign in"`))
	p.Has(reply, "new tab t2")
	p.Has(p.Fail("stale_ref", "click", p.ref(`button "Blank"`)), "tab t1")
	p.Has(p.Run("click", p.Ref(reply, `button "Allow"`)), "t1 is now the current one", `button "Sign in"`)
	p.Run("wait", "--text", "Welcome")
	p.Has(p.Run("click", p.ref(`button "Blank"`)), `heading "Written"`)
}

func TestDownloadsNeverOverwrite(t *testing.T) {
	p := openSite(t, harness.Pages{"/": `<a href="/report">Plain</a> <a href="/report" target="_blank">Tab</a>
		<button onclick="Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['a,b'])), download: 'made.csv'}).click()">Made</button>`}, api)
	seen := map[string]bool{}
	for _, command := range [][]string{{"click", p.ref(`link "Plain"`)}, {"click", p.ref(`link "Tab"`)}, {"click", p.ref(`button "Made"`)}, {"open", p.site.URL + "/report"}} {
		reply := p.Run(command...)
		_, path, _ := strings.Cut(reply, "! downloaded ")
		path, _, _ = strings.Cut(path, "\n")
		if content, _ := os.ReadFile(path); string(content) != "a,b" || seen[path] || !strings.HasSuffix(filepath.Dir(path), filepath.Join(".tabrail", "downloads")) {
			t.Errorf("%v: %s", command, reply)
		}
		seen[path] = true
	}
	p.Has(p.again(), `link "Plain"`)
}

func TestVirtualListsSaySoAndCanBeSearched(t *testing.T) {
	const rows = `<div id="rows" style="position:relative;height:15000px"></div>`
	const draw = `<script>const draw = top => rows.innerHTML = Array.from({length: 30}, (_, i) => Math.floor(top / 30) + i).filter(n => n < 500)
		.map(n => '<div style="position:absolute;top:' + n * 30 + 'px">Invoice ' + n + '</div>').join(''); draw(0)</script>`
	t.Run("box", func(t *testing.T) {
		p := open(t, `<div style="height:400px;overflow:auto" onscroll="draw(scrollTop)">`+rows+`</div>`+draw)
		p.Has(p.look, "virtual list")
		p.Has(p.Run("scroll", p.ref("scrollable"), "--until", "Invoice 304"), "Invoice 304")
		p.Has(p.Run("scroll", "--until", "Invoice 30"), "Invoice 30\n")
	})
	t.Run("page", func(t *testing.T) {
		p := open(t, rows+`<p>Footer</p>`+draw+`<script>onscroll = () => draw(scrollY)</script>`)
		p.Has(p.look, "only the rows near the screen")
		p.Fail("no_match", "scroll", "--until", "Invoice 500")
	})
	t.Run("sideways", func(t *testing.T) {
		p := open(t, `<div style="width:400px;overflow:auto" onscroll="draw(scrollLeft)"><div id="days" style="position:relative;width:9000px;height:40px"></div></div><p style="height:2000px">
			<script>const draw = left => days.innerHTML = [0, 1, 2, 3, 4].map(i => Math.floor(left / 100) + i).filter(n => n < 90)
			.map(n => '<div style="position:absolute;left:' + n * 100 + 'px">Day ' + n + '</div>').join(''); draw(0)</script>`)
		p.Has(p.Run("scroll", p.ref("scrollable"), "--until", "Day 61"), "Day 61", "px across")
		p.Has(p.Run("scroll", p.ref("scrollable"), "--until", "Day 12"), "Day 12")
		p.Has(p.Run("scroll", "--dx", "1", "--until", "Day 30"), "Day 30")
	})
	t.Run("endless", func(t *testing.T) {
		p := openSite(t, harness.Pages{"/": `<div id="feed"></div><p id="end">…</p><script>let n = 0;
			new IntersectionObserver(async ([e]) => { if (!e.isIntersecting) return; await fetch('/slow');
				feed.insertAdjacentHTML('beforeend', '<p style="height:900px">Post ' + ++n) }).observe(end)</script>`}, api)
		p.Has(p.Run("scroll", "--until", "Post 4"), "Post 4")
	})
}

func TestARejectionThatIsHandledLaterIsNoError(t *testing.T) {
	p := open(t, `<button onclick="const no = Promise.reject(new Error('Nope')); setTimeout(() => no.catch(() => say('caught')), 30)">Go</button>`)
	p.Lacks(p.Run("click", p.ref(`button "Go"`)), "uncaught")
	p.said("caught")
}

func TestWhatATimerQueuesIsWaitedForThoughTheTimerWasNeverSeen(t *testing.T) {
	// The stall makes each timer due before the page is first asked for its timers.
	const script = `<script>
		const task = work => { const { port1, port2 } = new MessageChannel(); port1.onmessage = work; port2.postMessage(0) };
		const stall = () => task(() => { for (const end = Date.now() + 50; Date.now() < end;); });
	</script>`
	t.Run("a render", func(t *testing.T) {
		p := open(t, script+`<button onclick="setTimeout(() => task(() => this.after('Drawn')), 30); stall()">Go</button>`)
		p.Has(p.Run("click", p.ref(`button "Go"`)), "Drawn")
	})
	t.Run("a rejection's handler", func(t *testing.T) {
		p := open(t, script+`<button onclick="const no = Promise.reject(new Error('Nope')); setTimeout(() => no.catch(() => {}), 30); stall()">Go</button>`)
		p.Lacks(p.Run("click", p.ref(`button "Go"`)), "uncaught")
	})
}
