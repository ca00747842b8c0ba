package pages_test

import (
	"net/http"
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

const keypad = `<body style="margin:0"><label>Code <input oninput="say(value)"></label><div id="pad" style="display:grid;grid-template-columns:repeat(3,70px);grid-auto-rows:30px"></div>
	<script>for (let n = 1; n <= 9; n++) pad.append(Object.assign(document.createElement('button'), {textContent: 'Key ' + n, onclick() { say('key ' + n); this.after(' pressed') }}))</script>`

func TestFrames(t *testing.T) {
	for name, html := range map[string]string{
		"same origin":   `<iframe src="/keys"></iframe>`,
		"sandboxed":     `<iframe sandbox="allow-scripts" src="/keys"></iframe>`,
		"rotated":       `<iframe src="{{OTHER}}/keys" style="margin:150px;transform:rotate(35deg) scale(.8)"></iframe>`,
		"mirrored":      `<div style="scale:-1 1;width:400px"><iframe src="{{OTHER}}/keys" style="padding:9px;border:7px solid"></iframe></div>`,
		"zoomed":        `<div style="zoom:1.7"><iframe src="{{OTHER}}/keys"></iframe></div>`,
		"tilted":        `<div style="perspective:500px;width:320px;margin:60px"><iframe src="{{OTHER}}/keys" style="transform:rotateY(40deg)"></iframe></div>`,
		"pointer":       `<iframe src="{{OTHER}}/keys" style="cursor:pointer" onclick=""></iframe>`,
		"in a card":     `<div style="cursor:pointer" onclick="">Card<iframe src="/keys"></iframe></div>`,
		"in a row":      `<table><tr><td>Cell<td><iframe src="/keys"></iframe></table>`,
		"closed shadow": `<div id="h"></div><script>h.attachShadow({mode: 'closed'}).innerHTML = '<iframe src="{{OTHER}}/keys"></iframe>'</script>`,
		"scrolled":      `<div style="height:200vh"></div><div style="height:90px;overflow:auto"><div style="height:400px"></div><iframe height="60" src="{{OTHER}}/keys"></iframe></div>`,
		"nested":        `<iframe width="500" height="300" src="{{OTHER}}/middle" style="transform:scale(.7)"></iframe>`,
		"object":        `<object data="{{OTHER}}/keys" type="text/html" width="300" height="150"></object>`,
	} {
		t.Run(name, func(t *testing.T) {
			p := openSite(t, harness.Pages{"/": html, "/keys": keypad, "/middle": `<p>Middle</p><iframe style="margin-left:90px" src="{{OTHER}}/keys"></iframe>`}, nil)
			p.Run("wait", "--text", "Key 9", "--timeout-ms", "12000")
			p.again()
			p.Has(p.Run("click", p.ref(`button "Key 6"`)), "+ pressed")
			p.Run("fill", p.ref(`textbox "Code"`), "ab")
			p.Run("press", "c")
			p.Run("click", "text=Key 7")
			p.said("key 6|ab|abc|key 7")
		})
	}
}

func TestAFrameChangesSite(t *testing.T) {
	p := openSite(t, harness.Pages{
		"/":     `<iframe title="Wizard" src="/one"></iframe>`,
		"/one":  `<button onclick="say('one')">Stay</button> <a href="{{OTHER}}/two">Away</a>`,
		"/two":  `<button onclick="say('two')">Stay</button> <a href="{{OTHER}}/last">Home</a>`,
		"/last": `<button onclick="say('last')">Finish</button>`,
	}, nil)
	stay := p.ref(`button "Stay"`)
	reply := p.Run("click", p.ref(`link "Away"`))
	p.Fail("stale_ref", "click", stay)
	p.Run("click", p.Ref(reply, `button "Stay"`))
	p.Run("click", p.Ref(p.Run("click", p.Ref(reply, `link "Home"`)), `button "Finish"`))
	p.said("two|last")
}

func TestFramesThatNeverLoadHoldNothingUp(t *testing.T) {
	p := openSite(t, harness.Pages{
		"/":     `<button onclick="say('top')">Top</button><iframe title="Silent" src="{{OTHER}}/never"></iframe><div style="height:20000px"></div><iframe title="Lazy" loading="lazy" src="{{OTHER}}/keys"></iframe>`,
		"/keys": keypad,
	}, func(site *harness.Site) {
		site.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	})
	p.Has(p.again(), `iframe "Silent" (`, `iframe "Lazy" (`)
	p.Run("click", p.ref(`button "Top"`))
	p.Run("scroll", "--to", "bottom")
	p.Run("wait", "--text", "Key 9", "--timeout-ms", "12000")
	p.Run("click", "text=Key 9")
	p.said("top|key 9")
}

func TestAnEditorInAFrame(t *testing.T) {
	p := open(t, `<iframe title="Editor" srcdoc="<body contenteditable aria-label='Letter'><p>Old</p></body>"></iframe>`)
	p.Has(p.Run("fill", p.ref(`textbox "Letter"`), "New words"), `value="New words"`)
}

func TestShadowRoots(t *testing.T) {
	const inner = `<label>Voucher <input oninput="say(value)"></label><button onclick="say('go')"><slot>Redeem</slot></button>`
	for name, html := range map[string]string{
		"declared closed": `<div><template shadowrootmode="closed">` + inner + `</template></div>`,
		"closed, slotted": `<div id="h">Redeem</div><script>h.attachShadow({mode: 'closed'}).innerHTML = ` + "`" + inner + "`" + `</script>`,
		"closed in closed": `<div id="h"></div><script>const d = document.createElement('div'); d.append('Redeem'); h.attachShadow({mode: 'closed'}).append(d);
			d.attachShadow({mode: 'closed'}).innerHTML = ` + "`" + inner + "`" + `</script>`,
		"upgraded late": `<x-late>Redeem</x-late><script>setTimeout(() => customElements.define('x-late', class extends HTMLElement {
			constructor() { super(); this.attachShadow({mode: 'closed'}).innerHTML = ` + "`" + inner + "`" + ` } }), 500)</script>`,
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t, html)
			p.Run("wait", "--text", "Voucher", "--timeout-ms", "8000")
			p.again()
			p.Has(p.Run("fill", p.ref(`textbox "Voucher"`), "X1"), `value="X1"`)
			p.Run("click", p.ref(`button "Redeem"`))
			p.said("X1|go")
		})
	}
}

