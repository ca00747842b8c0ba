package widgets_test

import "testing"

func TestReactForm(t *testing.T) {
	c, look := open(t, `<div id="root"></div><script src="/app.js"></script>`, `
		import React, {useState} from 'react'; import {createRoot} from 'react-dom/client';
		function App() {
			const [form, setForm] = useState({name: '', card: '', born: '', size: 'S', gift: false, note: '', count: 1});
			const [sent, setSent] = useState(''), [items, setItems] = useState(['Ann', 'Bob', 'Cy']);
			const bind = (key, shape = value => value) => ({value: form[key], onChange: e => setForm({...form, [key]: shape(e.target.value)})});
			return <form onSubmit={e => { e.preventDefault(); setTimeout(() => setSent(Object.values(form).join('/')), 150) }}>
				<label>Name <input required {...bind('name')} /></label>
				<label>Card <input {...bind('card', value => value.replace(/\D/g, '').replace(/(\d{4})(?=\d)/g, '$1 '))} /></label>
				<label>Born <input type="date" {...bind('born')} /></label>
				<label>Size <select {...bind('size')}><option>S</option><option value="L">Large</option></select></label>
				<label><input type="checkbox" checked={form.gift} onChange={e => setForm({...form, gift: e.target.checked})} /> Gift</label>
				<label>Note <textarea {...bind('note')} /></label>
				<label>Count <input type="range" max="9" {...bind('count')} /></label>
				<label>Fixed <input value="same" onChange={() => {}} /></label>
				<button>Order</button><p role="status">{sent}</p>
				{items.map((item, i) => <div key={i} className="row">{item} <i className="icon-trash" style={{padding: 8}} onClick={() => setItems(items.filter(other => other !== item))} /></div>)}
			</form>;
		}
		createRoot(root).render(<App />)`, "Order")
	ref := func(words string) string { return c.Ref(look, words) }
	c.Has(c.Run("click", ref(`button "Order"`)), "submit blocked")
	c.Run("fill", ref(`textbox "Name"`), "Ada", ref(`textbox "Card"`), "42424242", ref(`textbox "Born"`), "1990-12-10",
		ref(`combobox "Size"`), "Large", ref(`checkbox "Gift"`), "yes", ref(`textbox "Note"`), "Hi", ref(`slider "Count"`), "7")
	c.Fail("no_effect", "fill", ref(`textbox "Fixed"`), "other")
	c.Has(c.Run("click", ref(`button "Order"`)), `+ status "Ada/4242 4242/1990-12-10/L/true/Hi/7"`)
	c.Has(c.Run("click", ref(`clickable "trash"`)), "- Ann")
	c.Fail("stale_ref", "click", ref(`clickable "trash"`))
}

