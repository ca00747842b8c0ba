package pages_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFillTakesOrRefuses(t *testing.T) {
	for name, c := range map[string]struct{ html, text, value, reason string }{
		"number":         {html: `<input id="f" type="number" value="7">`, text: "-1.5", value: "-1.5"},
		"not a number":   {html: `<input id="f" type="number" value="7">`, text: "many", value: "7", reason: "invalid_value]"},
		"email":          {html: `<input id="f" type="email" value="a@b">`, text: "ada@example.com", value: "ada@example.com"},
		"textarea":       {html: `<textarea id="f">old</textarea>`, text: "one\n\ttwo", value: "one\n\ttwo"},
		"time":           {html: `<input id="f" type="time">`, text: "09:05", value: "09:05"},
		"month":          {html: `<input id="f" type="month">`, text: "2031-04", value: "2031-04"},
		"week":           {html: `<input id="f" type="week">`, text: "2031-W15", value: "2031-W15"},
		"date and time":  {html: `<input id="f" type="datetime-local">`, text: "2031-04-09 14:30", value: "2031-04-09T14:30"},
		"cleared date":   {html: `<input id="f" type="date" value="2031-04-09">`, text: "", value: ""},
		"ambiguous date": {html: `<input id="f" type="date">`, text: "04/09/2031", reason: "invalid_value]"},
		"no such date":   {html: `<input id="f" type="date">`, text: "2031-02-30", reason: "invalid_value]"},
		"read-only date": {html: `<input id="f" type="date" readonly>`, text: "2031-04-09", reason: "read_only]"},
		"shifted date":   {html: `<input id="f" type="date" onchange="value = '2031-04-08'">`, text: "2031-04-09", value: "2031-04-08", reason: "no_effect"},
		"swapped date":   {html: `<input id="f" oninput="value = '09/04/2031'">`, text: "04/09/2031", value: "09/04/2031", reason: "no_effect"},
		"off the steps":  {html: `<input id="f" type="range" step="10" value="20">`, text: "35", value: "20", reason: "invalid_value]"},
		"too long":       {html: `<input id="f" maxlength="3" value="x">`, text: "abcd", value: "x", reason: "invalid_value]"},
		"reverted later": {html: `<input id="f" oninput="setTimeout(() => value = 'no', 100)">`, text: "yes", value: "no", reason: "no_effect"},
		"formatted":      {html: `<input id="f" oninput="value = value.replace(/(\d{4})(?=\d)/g, '$1 ')">`, text: "42424242", value: "4242 4242"},
		"made cents":     {html: `<input id="f" oninput="value = (value / 100).toFixed(2)">`, text: "1234", value: "12.34", reason: "no_effect"},
		"stripped":       {html: `<input id="f" oninput="value = value.replace(/[.@]/g, '')">`, text: "a.b@c", value: "abc", reason: "no_effect"},
		"keys only":      {html: `<input id="f" onbeforeinput="return false" onkeydown="if (/^\d$/.test(event.key)) value += event.key">`, text: "123", value: "123"},
		"floating label": {html: `<div style="position:relative"><input id="f"><span style="position:absolute;inset:0">Name</span></div>`, text: "x", value: "x"},
		"thief":          {html: `<input id="f" onfocus="setTimeout(() => g.focus())"><input id="g" oninput="say('leaked')">`, text: "x", reason: "no_effect"},
		"clamped":        {html: `<input id="f" onchange="value = Math.min(10, value)">`, text: "50", value: "10", reason: "no_effect"},
		"password case":  {html: `<input id="f" type="password" oninput="value = value.toLowerCase()">`, text: "SeCret", value: "secret", reason: "no_effect"},
		"until focus":    {html: `<input id="f" readonly onfocus="this.removeAttribute('readonly')">`, text: "x", value: "x"},
		"drawn boxes":    {html: `<div style="position:relative"><input id="f" style="opacity:0;position:absolute;height:30px"><div style="height:30px">_ _</div></div>`, text: "12", value: "12"},
		"select":         {html: `<select id="f"><option>A<option value="b">Big</select>`, text: "big", value: "b"},
		"missing option": {html: `<select id="f"><option>A<option disabled>B</select>`, text: "B", value: "A", reason: "disabled]"},
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t, c.html)
			switch {
			case name == "thief": // whichever wins the race, the text goes nowhere else and the answer is true
				if p.Try("fill", "css=#f", c.text).Exit == 0 {
					c.value = c.text
				}
			case c.reason == "":
				p.Run("fill", "css=#f", c.text)
			default:
				p.Fail(c.reason, "fill", "css=#f", c.text)
			}
			p.Is("f.value + said", c.value)
		})
	}
}

