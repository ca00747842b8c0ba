package cli_test

import (
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"strings"
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestEval(t *testing.T) {
	c, _ := harness.OpenSite(t, harness.Pages{"/": `<title>Café</title><b>bold</b>`, "/me.json": `{"id":7}`})
	for script, want := range map[string]string{
		"document.title": "Café", "-1": "-1", "null": "null", "void 0": "undefined", "1/0": "Infinity", "2n": "2n", "Symbol('a')": "Symbol(a)",
		"{a: [1, 'é']}": `{"a":[1,"é"]}`, "const n = 2; return n * 2": "4", "let again = 1; again": "1", "let again = 2; again": "2",
		"document.querySelector('b')": "<b>bold</b>", "(await (await fetch('/me.json')).json()).id": "7", "Promise.resolve(3)": "3",
	} {
		c.Is(script, want)
	}
	call(c, "eval", "({list: [1, 'two']})").has("value.list.1=two")
	c.Lacks(c.Run("eval", `'\x1b[2Jgone'`), "\x1b")

	write(t, c.Dir, "script.js", "\ufeff// saved on Windows\r\n6 * 7 // the answer")
	equal(t, c.Run("eval", "-f", "script.js"), "42")
	piped := c.Command("eval", "--stdin")
	piped.Stdin = strings.NewReader("'x'.repeat(3)")
	if output, err := piped.Output(); string(output) != "xxx\n" {
		t.Errorf("got %q, %v", output, err)
	}

	c.Has(c.Fail("script_error", "eval", "window.runs = (window.runs ?? 0) + 1; JSON.parse('{')"), "SyntaxError")
	c.Has(c.Fail("script_error", "eval", "runs++; 1 +"), "SyntaxError")
	c.Is("runs", "1")
}

func TestDialog(t *testing.T) {
	c, _ := harness.Open(t, `<button onclick="out.textContent = 'Answer: ' + prompt('Name?', 'Ada')">Ask</button><p id=out>`)
	call(c, "dialog").has("dialog.open=false")
	c.Fail("no_dialog", "dialog", "accept")
	c.Has(c.Run("click", "text=Ask"), `prompt dialog "Name?"`)
	call(c, "dialog", "--action", "status").has("dialog.open=true", "dialog.type=prompt", "dialog.message=Name?", "dialog.defaultPrompt=Ada", "dialog.targetId", "dialog.url", "dialog.openedAt")
	call(c, "review").has("meta.dialog.open=true")
	c.Fail("dialog_open", "snapshot")
	c.Fail("usage", "dialog", "dismiss", "Grace")
	call(c, "dialog", "--action", "accept", "--prompt-text", "Grace").has("handled=true", "dialog.open=false")
	c.Is("out.textContent", "Answer: Grace")
	for action, want := range map[string]string{"accept": "Answer: Ada", "dismiss": "Answer: null"} {
		c.Run("click", "text=Ask")
		c.Has(c.Run("dialog", action), want)
	}
	c.Has(c.Run("eval", "confirm('Sure?')"), `confirm dialog "Sure?"`)
	c.Has(c.Run("open", "about:blank"), "dismissed")
}

func TestScreenshotAndPDF(t *testing.T) {
	c, _ := harness.Open(t, `<body style="margin:0;height:1500px"><button style="width:200px;height:50px;border:0;background:red">Red</button>`)
	picture := func(args ...string) (content, shape string) {
		t.Helper()
		content = read(t, call(c, append([]string{"screenshot"}, args...)...).text("path"))
		config, format, err := image.DecodeConfig(strings.NewReader(content))
		if err != nil {
			t.Fatal(err)
		}
		return content, fmt.Sprintf("%s %dx%d", format, config.Width, config.Height)
	}
	for args, want := range map[string]string{
		"--path new/folder/a.png": "png 1280x720", "a.JPG --full-page": "jpeg 1280x1500", "--ref text=Red": "png 200x50",
	} {
		_, shape := picture(strings.Fields(args)...)
		equal(t, shape, want)
	}
	if labelled, _ := picture("--labels"); labelled == read(t, c.Dir, "new/folder/a.png") {
		t.Error("--labels drew nothing")
	}
	c.Has(call(c, "screenshot").has("artifact_path").text("path"), "/.tabrail/screenshot/", "/capture.png")
	c.Has(read(t, c.Run("screenshot", "a.webp"))[:12], "WEBP")
	c.Has(read(t, call(c, "pdf", "--path", "a.pdf").text("path"))[:5], "%PDF-")

	write(t, c.Dir, "page.html", "mine")
	c.Fail("usage", "screenshot", "page.html")
	c.Fail("file_error", "pdf", "page.html/")
	c.Fail("file_error", "screenshot", "new")
	c.Fail("usage", "screenshot", "--ref", "text=Red", "--full-page")
	equal(t, read(t, c.Dir, "page.html"), "mine")
}

func TestInspect(t *testing.T) {
	c, look := harness.Open(t, `<a href="/next" title="">Go <b>on</b></a><input aria-label=Name value=Ada disabled>
		<input type=password value=hunter2><input type=checkbox checked><p hidden>Hidden`)
	link, name := c.Ref(look, "link"), c.Ref(look, `textbox "Name"`)
	call(c, "dom-html", "--ref", link).has(`outerHTML=<a href="/next" title="">Go <b>on</b></a>`, "truncated=false")
	call(c, "dom-text", link, "--max-chars", "2").has("text=Go", "truncated=true")
	call(c, "dom-attr", link, "--attr", "title").has("value=")
	for args, want := range map[string]string{
		"dom-text " + link: "Go on", "dom-attr " + link + " href": "/next", "dom-attr " + link + " rel": "null", "dom-value " + name: "Ada",
		"dom-enabled " + name: "false", "dom-enabled " + link: "true", "dom-visible " + link: "true", "dom-visible css=p": "false",
	} {
		equal(t, c.Run(strings.Fields(args)...), want)
	}
	if checked := call(c, "dom-checked", "css=[type=checkbox]").at("value"); checked != true {
		t.Errorf("the value is %#v", checked)
	}
	c.Lacks(c.Run("dom-value", "css=[type=password]")+c.Run("dom-attr", "css=[type=password]", "value")+c.Run("dom-html", "css=body"), "hunter2")
	c.Fail("ambiguous_target", "dom-value", "css=input")
}

func TestPointer(t *testing.T) {
	c, _ := harness.Open(t, `<body style="height:500px"><script>
		const seen = [];
		for (const type of ['mousedown', 'mouseup', 'dblclick']) addEventListener(type, e => seen.push([type, e.x, e.y, e.button, e.isTrusted].join()));
		let last; addEventListener('mousemove', e => last = [e.x, e.y, e.buttons].join());
		addEventListener('contextmenu', e => e.preventDefault())</script>`)
	const taken = "seen.splice(0).join(' ')"
	call(c, "pointer-move", "--x", "40", "--y", "30", "--steps", "3").has("timingMs")
	c.Is("last", "40,30,0")
	c.Run("pointer-down", "40", "30", "--button", "right")
	c.Run("pointer-move", "50", "30")
	c.Is("last", "50,30,2")
	c.Run("pointer-up", "50", "30", "--button", "right")
	c.Is(taken, "mousedown,40,30,2,true mouseup,50,30,2,true")
	c.Run("pointer-down", "50", "30", "--click-count", "2")
	c.Run("pointer-up", "50", "30", "--click-count", "2")
	c.Has(c.Run("eval", taken), "dblclick,50,30")
	c.Run("pointer-drag", "--from-x", "10", "--from-y", "20", "--to-x", "300", "--to-y", "200")
	c.Is(taken, "mousedown,10,20,0,true mouseup,300,200,0,true")
	c.Fail("invalid_value", "pointer-down", "-5", "20")
	c.Is(taken, "")
}

func TestLooksAndActionsByTheirFlags(t *testing.T) {
	c, _ := harness.Open(t, `<title>Form</title><p>Some prose</p><form onsubmit="event.preventDefault(); sent = [...new FormData(this)].map(([, v]) => v.name ?? v).join()">
		<input name=a aria-label=Name value=old><input name=b type=checkbox><select name=c><option>Free<option value=t>Team</select>
		<input name=d type=file multiple><button onmouseover="window.over = true">Send</button></form><p style="margin-top:3000px"><a href=#>End</a>`)
	keys := []string{"snapshotId", "url", "title=Form", "truncated=false", "refCount=6", "timingMs"}
	c.Has(call(c, "snapshot", "--mode", "outline").has(keys...).text("content"), "Some prose")
	c.Lacks(call(c, "snapshot", "--mode", "actionables").has(keys...).text("content"), "Some prose")
	c.Has(call(c, "review", "--max-chars", "5000").has(keys...).has("sessionId", "targetId=t1", "mode=managed").text("content"), `button "Send"`)

	write(t, c.Dir, "a.txt", "a")
	write(t, c.Dir, "b.txt", "b")
	call(c, "upload", "--ref", "css=[name=d]", "--files", "a.txt,b.txt").has("fileCount=2", "mode=direct_input")
	for _, args := range []string{
		"uncheck --ref css=[name=b]", "check --ref css=[name=b]", "select --ref css=select --values t", "hover --ref text=Send",
		"type --ref css=[name=a] --text Ada --clear", "press --key Numpad7 --ref css=[name=a]", "type --ref css=[name=a] --text ! --submit",
		"scroll-into-view --ref text=End",
	} {
		call(c, strings.Fields(args)...).has("timingMs")
	}
	c.Is("[sent, over, scrollY > 2000].join(' ')", "Ada7!,on,t,a.txt,b.txt true true")
	c.Run("scroll", "--dy", "-9000")
	c.Is("scrollY", "0")
}