func TestJQueryUI(t *testing.T) {
	c, look := open(t, `<link rel="stylesheet" href="/npm/jquery-ui/dist/themes/base/jquery-ui.css">
		<script src="/npm/jquery/dist/jquery.js"></script><script src="/npm/jquery-ui/dist/jquery-ui.js"></script>
		<label>Language <input id="language"></label><label>Day <input id="day" readonly></label>
		<label for="speed">Speed</label><select id="speed"><option>Slow<option>Fast</select>
		<div id="slider" style="margin:20px;width:300px"></div><ul id="order"><li>One<li>Two<li>Three</ul>
		<div id="box" style="width:80px">Box</div><div id="bin" style="height:80px;border:1px solid">Bin</div>
		<button onclick="$('<p>Really?</p>').dialog({modal: true, title: 'Check', buttons: {Yes() { $(this).dialog('close') }}})">Ask</button>
		<script>$('#language').autocomplete({source: ['Java', 'JavaScript', 'Julia']}); $('#day').datepicker({defaultDate: new Date(2031, 3, 1), dateFormat: 'yy-mm-dd'});
			$('#speed').selectmenu(); $('#slider').slider(); $('#order').sortable(); $('#box').draggable(); $('#bin').droppable({tolerance: 'pointer', drop() { this.textContent = 'Dropped' }})</script>`, "", "Slow")
	ref := func(words string) string { return c.Ref(look, words) }
	suggestions := c.Run("type", ref(`textbox "Language"`), "Ja")
	c.Has(c.Run("click", c.Ref(suggestions, `clickable "JavaScript"`)), `"Language" value="JavaScript"`)
	c.Fail("read_only", "fill", ref(`textbox "Day"`), "2031-04-09")
	c.Has(c.Run("click", c.Ref(c.Run("click", ref(`textbox "Day"`)), `link "9"`)), `value="2031-04-09"`)
	c.Run("select", ref("combobox"), "Fast")
	c.Is("speed.value", "Fast")
	c.Run("press", "End", "--ref", ref(`draggable "ui slider handle"`))
	c.Is("$('#slider').slider('value')", "100")
	c.Run("drag", ref(`draggable "One"`), ref(`draggable "Three"`))
	c.Is("order.textContent", "TwoThreeOne")
	c.Has(c.Run("drag", ref(`draggable "Box"`), "text=Bin"), "Dropped")
	dialog := c.Run("click", ref(`button "Ask"`))
	c.Has(c.Fail("covered", "click", ref(`button "Ask"`)), "close it with")
	c.Has(c.Run("click", c.Ref(dialog, `button "Yes"`)), `- dialog "Check"`)
}

func TestJQuerysAnimationsAreWaitedFor(t *testing.T) {
	c, _ := open(t, `<script src="/npm/jquery/dist/jquery.js"></script><button onclick="$('p:visible').first().fadeOut(300)">Delete</button><p>Ann<p>Bob`, "", "Ann")
	c.Has(c.Run("click", "text=Delete"), "- Ann")
	c.Has(c.Run("click", "text=Delete"), "- Bob")
}

func TestShoelace(t *testing.T) {
	c, look := open(t, `<link rel="stylesheet" href="/npm/@shoelace-style/shoelace/cdn/themes/light.css">
		<script type="module" src="/npm/@shoelace-style/shoelace/cdn/shoelace.js"></script>
		<form id="f"><sl-input name="name" label="Name"></sl-input>
		<sl-select name="fruit" label="Fruit"><sl-option value="a">Apple</sl-option><sl-option value="p">Pear</sl-option></sl-select>
		<sl-select name="tags" label="Tags" multiple><sl-option value="x">Red</sl-option><sl-option value="y">Blue</sl-option></sl-select>
		<sl-checkbox name="agree">Agree</sl-checkbox><sl-switch name="dark">Dark</sl-switch><sl-range name="level" label="Level"></sl-range>
		<sl-radio-group name="way" label="Way"><sl-radio value="1">Post</sl-radio><sl-radio value="2">Courier</sl-radio></sl-radio-group></form>
		<sl-rating label="Stars" id="stars"></sl-rating>
		<sl-button onclick="d.show()">Open</sl-button><sl-dialog id="d" label="Terms">Small print</sl-dialog>`, "", "Fruit")
	ref := func(words string) string { return c.Ref(look, words) }
	c.Run("fill", ref(`textbox "Name"`), "Ada", ref(`slider "Level"`), "40", ref(`slider "Stars"`), "3")
	c.Has(c.Run("select", ref(`combobox "Fruit"`), "Pear"), `value="Pear"`)
	c.Run("check", ref(`checkbox "Agree"`))
	c.Run("check", "css=sl-switch")
	c.Run("check", ref(`radio "Courier"`))
	c.Run("select", ref(`combobox "Tags"`), "Red", "Blue")
	c.Run("press", "Escape")
	c.Is("[...new FormData(f)].map(pair => pair.join('=')).sort().join(' ') + ' ' + stars.value", "agree=on dark=on fruit=p level=40 name=Ada tags=x tags=y way=2 3")
	c.Has(c.Run("click", "css=sl-button"), "Small print")
	c.Lacks(c.Run("snapshot"), "Courier")
}