func TestAMaskMayNotRegroupADateOrATime(t *testing.T) {
	p := open(t, `<input id="f" oninput="let digits = [...value.replace(/\D/g, '')]; value = [...mask].map(c => !digits.length ? '' : c === '9' ? digits.shift() : c).join('')">`)
	for _, c := range []struct {
		mask, text string
		taken      bool
	}{
		{"99/99/9999", "04/09/2031", true}, {"99/99/9999", "04092031", true}, {"99/99/9999", "04-09-2031", true},
		{"99/99/9999", "1/1/2031", false}, {"99/99/9999", "2031-04-09", false}, {"99.99.9999", "1.1.2031", false}, {"99-99-9999", "2031 04 09", false},
		{"99:99", "1:30", false}, {"999.999.999.999", "10.0.0.1", false},
		{"(999) 999-9999", "555-123-4567", true}, {"999 999 9999", "06 12 34 56 78", true}, {"9999 9999", "424-24242", true},
	} {
		p.Run("eval", "mask = '"+c.mask+"'")
		for _, command := range [][]string{{"fill", "css=#f", c.text}, {"type", "css=#f", c.text, "--clear"}} {
			if result := p.Try(command...); (result.Exit == 0) != c.taken {
				t.Errorf("%v in the mask %s: %+v", command, c.mask, result)
			}
		}
	}
}

func TestAMaskThatKeepsItsOwnNumberGetsKeys(t *testing.T) {
	p := open(t, `<input id="f" onchange="say(value)" onblur="value = amount"><script>var amount = '';
		f.addEventListener('keypress', event => amount += event.key);
		f.addEventListener('keydown', event => event.key === 'Backspace' && (amount = ''))</script>`)
	for _, text := range []string{"100", "9.5"} {
		p.Run("fill", "css=#f", text)
		p.Run("press", "Tab")
		p.Is("f.value", text)
	}
	p.said("100|9.5")
}

func TestAnAmountIsReadAsThePageWritesIt(t *testing.T) {
	p := open(t, `<input id="f" onchange="value = shown">`)
	for _, c := range []struct {
		lang, text, shown string
		taken             bool
	}{
		{"en", "1234.5", "$1,234.50", true}, {"en", "1234", "1,234", true}, {"de", "1234", "1.234", true}, {"", "1234", "1.234,00", true},
		{"", "12,5", "12,50 €", true}, {"no such", "1234", "1,234", true}, {"", "12", "12 kg", true}, {"", "-5", "-5.00", true}, {"", "100000", "1,00,000", true},
		{"", "AB1234", "AB-1234", true}, {"", "30", "30 days", true}, {"", "10.0.0.1", "10001", false}, {"", "1.2.3", "123", false},
		{"", "555.123.4567", "5551234567", true}, {"", "0,125", "0.125", true},
		{"", "1234", "12,34 €", false}, {"en", "1234", "1.234", false}, {"de", "1234", "1,234", false}, {"", "12,50", "1,250", false},
		{"", "1,5", "$15.00", false}, {"", "1/2", "12", false}, {"", "10-20", "1020", false}, {"", "12 kg", "12 lb", false}, {"", "-5", "5.00", false},
	} {
		p.Run("eval", "f.value = ''; document.documentElement.lang = '"+c.lang+"'; shown = '"+c.shown+"'")
		if result := p.Try("fill", "css=#f", c.text); (result.Exit == 0) != c.taken {
			t.Errorf("%+v: %+v", c, result)
		}
	}
}

func TestABoxThatIsDrawnAnewUncheckedIsNotChecked(t *testing.T) {
	p := open(t, `<div id="d"><label><input type="checkbox" onchange="d.innerHTML += 'Not allowed'">Notify</label></div>
		<ul><li>Milk <input type="checkbox" aria-label="Done" onchange="parentNode.remove()"><li>Tea <input type="checkbox" aria-label="Done"></ul>`)
	p.Fail("no_effect", "check", p.ref(`checkbox "Notify"`))
	p.Run("check", p.ref(`checkbox "Done"`))
}