func TestARefInAFrameThatDoesNotAnswerIsNotGivenUp(t *testing.T) {
	release := make(chan struct{})
	held := make(chan struct{})
	p := openSite(t, harness.Pages{
		"/": `<iframe title="Busy" src="{{OTHER}}/busy"></iframe>`,
		"/busy": `<button onclick="say('pressed')">Press</button>
			<script>onmessage = () => { const call = new XMLHttpRequest(); call.open('GET', '/hold', false); call.send() }</script>`,
	}, func(site *harness.Site) {
		site.HandleFunc("/hold", func(http.ResponseWriter, *http.Request) { close(held); <-release })
	})
	press := p.ref(`button "Press"`)
	p.Run("eval", `frames[0].postMessage(0, '*')`)
	<-held
	refused := p.Try("click", press)
	close(release)
	p.Has(refused.Stderr, "stale_ref", "a frame that does not answer")
	p.Run("click", press)
	p.said("pressed")
}

func TestFramesAreReadOnEachPageOfATab(t *testing.T) {
	p := openSite(t, harness.Pages{
		"/": `<iframe src="/inner"></iframe><iframe src="{{OTHER}}/inner"></iframe><iframe sandbox srcdoc="<button>Sealed</button>"></iframe>
			<iframe id="blank"></iframe><script>blank.contentDocument.body.innerHTML = '<button>Written</button>'</script>`,
		"/inner": `<button id="b"></button><script>b.textContent = location.hostname</script>`,
	}, nil)
	for range 3 {
		p.Run("reload")
		p.Run("wait", "--until", "load")
		p.Has(p.again(), `button "127.0.0.1"`, `button "localhost"`, `button "Sealed"`, `button "Written"`)
	}
}

func TestAFrameCannotTakeTheScriptsName(t *testing.T) {
	p := openSite(t, harness.Pages{
		"/":      `<button onclick="say('top')">Top</button><iframe name="tabrail" src="{{OTHER}}/inner"></iframe>`,
		"/inner": `<p id="tabrail">Inside</p><iframe sandbox name="tabrail"></iframe><button onclick="say('inner')">Inner</button>`,
	}, nil)
	p.Run("wait", "--text", "Inside")
	p.again()
	p.Run("click", p.ref(`button "Top"`))
	p.Run("click", p.ref(`button "Inner"`))
	p.said("top|inner")
}