func TestQuill(t *testing.T) {
	c, look := open(t, `<link rel="stylesheet" href="/npm/quill/dist/quill.snow.css"><script src="/npm/quill/dist/quill.js"></script>
		<div id="e"><p>Old draft</p><p>Second</p></div><script>var quill = new Quill('#e', {theme: 'snow'})</script>`, "", "Old draft")
	editor := c.Ref(look, "textbox")
	c.Run("fill", editor, "See you at noon")
	c.Run("type", editor, ", Ada")
	c.Run("select-text", editor, "at noon")
	c.Run("click", c.Ref(look, `button "italic"`))
	c.Is("quill.root.innerHTML", "<p>See you <em>at noon</em>, Ada</p>")
}

func TestCodeMirror(t *testing.T) {
	c, look := open(t, `<body><script src="/app.js"></script>`, `import {basicSetup, EditorView} from 'codemirror';
		window.view = new EditorView({doc: 'let old = 1;\nold++;', extensions: [basicSetup], parent: document.body})`, "let old")
	editor := c.Ref(look, "textbox")
	c.Run("fill", editor, "f(a) {\n  return [1];\n}")
	c.Run("type", editor, " // done")
	c.Is("view.state.doc.toString()", "f(a) {\n  return [1];\n} // done")
}

func TestCodeMirrorWithAHiddenField(t *testing.T) {
	c, look := open(t, `<link rel="stylesheet" href="/npm/codemirror5/lib/codemirror.css"><script src="/npm/codemirror5/lib/codemirror.js"></script>
		<body><script>var editor = CodeMirror(document.body, {value: 'let old = 1;\nold++;'})</script>`, "", "let old")
	field := c.Ref(look, "textbox")
	c.Run("type", field, " // more")
	c.Is("editor.getValue()", "let old = 1;\nold++; // more")
	c.Run("fill", field, "first\nsecond")
	c.Is("editor.getValue()", "first\nsecond")
}

func TestAGGrid(t *testing.T) {
	c, look := open(t, `<script src="/npm/ag-grid-community/dist/ag-grid-community.min.js"></script><div id="g" style="height:600px"></div>
		<script>var grid = agGrid.createGrid(g, {columnDefs: [{field: 'invoice'}, {field: 'amount', editable: true}], rowHeight: 24,
			rowData: Array.from({length: 10000}, (_, n) => ({invoice: 'Invoice ' + n, amount: n * 3}))})</script>`, "", "Invoice 3")
	c.Has(look, `gridcell "Invoice 3" | [`, "of 10001")
	c.Has(c.Run("scroll", "--until", "Invoice 400"), `gridcell "Invoice 400"`)
	c.Run("click", "text=1200", "--double")
	c.Run("type", "role=spinbutton", "5", "--clear", "--submit")
	c.Is("grid.getRowNode('400').data.amount", "5")
	c.Run("click", c.Ref(look, `clickable "Amount"`))
	c.Is("grid.getColumnState()[1].sort", "asc")
}

func TestSwaggerUI(t *testing.T) {
	c, look := open(t, `<link rel="stylesheet" href="/npm/swagger-ui-dist/swagger-ui.css"><script src="/npm/swagger-ui-dist/swagger-ui-bundle.js"></script><div id="ui"></div>
		<script>SwaggerUIBundle({dom_id: '#ui', validatorUrl: null, spec: {openapi: '3.0.0', info: {title: 'Pets', version: '1'}, paths: {'/pets/{id}': {get: {summary: 'Find a pet',
			parameters: [{name: 'id', in: 'path', required: true, schema: {type: 'integer'}}], responses: {200: {description: 'The pet'}}}}}}})</script>`, "", "Find a pet")
	c.Run("click", c.Ref(look, `button "GET /pets`))
	c.Run("click", "role=button:Try it out")
	c.Run("fill", "role=textbox:id", "7")
	c.Has(c.Run("click", "role=button:Execute"), "Rex the seventh")
}