func TestKeysDoNotFollowTheFocusIntoAnotherField(t *testing.T) {
	p := open(t, `<input id="secret" type="password" maxlength="2" oninput="value.length === 2 && other.focus()"><input id="plain" oninput="value.length === 2 && other.focus()"><input id="other">
		<input id="card" maxlength="4" oninput="value.length === 4 && expiry.focus()"><input id="expiry">
		<input id="opener2" oninput="document.body.appendChild(Object.assign(document.createElement('input'), {id: 'popup', value})).focus()">`)
	p.Lacks(p.Fail("no_effect, partly done", "type", "css=#secret", "Hunter2"), "nter2")
	p.Fail("no_effect, partly done", "type", "css=#plain", "abcd")
	p.Is("other.value", "")
	p.Run("type", "css=#plain", "xy", "--clear")
	p.Run("type", "css=#card", "42421231")
	p.Run("type", "css=#opener2", "query")
	p.Is("expiry.value + popup.value", "1231query")
	p.Run("eval", "popup.blur(); expiry.value = other.value = ''; other.oninput = () => expiry.focus()")
	p.Has(p.Run("keyboard-type", "lost"), "no field had the focus")
	p.Run("type", "css=#other", "12")
	p.Is("other.value + '-' + expiry.value", "1-2")
}

func TestAnEmptyTextClearsAListOfSeveral(t *testing.T) {
	p := open(t, `<select id="s" multiple><option selected>Mon<optgroup label="Closed" disabled><option>Sun</optgroup></select>`)
	p.Lacks(p.look, "Sun")
	p.Run("fill", "css=#s", "")
	p.Is("s.selectedOptions.length", "0")
}

func TestFillManyFieldsSaysHowFarItGot(t *testing.T) {
	p := open(t, `<label>A <input id="a"></label><label>B <input type="checkbox" id="b"></label><label>C <select id="c"><option>1<option>2</select></label><label>D <input disabled></label>`)
	reply := p.Run("fill", p.ref(`textbox "A"`), "one", p.ref(`checkbox "B"`), "true", p.ref(`combobox "C"`), "2")
	p.Has(reply, `value="one"`, `"B" checked`, `value="2"`)
	p.Has(p.Fail("disabled, partly done", "fill", p.ref(`textbox "A"`), "two", p.ref(`textbox "D"`), "x"), "done: filled "+p.ref(`textbox "A"`), `value="two"`)
}

func TestFillCommitsOnceAndChecksEveryFieldAtTheEnd(t *testing.T) {
	p := open(t, `<input id="a" onchange="say(value)"><input id="b"><input id="c" onblur="value = ''">`)
	p.Run("fill", "css=#a", "3")
	p.said("3")
	p.Run("fill", "css=#b", "x")
	p.Is("said.join()", "3")
	p.Has(p.Fail("no_effect, partly done", "fill", "css=#c", "lost", "css=#b", "y"), `not "lost"`)
}

func TestSelectIsNotFooledByText(t *testing.T) {
	p := open(t, `<div><span>Express</span> is fastest. <div id="a" role="combobox" onclick="l.hidden = false">Standard</div></div>
		<div id="b" role="combobox" onclick="m.hidden = false">Pro Plus</div><input id="c" role="combobox" oninput="n.hidden = false">
		<ul role="listbox" id="l" hidden onclick="a.textContent = event.target.textContent; hidden = true"><li role="option">Express</ul>
		<ul role="listbox" id="m" hidden onclick="hidden = true"><li role="option">Pro</ul><ul role="listbox" id="n" hidden><li role="option">Oslo</ul>`)
	p.Has(p.Run("select", "css=#a", "Express"), `value="Express"`)
	p.Run("eval", `document.head.append(Object.assign(document.createElement('style'), {textContent: '#l li::after { content: " Press to select" }'})); a.textContent = 'Standard'`)
	p.again()
	p.Has(p.Run("select", "css=#a", "Express"), `value="Express"`)
	p.Fail("no_effect", "select", "css=#b", "Pro")
	p.Fail("no_effect", "select", "css=#c", "Oslo")
}

