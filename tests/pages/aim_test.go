package pages_test

import "testing"

// In each page, the click must reach what says "hit", and nothing else.
func TestAClickLandsOnItsTarget(t *testing.T) {
	const hit, miss = ` onclick="say('hit')"`, ` onclick="event.stopPropagation(); say('miss')"`
	for name, c := range map[string]struct{ html, target string }{
		"ring":                      {`<svg width="200" height="200"><circle role="button" aria-label="Go" cx="100" cy="100" r="80" fill="none" stroke="red" stroke-width="14"` + hit + `/></svg>`, `button "Go"`},
		"triangle":                  {`<button style="width:200px;height:200px;clip-path:polygon(0 0,40% 0,0 40%)"` + hit + `>Go</button>`, `button "Go"`},
		"no box":                    {`<a href="#x" style="display:contents"` + hit + `><b>Go</b></a>`, `link "Go"`},
		"floated child":             {`<a href="#x"` + hit + `><b style="float:left">Go</b></a>`, `link "Go"`},
		"image map":                 {`<img usemap="#m" width="200" height="90" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"><map name="m"><area href="#a" alt="Other" coords="0,0,150,90"` + miss + `><area href="#b" alt="Go" shape="circle" coords="175,45,20"` + hit + `></map>`, `link "Go"`},
		"taller":                    {`<button style="height:300vh"` + hit + `>Go</button>`, `button "Go"`},
		"sticky header":             {`<div style="position:fixed;top:0;width:100%;height:60vh;background:#eee"` + miss + `></div><div style="height:150vh"></div><button` + hit + `>Go</button><div style="height:150vh"></div>`, `button "Go"`},
		"smooth scroll":             {`<style>html{scroll-behavior:smooth}</style><div style="height:400vh"></div><button` + hit + `>Go</button>`, `button "Go"`},
		"ghost layer":               {`<button` + hit + `>Go</button><div style="position:fixed;inset:0;pointer-events:none"` + miss + `></div>`, `button "Go"`},
		"hover overlay":             {`<style>.c i{display:none;position:absolute;inset:20px 100px;background:red}.c:hover i{display:block}</style><div class="c" style="position:relative;width:300px"><button style="width:300px;height:80px"` + hit + `>Go</button><i` + miss + `></i></div>`, `button "Go"`},
		"shy":                       {`<div onmouseover="this.style.paddingTop = '60px'"` + ` onclick="event.target === this && say('miss')"><button` + hit + `>Go</button></div>`, `button "Go"`},
		"pushed by blur":            {`<input autofocus onblur="this.style.height = '90px'"><div onclick="event.target === this && say('miss')"><button onmousedown="window.downs = -~window.downs; downs > 1 && say('twice')"` + hit + `>Go</button></div>`, `button "Go"`},
		"redrawn":                   {`<div id="d"></div><script>setInterval(() => d.innerHTML = '<button onmousedown="say(\'hit\')">Go</button>', 40)</script>`, `button "Go"`},
		"redrawn by blur":           {`<input autofocus onblur="d.innerHTML += ''"><div id="d"><button onmousedown="window.downs = -~window.downs; downs > 1 && say('twice')"` + hit + `>Go</button></div>`, `button "Go"`},
		"disabled by blur":          {`<input autofocus onblur="b.disabled = true; setTimeout(() => b.disabled = false, 500)"><button id="b"` + hit + `>Go</button>`, `button "Go"`},
		"label redrawn by blur":     {`<input autofocus onblur="b.innerHTML += ''"><button id="b"` + hit + `><span>Go</span></button>`, `button "Go"`},
		"veiled by blur":            {`<input autofocus onblur="v.hidden = false; setTimeout(() => v.hidden = true, 500)"><button` + hit + `>Go</button><p id="v" hidden style="position:fixed;inset:0;margin:0"` + miss + `>`, `button "Go"`},
		"ARIA-disabled by blur":     {`<input autofocus onblur="b.ariaDisabled = true; setTimeout(() => b.ariaDisabled = null, 500)"><button id="b" onclick="ariaDisabled || say('hit')">Go</button>`, `button "Go"`},
		"acts on the release":       {`<div onpointerdown="innerHTML += ''" onpointerup="say('hit')"><button>Go</button></div>`, `button "Go"`},
		"disables itself":           {`<input autofocus><button onmousedown="say('hit'); disabled = true">Go</button>`, `button "Go"`},
		"suggestion":                {`<input id="f" autofocus onblur="l.remove()"><button id="l" onmousedown="f.value = 'Go'; say('hit')">Go</button>`, `button "Go"`},
		"cell that opens an editor": {`<input autofocus><div role="gridcell" tabindex="0" style="width:99px" onfocus="say('hit'); innerHTML = '<input style=width:99px>'">Go</div>`, `gridcell "Go"`},
		"field that opens a search": {`<input autofocus><input aria-label="Go" onfocus="say('hit'); v.hidden = false"><p id="v" hidden style="position:fixed;inset:0;margin:0">`, `textbox "Go"`},
		"gone with the press":       {`<button onmousedown="say('hit'); this.remove()">Go</button><button` + miss + `>Stop</button>`, `button "Go"`},
		"opens with the press":      {`<div id="d"><button onmousedown="say('hit'); d.innerHTML += '<p style=position:fixed;inset:0;margin:0>'">Go</button></div>`, `button "Go"`},
		"moved by script": {`<button id="b" style="position:absolute"` + hit + `>Go</button><script>onclick = e => e.target === b || say('miss');
			const t0 = performance.now(); (function step() { b.style.top = Math.min(performance.now() - t0, 1200) / 3 + 'px'; requestAnimationFrame(step) })()</script>`, `button "Go"`},
		"pulsing":       {`<style>@keyframes p{to{transform:scale(1.1)}}</style><button style="animation:p .4s infinite alternate"` + hit + `>Go</button>`, `button "Go"`},
		"greedy window": {`<script>for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup']) addEventListener(type, e => e.stopImmediatePropagation(), true)</script><button` + hit + `>Go</button>`, `button "Go"`},
		"lying page":    {`<script>document.elementFromPoint = () => null; Element.prototype.getBoundingClientRect = () => new DOMRect; setTimeout = dispatchEvent = CustomEvent = null</script><button` + hit + `>Go</button>`, `button "Go"`},
		"clobbering":    {`<form style="position:absolute"><input name="nextSibling"><input name="firstChild"><input name="parentNode"><input name="localName"><input name="shadowRoot"><input name="children"><input name="nodeType"><input name="files"><button type="button"` + hit + `>Go</button></form>`, `button "Go"`},
		"rewritten":     {`<script>onload = () => { document.open(); document.write('<button onclick="say(\'hit\')">Go</button>'); document.close() }</script>`, `button "Go"`},
		"trash icon":    {`<ul><li>Mail <i class="fa fa-trash" style="display:inline-block;width:14px;height:14px"` + hit + `></i></ul>`, `clickable "trash"`},
		"svg icon":      {`<div>Mail <svg id="s" width="16" height="16"><use href="#icon-reply"/></svg></div><script>s.addEventListener('click', () => say('hit'))</script>`, `clickable "icon reply"`},
		"picture":       {`<img src="/icons/zoom-in.png" width="20" height="20" style="cursor:pointer"` + hit + `>`, `img "zoom in"`},
		"bare button":   {`<button` + hit + `><span class="icon-download"></span></button>`, `button "download"`},
		"icon in a row": {`<div style="cursor:pointer" onclick="say(event.target.title ? 'hit' : 'miss')">Mail <span title="Archive" style="display:inline-block;width:14px;height:14px"></span></div>`, `clickable "Archive"`},
		"delegated":     {`<ul onclick="say(event.target.textContent === 'Lima' ? 'hit' : 'miss')"><li>Oslo<li>Lima<li>Perth<li>Rome</ul>`, `clickable "Lima"`},
		"table row":     {`<table><tr style="cursor:pointer"` + hit + `><td>Ada<td>Admin<td><button` + miss + `>Remove</button></table>`, `row "Ada | Admin"`},
		"anchor":        {`<p>Please <a` + hit + `>retry</a> later</p>`, `clickable "retry"`},
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t, c.html)
			p.Run("click", p.Ref(p.again(), c.target))
			p.Is("said.join('|')", "hit")
		})
	}
}

func TestWhatCannotBeClickedIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ change, reason string }{
		"transparent cover": {`document.body.insertAdjacentHTML('beforeend', '<div style="position:fixed;inset:0" onclick="say(1)"></div>')`, "covered"},
		"aria-disabled":     {`b.ariaDisabled = true`, "disabled"},
		"inert":             {`b.parentNode.inert = true`, "disabled"},
		"no pointer events": {`b.style.pointerEvents = 'none'`, "not_visible"},
		"faded out":         {`b.parentNode.style.opacity = 0`, "not_visible"},
		"removed":           {`b.remove()`, "stale_ref"},
		"relabelled":        {`b.textContent = 'Erase'`, "stale_ref"},
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t, `<div><button id="b" onclick="say('clicked')">Go</button></div>`)
			p.Run("eval", c.change)
			p.Fail(c.reason+"]", "click", p.ref(`button "Go"`))
			p.said("")
		})
	}
}

func TestAButtonThatThePressDisablesIsNotClicked(t *testing.T) {
	p := open(t, `<input id="f" onblur="b.disabled = true"><button id="b" onclick="say('hit')">Go</button>`)
	p.Run("fill", "css=#f", "x")
	p.Fail("disabled, partly done", "click", "css=#b")
	p.Run("eval", `b.disabled = false; f.onblur = () => b.outerHTML = b.outerHTML.replace('Go', 'Pay 20')`)
	p.Run("fill", "css=#f", "y")
	p.Has(p.Fail("no_effect, partly done", "click", "css=#b"), "got no click", `button "Pay 20"`)
	p.Run("eval", `b.role = 'menuitem'; f.onblur = () => b.hidden = true`)
	p.Run("fill", "css=#f", "z")
	p.Fail("no_effect, partly done", "click", "css=#b")
	p.Is("said.length", "0")
}

