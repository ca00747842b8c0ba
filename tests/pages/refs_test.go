package pages_test

import (
	"cmp"
	"strings"
	"testing"
)

// Each list has rows for Ann, Bob and Cy, drawn by draw(names) into the same elements.
func TestARecycledRowNeverTakesAnothersClick(t *testing.T) {
	for name, row := range map[string]string{
		"table":       `<table><tr><td><b></b><td><button>Delete</button></table>`,
		"cards":       `<div class="card"><div><h3><b></b></h3></div><div class="foot"><span>$5</span><button>Delete</button></div></div>`,
		"plain divs":  `<div><b></b> <button>Delete</button></div>`,
		"links":       `<div class="row"><a href="#p"><b></b></a><button>Delete</button></div>`,
		"paragraphs":  `<p><b></b> <button>Delete</button></p>`,
		"grid":        `<div role="row"><div role="gridcell"><b></b></div><div role="gridcell"><button>Delete</button></div></div>`,
		"flat grid":   `<b></b><button>Delete</button>`,
		"field value": `<div class="row"><input aria-label="Name"><b hidden></b><button>Delete</button></div>`,
		"numbers":     `<li>Order <b></b> <button>Delete</button></li>`,
	} {
		t.Run(name, func(t *testing.T) {
			names := map[bool]string{true: "['41', '42', '43', '44', '45']", false: "['Ann', 'Bob', 'Cy', 'Di', 'Ed']"}[name == "numbers"]
			p := open(t, `<main>`+strings.Repeat(row, 3)+`</main><script>const names = `+names+`;
				const draw = (...shown) => document.querySelectorAll('button').forEach((button, i) => {
					const input = document.querySelectorAll('input')[i];
					if (input) input.value = names[shown[i]]; else document.querySelectorAll('b')[i].textContent = names[shown[i]];
					button.onclick = () => say(shown[i]);
				}); draw(0, 1, 2)</script>`)
			buttons := strings.SplitAfter(p.look, `button "Delete"`)
			bob, cy := p.Ref(buttons[1], `button "Delete"`), p.Ref(buttons[2], `button "Delete"`)
			p.Run("eval", "draw(3, 0, 1)")
			p.Has(p.Fail("stale_ref]", "click", cy), "nearest match")
			if name == "flat grid" { // with no element for a row, the text on either side may be Bob's, so both must match
				p.Fail("stale_ref]", "click", bob)
				return
			}
			p.Run("click", bob)
			p.said("1")
		})
	}
}

func TestDeletingARowDoesNotHandItsRefToTheNext(t *testing.T) {
	p := open(t, `<ul id="l"><li><b></b><button>Delete</button><li><b></b><button>Delete</button></ul><script>
		const names = ['Ann Lee', 'Bob Ray', 'Cy Fox', 'Di Poe'];
		const draw = () => [...l.children].forEach((row, i) => { row.firstChild.textContent = names[i]; row.lastChild.onclick = () => { say(names.splice(i, 1)[0]); draw() } }); draw()</script>`)
	ann := p.ref(`button "Delete"`)
	p.Run("click", ann)
	p.Fail("stale_ref", "click", ann)
	p.said("Ann Lee")
}