func TestTyping(t *testing.T) {
	p := open(t, `<form onsubmit="say('sent ' + q.value); return false"><input id="q" type="email" value="ab" aria-label="Q"></form>
		<div contenteditable aria-label="Note" id="n"><p>One</p><p>Two</p></div><input aria-label="Digits" onkeydown="return /\d|Back/.test(event.key)">
		<input aria-label="Short" maxlength="4">
		<div id="otp" oninput="event.target.nextElementSibling?.focus()"><input maxlength="1" aria-label="First"><input maxlength="1"><input maxlength="1"></div>`)
	p.Run("type", p.ref(`textbox "Q"`), "@c", "--submit")
	p.Run("type", p.ref(`textbox "Q"`), "Z@y", "--clear", "--submit")
	p.said("sent ab@c|sent Z@y")
	p.Run("type", p.ref(`textbox "Note"`), "!")
	p.Is("n.innerHTML", "<p>One</p><p>Two!</p>")
	p.Fail("no_effect", "type", p.ref(`textbox "Digits"`), "abc")
	p.Fail("no_effect", "type", p.ref(`textbox "Digits"`), "1a2")
	p.Fail("no_effect", "type", p.ref(`textbox "Digits"`), "12.50", "--clear")
	p.Fail("no_effect", "type", p.ref(`textbox "Short"`), "abcdef,")
	p.Run("type", p.ref(`textbox "First"`), "123")
	p.Is("[...otp.children].map(box => box.value).join()", "1,2,3")
}

func TestARIAWidgets(t *testing.T) {
	p := open(t, `<div role="combobox" id="c" tabindex="0" aria-label="Size" aria-expanded="false" onclick="l.hidden = !l.hidden">Small</div>
		<div role="combobox" tabindex="0" aria-label="Stuck" onclick="m.hidden = false">Red</div>
		<div role="slider" tabindex="0" aria-label="Heat" aria-valuemin="0" aria-valuemax="50" aria-valuenow="10" style="height:20px"
			onkeydown="ariaValueNow = Math.min(50, +ariaValueNow + ({ArrowRight: 5, ArrowLeft: -5}[event.key] ?? 0))"></div>
		<div role="switch" tabindex="0" aria-checked="false" onclick="ariaChecked = ariaChecked !== 'true'">Dark</div>
		<ul role="listbox" aria-label="Tags" aria-multiselectable="true" onclick="event.target.ariaSelected = event.target.ariaSelected !== 'true'"><li role="option">x<li role="option" aria-selected="true">y</ul>
		<select multiple aria-label="Days" id="d"><option selected>Mon<option>Tue<option>Wed</select>
		<ul role="listbox" id="l" hidden onclick="c.textContent = event.target.textContent; hidden = true"><li role="option">Small<li role="option">Large</ul>
		<ul role="listbox" id="m" hidden onclick="hidden = true"><li role="option">Red<li role="option">Blue</ul>`)
	p.Has(p.Run("select", p.ref(`combobox "Size"`), "Large"), `value="Large"`)
	p.Has(p.Run("select", p.ref(`combobox "Size"`), "Large"), "no change")
	p.Fail("no_effect", "select", p.ref(`combobox "Stuck"`), "Blue")
	p.Has(p.Run("fill", p.ref(`slider "Heat"`), "35"), `value="35"`)
	p.Fail("no_effect", "fill", p.ref(`slider "Heat"`), "22")
	p.Fail("invalid_value]", "fill", p.ref(`slider "Heat"`), "70")
	p.Has(p.Run("check", p.ref(`switch "Dark"`)), "checked")
	p.Has(p.Run("check", p.ref(`switch "Dark"`)), "no change")
	p.Run("select", p.ref(`listbox "Tags"`), "x", "y")
	p.Is("document.querySelectorAll('[aria-selected=true]').length", "2")
	p.Run("select", p.ref(`listbox "Days"`), "Tue", "Wed")
	p.Is("[...d.selectedOptions].map(o => o.text).join()", "Tue,Wed")
	p.Has(p.Fail("no_match", "select", p.ref(`combobox "Size"`), "Huge"), `"Small", "Large"`)
}