func TestSelectorsMustMatchOneElement(t *testing.T) {
	p := open(t, `<li>Ann <button>Edit</button><li>Bob <button>Edit</button> <button onclick="say('saved')">Save all</button>`)
	p.Has(p.Fail("ambiguous_target", "click", "text=Edit"), `in "Ann"`, `in "Bob"`)
	p.Fail("usage", "click", "css=>>")
	p.Fail("no_match", "click", "role=link:Save", "--timeout-ms", "1500")
	p.Run("click", "role=button:save")
	p.said("saved")
}

func TestDragAndDrop(t *testing.T) {
	const native = `<div draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'card')">Card</div>`
	const bin = `<div ondragover="event.preventDefault()" ondrop="say(event.dataTransfer.getData('text/plain'))" style="padding:30px">Bin</div>`
	t.Run("far below", func(t *testing.T) {
		p := open(t, native+`<div style="height:300vh"></div>`+bin)
		p.Run("drag", p.ref(`draggable "Card"`), p.ref(`dropzone "Bin"`))
		p.said("card")
	})
	t.Run("refused", func(t *testing.T) {
		p := open(t, native+`<br><br><button onclick="say('click')">Wall</button>`)
		p.Fail("no_effect", "drag", p.ref(`draggable "Card"`), p.ref(`button "Wall"`))
		p.Run("click", p.ref(`button "Wall"`))
		p.said("click")
	})
}