func TestARefOutlastsHarmlessChanges(t *testing.T) {
	for name, tick := range map[string]string{
		"clock":    `new Date(n * 1000).toISOString().slice(11, 19)`,
		"duration": `'updated ' + n + ' seconds ago'`,
		"counter":  `'tick ' + n`,
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t, `<ul><li>alder <span></span> <button onclick="say('alder')">Stop</button><li>birch <span></span> <button onclick="say('birch')">Stop</button></ul>
				<script>let n = 2; const tick = () => { n++; for (const span of document.querySelectorAll('span')) span.textContent = `+tick+` }; tick(); setInterval(tick, 30)</script>`)
			p.Run("eval", `const from = n; while (n < from + 8) await new Promise(go => setTimeout(go, 20))`)
			p.Run("click", p.ref(`button "Stop"`))
			p.said("alder")
		})
	}
	t.Run("own label, own row and a field's error", func(t *testing.T) {
		p := open(t, `<ul><li>Mug, quantity <b id="q">1</b> <button onclick="q.textContent++">More</button><button onclick="q.textContent--">Less</button>
			<li>Cup, quantity 1 <button>More</button><button>Less</button></ul>
			<button onclick="textContent = textContent === 'Play' ? 'Pause' : 'Play'; e.textContent = textContent + ' is wrong'">Play</button>
			<div><label>Email <input></label><span id="e"></span></div>`)
		for range 2 {
			p.Run("click", p.ref(`button "More"`))
			p.Run("click", p.ref(`button "Play"`))
		}
		p.Has(p.Run("click", p.ref(`button "Less"`)), "~ Mug, quantity 2")
		p.Run("fill", p.ref(`textbox "Email"`), "x")
	})
}

func TestTimesThatTellRowsApartAreNoClock(t *testing.T) {
	p := open(t, `<ul><li><b>10:00</b> <button onclick="say(1)">Book</button><li><b>10:30</b> <button>Book</button></ul>`)
	p.Run("eval", `document.querySelectorAll('b').forEach((b, i) => b.textContent = 14 + i + ':00')`)
	p.Fail("stale_ref", "click", p.ref(`button "Book"`))
}

func TestARowThatMeansSomethingElseIsStale(t *testing.T) {
	p := open(t, `<ul><li><b id="s">Slot 10:30</b> <button>Book</button><li>Other 11:00 <button>Book</button></ul>
		<ul><li><b id="n">Alice</b> <button onclick="n.textContent = 'Bob'">Remove</button></ul>`)
	p.Run("eval", `s.textContent = 'Slot 16:45'`)
	p.Fail("stale_ref", "click", p.ref(`button "Book"`))
	p.Run("click", p.ref(`button "Remove"`))
	p.Fail("stale_ref", "click", p.ref(`button "Remove"`))
}

func TestAControlUnderAnotherHeadingIsStale(t *testing.T) {
	const rebuild = `m.innerHTML = m.innerHTML.replace('Alice', 'Bob')`
	for name, script := range map[string]string{
		"route":         `history.pushState(0, '', '/users/2'); ` + rebuild,
		"same elements": `history.pushState(0, '', '#2'); h.textContent = 'Edit Bob'`,
		"same address":  rebuild,
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t, `<button onclick="`+script+`">Next</button><main id="m"><h1 id="h">Edit Alice</h1><nav><button>Menu</button></nav>
				<p role="heading">Danger</p><button onclick="say(h.textContent)">Delete</button></main>`)
			p.Run("click", p.ref(`button "Next"`))
			p.Has(p.Fail("stale_ref]", "click", p.ref(`button "Delete"`)), `under the heading "Edit Alice"`)
			p.Run("hover", p.ref(`button "Menu"`))
			p.Run("click", p.Ref(p.again(), `button "Delete"`))
			p.said("Edit Bob")
		})
	}
}

