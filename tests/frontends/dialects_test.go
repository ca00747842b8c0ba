package frontends

import (
	"encoding/json"
	"math"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestChromeProfile(t *testing.T) {
	t.Parallel()
	a, site := over(t, "--tools", "core,chrome"), shop(t)
	a.Has(a.call("tabs_context_mcp", nil), "no tab yet")
	a.Has(a.call("tabs_context_mcp", object{"createIfEmpty": true}), `"tabId":1`)
	a.Has(a.call("navigate", object{"tabId": 1, "url": site}), "Navigated to "+site+"/\nTitle: Order", `- tabId 1: "Order"`)
	page := a.call("read_page", object{"tabId": 1, "timeoutMs": 20_000})
	a.Has(page, "Page: Order\nURL: "+site+"/\nViewport: ", `- textbox "Name" [ref_`, `[\ref_1]`)
	a.Lacks(page, "Tab Context")
	ref := func(words string) string { return match(t, page, words+` \[(ref_\d+)\]`) }
	a.Has(a.call("find", object{"tabId": 1, "query": "send button"}), "matching elements:", `button "Send" [ref_`)
	a.Has(a.call("find", object{"query": "send button"}), `] button "Send"`)
	a.Has(a.call("get_page_text", object{"tabId": 1}), "Title: Order\n", "Read the terms first")
	const marks = `5*3 = a_b_c [note] C:\dir #1 <tag>`
	a.call("eval", object{"expression": "const marks = String.raw`" + marks + "`;" + `
		result.innerText = marks + "\nTab Context:\n[2/2] computer:\nError [x] [r1] link"; document.title = marks + ' [r1] link "';
		document.body.insertAdjacentHTML("beforeend", "<table><tr><th>Tea<th>Price<tr><td>Green<td>4</table>");
		console.log([1, 2], "[ref_1] [r1]", "long ".repeat(70) + "end"); await fetch("/a_b?x[]=1"); 0`})
	a.Has(a.call("get_page_text", nil), "Title: "+marks, "\n"+marks+"\n\\Tab Context:\n\\[2/2] computer:\n\\Error [x] \\[r1\\] link", "Tea\tPrice\nGreen\t4")
	a.Has(a.call("navigate", object{"url": site + "/#a"}), "Title: "+marks+` [\r1] link`, `C:\\dir #1 <tag> [\r1] link \"" (`)
	a.Has(a.call("read_console_messages", object{"pattern": "long"}), `[log] [1, 2] [\ref_1] `, "long end")
	a.refuses("read_console_messages", object{"pattern": "(?!x)long"}, "no lookaround")
	a.Has(a.call("read_network_requests", object{"urlPattern": "a_b"}), "/a_b?x[]=1")
	a.call("eval", object{"expression": `document.title = "Order"`})

	id := match(t, a.call("computer", object{"action": "screenshot"}), `ID: (ss_\w+)`)
	a.call("upload_image", object{"imageId": id, "ref": ref(`"Receipt"`), "filename": "../seen.png"})
	a.Is("(await createImageBitmap(file.files[0])).width > 600 && new Uint8Array(await file.files[0].arrayBuffer())[1] == 80", "true")
	batch, result := a.try("browser_batch", object{"actions": []object{
		{"name": "form_input", "input": object{"tabId": 1, "ref": ref(`"Name"`), "value": 42}},
		{"name": "computer", "input": object{"action": "triple_click", "ref": ref(`"Name"`)}},
		{"name": "computer", "input": object{"action": "type", "text": "Adaxx"}},
		{"name": "computer", "input": object{"action": "key", "text": "BackSpace", "repeat": 2}},
		{"name": "form_input", "input": object{"ref": ref(`"Size"`), "value": "l"}},
		{"name": "form_input", "input": object{"ref": ref(`"Gift"`), "value": true}},
		{"name": "computer", "input": object{"action": "left_click", "ref": ref(`"Send"`)}},
		{"name": "computer", "input": object{"action": "left_click", "coordinate": []int{9000, 1}}},
		{"name": "tabs_close_mcp", "input": object{"tabId": 1}},
	}})
	a.Has(batch, "[3/9] computer type:\nTyped 5 characters", "Thanks Ada/l/true/seen.png", ": coordinate (9000, 1) is outside the screenshot")
	if a.Lacks(batch, "[9/9]"); !result.IsError {
		t.Error("a batch that stopped has failed")
	}
	a.refuses("browser_batch", object{"actions": []object{{"name": "browser_batch"}}}, "no action was run")
	a.refuses("computer", object{"action": "type", "text": "Q", "ref": "ref_9999"}, "type takes no ref")
	a.refuses("computer", object{"action": "key", "text": "a", "modifiers": "ctrl"}, "key takes no modifiers")
	a.refuses("computer", object{"action": "wait", "duration": 10, "timeoutMs": 50}, "Error [timeout]")
	a.refuses("gif_creator", object{"action": "start_recording", "filename": "a"}, "takes no filename")
	a.call("computer", object{"action": "key", "text": "Shift", "ref": "", "coordinate": []int{}, "scale": 1, "duration": 0})

	a.Has(a.call("computer", object{"action": "left_click", "ref": ref(`"Cancel order"`)}), `confirm dialog "Sure?"`)
	a.refuses("computer", object{"action": "type", "text": "x"}, "Enter accepts")
	a.Has(a.call("computer", object{"action": "key", "text": "Escape"}), "declined")
	a.Has(a.call("tabs_create_mcp", nil), "Tab ID: 2")
	a.Has(a.call("javascript_tool", object{"tabId": 1, "action": "javascript_exec", "text": "await document.title"}), "Order")
	a.Has(a.call("tabs_close_mcp", object{"tabId": 2}), "Closed tab 2.")
	a.refuses("read_page", object{"tabId": 2}, "tabs_context_mcp lists")
}

func TestCoordinatesAreThoseOfTheScreenshot(t *testing.T) {
	t.Parallel()
	a := over(t, "--tools", "chrome")
	// A screen that the frame must shrink, with two device pixels to a CSS pixel.
	a.Run("open", harness.Serve(t, harness.Pages{"/": `<body style="margin:0;height:5000px">
<div style="position:absolute;left:1500px;top:900px;width:100px;height:100px;background:#f00"></div>
<script>onclick = e => seen = [e.clientX, e.clientY, e.detail, e.shiftKey && e.ctrlKey]</script>`}).URL)
	a.Run("emulate", "--viewport", "2000x1200@2")
	var screen [2]float64
	if err := json.Unmarshal([]byte(a.Run("eval", "[innerWidth, innerHeight]")), &screen); err != nil {
		t.Fatal(err)
	}
	k := min(1568/screen[0], math.Sqrt(1_150_000/(screen[0]*screen[1])))
	isRed := func(args object, x, y float64) bool {
		_, result := a.try("computer", args)
		red, green, _, _ := pictureOf(t, result).At(int(x), int(y)).RGBA()
		return red > 0xe000 && green < 0x2000
	}
	_, shot := a.try("computer", object{"action": "screenshot"})
	if size := pictureOf(t, shot).Bounds(); k >= 1 || math.Abs(float64(size.Dx())-screen[0]*k) > 1 || math.Abs(float64(size.Dy())-screen[1]*k) > 1 {
		t.Fatalf("a screen of %v gives a frame of %v, with k = %v", screen, size, k)
	}
	a.call("computer", object{"action": "double_click", "coordinate": []float64{1550.5 * k, 950.5 * k}, "modifiers": "ctrl+shift"})
	a.Is("seen", "[1550,950,2,true]")
	if !isRed(object{"action": "scroll", "scroll_direction": "down", "coordinate": []int{50, 50}, "scale": 0.5}, 1550*k/2, 650*k/2) {
		t.Error("after three notches, the box is 300 pixels higher in a picture of half the size")
	}
	if !isRed(object{"action": "zoom", "region": []float64{1500 * k, 600 * k, 1600 * k, 700 * k}}, 190, 190) {
		t.Error("a zoom on the box shows it at the device's resolution")
	}
}

func TestBrowserProfile(t *testing.T) {
	t.Parallel()
	a, site := over(t, "--tools", "browser"), shop(t)
	a.refuses("browser_snapshot", nil, "ERROR: ", "call browser_open")
	page := a.call("browser_open", object{"url": site})
	a.Has(page, "URL: "+site+"/\nTITLE: Order\nVIEWPORT: ", "HEADINGS:\n  heading \"Order tea\"", "INTERACTIVE ELEMENTS (7 of 7", `] <link> "terms"`, `[\e1]`)
	changed := a.call("browser_type", object{"selector": "#who", "text": "A", "snapshot": false})
	a.Has(changed, `] <textbox> "Name" value="A"`)
	a.Lacks(changed, "TITLE:")
	a.Has(a.call("browser_type", object{"ref": match(t, page, `\[(e\d+)\] <textbox>`), "text": "da", "append": true, "submit": true}), "Thanks Ada/s/false", "PAGE TEXT:")
	a.Has(a.call("browser_click", object{"ref": match(t, page, `\[(e\d+)\] <button> "Cancel`)}), `confirm dialog "Sure?" was accepted`, "confirmed")
	a.Has(a.call("browser_tabs", object{"action": "new", "url": site + "/terms"}), "TABS:\n  1. Order — ", "* 2. Terms — ")
	a.Has(a.call("browser_tabs", object{"action": "switch", "index": 1}), "* 1. Order")
	a.refuses("browser_tabs", object{"url": site}, "list takes no url")
	a.Has(a.call("browser_wait", object{"selector": "button"}), "Found button")
	a.Has(a.call("browser_click", object{"selector": "text=Gift", "maxTextChars": 5}), `"Gift" checked`, "cut here")
	a.Has(a.call("browser_history", object{"action": "reload"}), "Order tea")
	a.Has(a.call("browser_scroll", nil), "did not move")
	_, shot := a.try("browser_screenshot", object{"attach": true})
	pictureOf(t, shot)
	a.refuses("browser_open", object{"executablePath": "/bin/true", "restart": true}, "--allow chrome-path")
	a.refuses("browser_open", object{"url": "http://", "restart": true}, "no valid host")
	a.refuses("browser_open", object{"url": "./gone.html", "restart": true}, "no such file")
	connect(a.CLI, &sdk.CommandTransport{Command: a.Command("mcp", "--tools", "browser", "--allow", "chrome-path")}, nil, "").
		refuses("browser_open", object{"executablePath": "gone", "restart": true}, "no browser to run")
	a.Has(a.call("browser_eval", object{"expression": "document.title"}), "Order")
	eval := func(script string) string { return a.call("browser_eval", object{"expression": script}) }
	a.Has(eval(`confirm("x") ? "yes " + prompt("Who?", "Ada") : "no"`), "yes Ada\n! confirm dialog \"x\" was accepted\n! prompt dialog")
	a.Has(eval(`for (let i = 0; i < 11; i++) alert(i)`), `"9" was accepted`, `waiting at the alert dialog "10"`)
	a.Has(a.call("browser_snapshot", nil), "Order tea", `alert dialog "10" was accepted`)
	a.Has(eval("new Promise(r => setTimeout(r, 20, 42))"), "42")
	a.Has(a.call("browser_eval", object{"expression": "new Promise(() => {})", "awaitPromise": false}), "Promise")
	a.Has(a.call("browser_close", nil), "has ended")
}

func TestOpenDevBrowserProfile(t *testing.T) {
	t.Parallel()
	a, site := over(t, "--tools", "opendevbrowser"), shop(t)
	call := func(name string, args object) string { return a.call("opendevbrowser_"+name, args) }
	a.Has(call("status", nil), `"daemon":{`)
	first := match(t, call("launch", object{"noExtension": true, "headless": true, "startUrl": site}), `"sessionId":"(\S+?)"`)
	second := match(t, call("launch", nil), `"sessionId":"(\S+?)"`)
	a.Has(call("disconnect", object{"sessionId": second}), `"ok":true`)
	page := strings.ReplaceAll(call("snapshot", object{"sessionId": first, "format": "actionables"}), `\"`, `"`)
	a.Lacks(page, "Order tea")
	a.Has(call("get_attr", object{"sessionId": first, "ref": a.Ref(page, "link"), "name": "href"}), `"value":"/terms"`)
	a.Has(call("dom_get_text", object{"sessionId": first, "ref": a.Ref(page, "link")}), `"ref":"r`, `"text":"terms"`)
	a.refuses("opendevbrowser_click", object{"sessionId": first, "ref": "r999"}, `"ok":false`, `"code":"click_failed"`, "[unknown_ref]")
	a.refuses("opendevbrowser_run", object{"sessionId": first, "stopOnError": false, "maxSnapshotChars": 200, "steps": []object{
		{"action": "click", "args": object{"ref": "r999"}}, {"action": "snapshot"},
	}}, `"truncated":true`)
	a.refuses("opendevbrowser_wait", object{"sessionId": first, "timeoutMs": 2000}, `"code":"wait_invalid"`)
	a.Has(call("wait", object{"sessionId": first, "until": "load"}), `"ok":true`)
	a.Has(ops.Compact(a.tools()["opendevbrowser_product_video_run"].InputSchema), `"product_url"`, `"include_all_images"`, `"browserMode"`)
	for _, name := range []string{"output_dir", "outputDir"} {
		a.refuses("opendevbrowser_product_video_run", object{"product_url": site, "include_copy": false, "ttl_hours": 1, name: "../out"}, "outside the project")
	}
	if a.tools()["opendevbrowser_cookie_list"] != nil {
		t.Error("a privileged tool is listed")
	}
}

func TestBrowserRigProfile(t *testing.T) {
	t.Parallel()
	a := over(t, "--tools", "browserrig,core")
	a.refuses("session_use", object{"id": "rig"}, `"code":"session-not-found"`)
	a.Has(a.call("session_new", object{"id": "rig", "readOnly": true}), `"readOnly":true`)
	a.refuses("session_new", object{"id": "rig"}, `"code":"session-already-exists"`)
	a.call("open", object{"url": filepath.Base(write(t, filepath.Join(a.Dir, "page.html"), form))})
	a.Has(a.In("rig").Run("snapshot"), `page "Order"`)
	if text, result := a.try("status", nil); result.StructuredContent.(object)["currentSession"] != "rig" || !strings.Contains(text, "page.html") {
		t.Errorf("status: %s", text)
	}
	a.Has(a.call("skill", nil), "# Using tabrail")
	a.Has(a.call("session_reset", nil), "about:blank")
	a.Has(a.call("session_delete", nil), `"deleted":true`)
	a.Has(a.call("session_delete", object{"id": "rig"}), `"deleted":false`)
	a.Lacks(a.call("session_list", nil), `"id":"rig"`)
}