// A form's fields shadow its properties, so each gets the name of some element's property that is a plain word.
func TestAFormsFieldsMayHaveAnyPlainName(t *testing.T) {
	p := open(t, `<h1>Forms</h1><script>
		const kinds = Object.getOwnPropertyNames(window).filter(name => /^(HTML\w*Element|Element|Node)$/.test(name));
		const names = new Set(kinds.flatMap(kind => Object.getOwnPropertyNames(window[kind].prototype)).filter(name => /^(?!on)[a-z]+$/.test(name)));
		const fields = [...names, 'textContent', 'innerText', 'innerHTML', 'className', 'tagName', 'nodeName'].map(name => '<input type="hidden" name="' + name + '">').join('');
		['', 'hidden', 'style="position:fixed;right:0"', 'style="overflow:auto;height:30px"', 'style="cursor:pointer" tabindex="0"', 'role="dialog"', 'role="status"', 'role="row"'].forEach((given, i) =>
			document.write('<form onsubmit="return false" ' + given + '>' + fields + '<h2>Part</h2><input aria-label="Field ' + i + '" required><button>Send ' + i + '</button></form><button>Z</button>'))</script>`)
	for _, i := range []string{"0", "2", "3", "4", "5", "6", "7"} {
		p.Has(p.Run("click", "role=button:Send "+i), "submit blocked")
		p.Has(p.Run("fill", "role=textbox:Field "+i, "x"), `value="x"`)
	}
	p.Run("eval", "document.querySelectorAll('form').forEach(form => form.setAttribute('class', 'done'))")
	p.Has(p.again()+p.Run("read", "--full-page")+p.Run("find", "Send"), "Send 7")
	p.Has(p.Run("dom-text", "css=form:first-of-type"), "Send 0")
	p.Run("screenshot", "--labels")
	p.Run("scroll", "--dy", "100")
}

func TestKeysReachAWidgetThatItsOwnControlsFill(t *testing.T) {
	p := open(t, `<div role="slider" id="s" tabindex="0" aria-valuenow="0" style="display:flex;width:200px" onkeydown="ariaValueNow++"><button>1</button><button>2</button></div>
		<style>button { all: unset; width: 100px; height: 40px } body { height: 500px }</style>`)
	p.Has(p.Run("fill", "css=#s", "2"), `value="2"`)
	p.Has(p.Run("press", "ArrowRight", "--ref", "css=#s"), `value="3"`)
}

func TestUploads(t *testing.T) {
	p := open(t, `<script>const got = async files => { for (const file of files) say(file.name + ':' + await file.text()) }</script>
		<label>One <input type="file" onchange="got(files)"></label>
		<button onclick="Object.assign(document.createElement('input'), {type: 'file', multiple: true, onchange() { got(this.files) }}).click()">Browse</button>
		<div ondragover="return false" ondrop="got(event.dataTransfer.files); return false" style="padding:30px">Drop here</div><p>Just text</p>
		<input type="file" id="many" multiple><input type="file" id="folder" webkitdirectory><div id="deaf" ondragover="return false" ondrop="event.stopPropagation()">Deaf</div><div id="idle" ondragover="return false">Idle</div>`)
	for name, content := range map[string]string{"a b.txt": "A", "é.txt": "E"} {
		if err := os.WriteFile(filepath.Join(p.Dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	p.Fail("invalid_value]", "upload", p.ref(`button "One"`), "a b.txt", "é.txt")
	p.Fail("file_error", "upload", p.ref(`button "One"`), "missing.txt")
	p.Has(p.Run("upload", p.ref(`button "One"`), "a b.txt"), `value="a b.txt"`)
	p.Has(p.Run("click", p.ref(`button "Browse"`)), "file chooser")
	p.Run("upload", p.ref(`button "Browse"`), "é.txt", "a b.txt")
	p.said("a b.txt:A|é.txt:E|a b.txt:A")
	p.Run("upload", p.ref(`dropzone "Drop here"`), "é.txt")
	p.Fail("wrong_element", "upload", "text=Just text", "é.txt")
	p.said("a b.txt:A|é.txt:E|a b.txt:A|é.txt:E")

	p.Run("upload", "css=#many", "é.txt")
	p.Has(p.Run("upload", "css=#many", "é.txt", "a b.txt"), `value="é.txt, a b.txt"`)
	p.Has(p.Fail("wrong_element]", "upload", "css=#folder", "é.txt"), "takes a whole folder")
	p.Fail("no_effect", "upload", "css=#deaf", "é.txt")
	p.Fail("no_effect", "upload", "css=#idle", "é.txt")
	p.Lacks(p.Run("targets-list"), "file:")
}