func TestARefEndsWithItsRecord(t *testing.T) {
	const button = `<p><button>Delete</button></p>`
	p := open(t, `<header><button>Menu</button></header><ul><li><button>Row</button> one</ul><button id="next">Next</button><main id="m"></main>
		<select id="s" onchange="next.click()"><option>A<option>B</select><input id="q" onkeydown="event.key === 'Enter' && next.click()">`)
	for _, c := range []struct{ html, route, command string }{
		{html: button + `<b>Alice</b>`, route: "/users/2"},
		{html: `<b>Alice</b>` + button, route: "#/users/3"},
		{html: `<b>Alice</b>` + button, route: "?id=4", command: "type css=#q 4 --submit"},
		{html: `<section><h1>Alice</h1></section><section><h2>Danger</h2>` + button + `</section>`},
		{html: `<h5>Alice</h5><p><a href="#">Delete</a></p>`},
		{html: `<h2>Invoice: 1041</h2>` + button},
		{html: `<h2>Order 41</h2>` + button},
		{html: `<h2>Report</h2>` + button},
		{html: `<h2>Alice</h2>` + button, command: "select css=#s B"},
	} {
		p.Run("eval", "m.innerHTML = `"+c.html+"`; next.onclick = () => { if ('"+c.route+"') history.pushState(0, '', '"+c.route+`');
			m.innerHTML = m.innerHTML.replace('Alice', 'Bob').replace('41', '42').replace('Report', 'Report copy') }`)
		old := p.Ref(p.again(), map[bool]string{true: "button", false: "link"}[strings.Contains(c.html, button)]+` "Delete"`)
		p.Run(strings.Fields(cmp.Or(c.command, "click css=#next"))...)
		p.Fail("stale_ref]", "click", old)
		p.Run("hover", p.ref(`button "Menu"`))
		p.Run("hover", p.ref(`button "Row"`))
	}
	// The next record may come only after the reply to the click that asked for it.
	p.Run("eval", "history.pushState(0, '', '/users/5')")
	early := p.Ref(p.again(), `button "Delete"`)
	p.Run("eval", "m.firstChild.textContent = ''")
	p.again()
	p.Run("eval", "m.firstChild.textContent = 'Cy'")
	p.Fail("stale_ref]", "click", early)

	kept := p.Ref(p.again(), `button "Delete"`)
	for _, script := range []string{"history.replaceState(0, '', '/map/@1,2')", "location.hash = 'notes'", "history.pushState(0, '', '?page=2&valid=true')"} {
		p.Run("eval", script)
		p.again()
	}
	p.Run("click", kept)
}

func TestARefOutlastsAHeadingThatNamesTheSameThing(t *testing.T) {
	p := open(t, `<section><h2 id="cart">Cart (2)</h2><button onclick="cart.textContent = 'Cart (3)'">Add</button><button>Pay</button></section>
		<section><h2 id="found">All</h2><input aria-label="Search" oninput="found.textContent = 'Results for ' + value; history.replaceState(0, '', '?q=' + value)"><button>Sort</button></section>
		<section><h2 id="slide">Fast</h2><button onclick="slide.textContent = 'Cheap'">Skip</button><button>Join</button></section>
		<section><h2 id="left">1 item left</h2><button onclick="left.textContent = '2 items left'">More</button><button>Export</button></section>
		<section><h2 id="sum">Showing 1 result, total $10.00</h2><button onclick="sum.textContent = 'Showing 20 results, total $1,200.00'">Double</button><button>Order</button></section>
		<section><h2>Profile</h2><button onclick="this.insertAdjacentHTML('beforebegin', '<h2>There is a problem</h2>')">Save</button><button>Cancel</button></section>
		<section><h2 id="step">Address</h2><button onclick="step.textContent = step.textContent === 'Address' ? 'Payment' : 'Done'">Continue</button></section>`)
	p.Run("eval", "slide.textContent = 'Safe'")
	for _, name := range []string{"Add", "More", "Double", "Skip", "Save", "Continue", "Continue"} {
		p.Lacks(p.Run("click", p.ref(`button "`+name+`"`)), "replaces")
	}
	p.Run("fill", p.ref(`textbox "Search"`), "mug")
	for _, name := range []string{"Pay", "Export", "Order", "Sort", "Join", "Cancel"} {
		p.Run("hover", p.ref(`button "`+name+`"`))
	}
}

func TestTwinsThatAreRedrawnGoStale(t *testing.T) {
	p := open(t, `<div id="d"><button>Add</button><button>Add</button></div>`)
	p.Run("eval", "d.innerHTML += ''")
	p.Has(p.Fail("stale_ref", "click", p.ref(`button "Add"`)), "identical")
}

func TestARefOfAnotherDocumentNamesTheNearestMatch(t *testing.T) {
	p := open(t, `<button>Save draft</button>`)
	fresh := p.Ref(p.Run("reload"), `button "Save draft"`)
	p.Has(p.Fail("stale_ref", "click", p.ref(`button "Save draft"`)), "nearest match is ["+fresh+"]")
}
