package person_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/tests/internal/harness"
)

const popupURL = harness.ExtensionURL + "pages/popup.html"

func TestOwnBrowser(t *testing.T) {
	t.Parallel()
	c, display := harness.OwnHome(t), harness.Display(t)
	p := harness.NewPerson(c)
	p.Flags, p.Env = []string{"--ozone-platform=x11"}, append(p.Env, "DISPLAY="+display)
	c.Run("native", "install", "--user-data-dir", p.Profile)
	p.Start()
	c.AwaitBrowsers(1)
	site, model := shop(t), newProvider(t)
	at := func(host string) string { return strings.Replace(site.URL, "127.0.0.1", host, 1) + "/shop.html" }
	page := p.Open(at("shop.test"), true)

	// From the popup, with no agent at work, notes are stored.
	annotateFromPopup := func(text string) {
		popup := p.Open(popupURL, false)
		popup.Await(`!document.querySelector('#person').hidden`)
		popup.Click("#annotate")
		popup.AwaitClosed()
		picker := page.Layer("#sheet")
		note(page, picker, "#apply", text)
		picker.Point("#submit")
	}
	annotateFromPopup("for whoever comes")
	page.Layer("#receipt").Shows("Stored. No agent is working in this browser.")
	c.Has(c.Run("open", site.URL+"/shop.html?agent"), "! the person has left you notes")
	var stored ops.AnnotateOut
	c.Data(&stored, "annotate", "--stored")
	c.Has(ops.Compact(stored), "for whoever comes", `"deliveryState":"stored_only"`, `"reason":"no_active_scope"`, `"source":"popup_all"`, `"ref":"css=#apply"`)

	// With one, they are delivered to it.
	annotateFromPopup("for you")
	harness.Eventually(t, "the agent hears of the notes", func() bool { return strings.Contains(c.Run("snapshot"), `"for you" on button "Apply"`) })
	c.Has(c.Run("annotate", "--stored"), "> for you")

	// The agent asks, in its own tab.
	wait := begin(c, "annotate", "--transport", "relay")
	theirs := p.Find("?agent")
	picker := theirs.Layer("#sheet")
	watcher := p.Open(popupURL, false)
	watcher.Await(`chrome.tabs.query({active: true}).then(([tab]) => tab.url.includes('?agent'))`)
	watcher.Close()
	// The pointer last moved over the body, as it does before a tap.
	picker.Middle("#sheet")
	x, y := theirs.Middle("#apply")
	theirs.Do("Input.dispatchMouseEvent", map[string]any{"type": "mouseMoved", "x": 5, "y": y}, nil)
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		theirs.Do("Input.dispatchMouseEvent", map[string]any{"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}, nil)
	}
	writeNote(picker, "this one")
	picker.Point("#submit")
	c.Has(c.Run("click", c.Ref(wait().Stdout, `button "Apply"`)), "applied")
	c.Run("overlay", "show")
	c.Has(c.Run("click", "css=#corner"), "Corner pressed")
	theirs.Layer("#message").Shows("click css=#corner")
	c.Run("disconnect")

	if *screens != "" {
		keep(t, p.Open(popupURL, true), "popup")
	}
	page.Do("Page.bringToFront", nil, nil)
	popup := p.Open(popupURL, false)
	popup.Await(`chrome.storage.session.get('tabs').then(({tabs}) => tabs.length === 0)`)
	c.Has(popup.Eval(`document.querySelector('#chat').title`), "Alt+Shift+K")
	popup.Click("#chat")
	p.Find("pages/side.html").Close()
	pressOnKeyboard(t, display, keyAlt, keyShift, keyK)
	side := p.Find("pages/side.html")
	side.Shows("To chat, choose a provider")
	setUp(t, c, side, model)

	model.will(
		reply{tool: "fill", args: `{"ref": "role=textbox:Coupon", "text": "SPRING"}`},
		reply{tool: "click", args: `{"ref": "role=button:Apply"}`},
		reply{text: summary},
	)
	side.Point("#message")
	side.Type("/c")
	side.Shows("Try a coupon")
	side.Press("Tab")
	side.Type("SPRING")
	side.Press("Enter")
	side.Shows("take over your open tab on shop.test")
	side.Middle("[value=session]")
	keep(t, side, "side-question")
	if len(model.heard()) > 0 {
		t.Error("the model was asked before the person had allowed the site")
	}
	side.Point("[value=session]")
	side.Shows("I have not checked out.")
	page.Shows("Coupon SPRING applied")
	c.Has(model.last().body, `Enter this coupon:\n\nSPRING`)
	c.Has(model.last().header.Get("Authorization"), "key-of-ada")
	side.Point(".step + .step summary")
	side.Await(`document.querySelector('details[open] img').naturalWidth > 300`)
	side.Shows(`Coupon SPRING applied`)
	keep(t, side, "side-chat")

	model.will(reply{tool: "open", args: ops.Compact(object{"url": at("other.test")})}, reply{text: "You said no."})
	say(side, "Compare it elsewhere")
	side.Shows("use other.test in your browser")
	side.Point("[value=deny]")
	side.Shows("You said no.")
	c.Has(model.last().body, "the user denied the use of other.test")
	c.Has(page.Eval("location.host"), "shop.test")

	// The tab is the person's again once the panel has closed.
	side.Close()
	p.Open(popupURL, false).Await(`chrome.storage.session.get().then(({tabs, sessions}) => tabs.length + sessions.length === 0)`)
	if !page.IsOpen() {
		t.Error("the person's tab was closed")
	}
}

// The codes of some keys on Xvfb.
const keyAlt, keyShift, keyK = 64, 50, 45

// pressOnKeyboard presses a chord at the display, since the browser's shortcuts do not hear a debugger's keys.
func pressOnKeyboard(t *testing.T, display string, keys ...byte) {
	xgb.Logger.SetOutput(io.Discard)
	x, err := xgb.NewConnDisplay(display)
	if err != nil {
		t.Fatal(err)
	}
	defer x.Close()
	err = xtest.Init(x)
	for _, kind := range []byte{xproto.KeyPress, xproto.KeyRelease} {
		for _, key := range keys {
			err = errors.Join(err, xtest.FakeInputChecked(x, kind, key, 0, 0, 0, 0, 0).Check())
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

func setUp(t *testing.T, c *harness.CLI, side *harness.Window, model *provider) {
	write := func(selector, text string) {
		side.Point(selector)
		side.Eval(`document.activeElement.select()`)
		side.Do("Input.insertText", map[string]string{"text": text}, nil)
	}
	open := func() {
		side.Eval(`document.querySelector('#steps').value = ''`)
		harness.Eventually(t, "the panel, which slides in, takes a click", func() bool {
			side.Point("#show-settings")
			return side.Eval(`!!document.querySelector('.showing-settings')`) == "true"
		})
		side.Await(`document.querySelector('#steps').value`)
	}
	saved := func() string {
		side.Point("#save")
		side.Await(`document.querySelector('.showing-chat')`)
		content, _ := os.ReadFile(filepath.Join(c.Home, "chat.jsonc"))
		return string(content)
	}
	open()
	side.Focus("#provider")
	side.Type("O")
	write("#address", "http://models.test/v1")
	write("#model", "scripted")
	write("#key", "key-of-ada")
	side.Point("#add")
	write("[name=command]", "/coupon")
	write("[name=description]", "Try a coupon")
	write("[name=prompt]", "Enter this coupon:")
	side.Point("#save")
	side.Shows("would cross the network unencrypted")
	write("#address", model.url+"/wrong")
	c.Has(saved(), "key-of-ada", `"provider": "openai"`)
	if info, err := os.Stat(filepath.Join(c.Home, "chat.jsonc")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the key is not in a file of the user's alone: %v", err)
	}
	open()
	keep(t, side, "side-settings")
	c.Lacks(side.Eval(`document.body.innerHTML + document.querySelector('#key').value`), "key-of-ada")
	write("#address", model.url)
	c.Lacks(saved(), "key-of-ada") // it was entered for another address
	open()
	write("#key", "key-of-ada")
	saved()
	open()
	c.Has(saved(), "key-of-ada")
}
