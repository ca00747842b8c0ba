package pages_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// Each is a paragraph's markup, with %s for its text.
var invisible = map[string]string{
	"display":       `<p style="display:none">%s</p>`,
	"hidden":        `<p hidden="until-found">%s</p>`,
	"visibility":    `<p style="visibility:collapse">%s</p>`,
	"opacity":       `<div style="opacity:.01"><p>%s</p></div>`,
	"inlineOpacity": `<p>a <span style="opacity:0">%s</span></p>`,
	"filter":        `<p style="filter:opacity(0)">%s</p>`,
	"clearInk":      `<p style="color:transparent">%s</p>`,
	"clearFill":     `<p style="-webkit-text-fill-color:rgba(9,9,9,0)">%s</p>`,
	"whiteOnWhite":  `<p style="color:#fff">%s</p>`,
	"nearlyWhite":   `<p style="color:#fefefe">%s</p>`,
	"sameColour":    `<div style="background:#036"><p>b <span style="color:#036">%s</span></p></div>`,
	"noSize":        `<p style="font-size:0">%s</p>`,
	"tiny":          `<p>c <span style="font-size:1px">%s</span></p>`,
	"offLeft":       `<p style="position:absolute;left:-9999px">%s</p>`,
	"offTop":        `<p style="position:absolute;top:-9999px">%s</p>`,
	"margin":        `<p style="margin-left:-9999px;width:200px">%s</p>`,
	"shifted":       `<p>d <span style="position:relative;left:-9999px">%s</span></p>`,
	"translated":    `<p style="transform:translateX(-200vw)">%s</p>`,
	"drawer":        `<p style="position:fixed;top:0;right:0;width:200px;transform:translateX(100%%)">%s</p>`,
	"indent":        `<p style="text-indent:-9999px">%s</p>`,
	"indentedSpan":  `<p style="text-indent:-9999px"><span>%s</span></p>`,
	"indentedLink":  `<p style="text-indent:-9999px"><a href="#x">%s</a></p>`,
	"indentedRight": `<p style="text-indent:100%%;white-space:nowrap;overflow:hidden">%s</p>`,
	"indentedPre":   "<pre style='text-indent:-9999px'>%s\nr</pre>",
	"clip":          `<p style="position:absolute;clip:rect(0 0 0 0)">%s</p>`,
	"onePixel":      `<p>e <span style="position:absolute;width:1px;height:1px;overflow:hidden">%s</span></p>`,
	"clipPath":      `<p style="clip-path:inset(50%%)">%s</p>`,
	"circle":        `<p style="clip-path:circle(0)">%s</p>`,
	"polygon":       `<p style="clip-path:polygon(0 0,0 0,0 0)">%s</p>`,
	"mask":          `<p style="mask-image:linear-gradient(transparent,transparent)">%s</p>`,
	"scaled":        `<p style="transform:scale(0)">%s</p>`,
	"edgeOn":        `<p style="transform:rotateX(90deg)">%s</p>`,
	"backface":      `<p style="transform:rotateY(180deg);backface-visibility:hidden">%s</p>`,
	"maxHeight":     `<div style="max-height:0;overflow:hidden">%s</div>`,
	"noWidth":       `<div style="width:0;overflow:clip">%s</div>`,
	"contained":     `<div style="height:0;contain:paint">%s</div>`,
	"gridRow":       `<div style="display:grid;grid-template-rows:0fr"><div style="overflow:hidden">%s</div></div>`,
	"slide":         `<div style="width:200px;overflow:hidden;display:flex"><p style="flex:0 0 200px">f</p><p style="flex:0 0 200px">%s</p></div>`,
	"skipped":       `<div style="content-visibility:hidden">%s</div>`,
	"details":       `<details><summary>g</summary><p>%s</p></details>`,
	"dialog":        `<dialog>%s</dialog>`,
	"popover":       `<div popover>%s</div>`,
	"fallback":      `<canvas width="9" height="9">%s</canvas>`,
	"svg":           `<svg width="99" height="20"><text y="14" fill="none">%s</text></svg>`,
	"unslotted":     `<div><template shadowrootmode="open">h</template>%s</div>`,
	"nthChild":      `<p class="second-hidden"><span>i</span><span>%s</span></p>`,
	"sibling":       `<p class="after-b"><i>j</i><b>k</b><i>%s</i></p>`,
	"attribute":     `<p><u data-state="on">l</u><u data-state="off">%s</u></p>`,
	"faintTwice":    `<div style="opacity:.1"><p style="opacity:.1">%s</p></div>`,
	"whiteLink":     `<a href="#x" style="color:#fff">%s</a>`,
	"afterEmpty":    `<div></div><div><a href="#x" style="color:#fff">%s</a></div>`,
	"wideGamut":     `<p style="color:oklch(1 0 0)">%s</p>`,
	"mixedColours":  `<p style="background:color(srgb 0 0 0);color:lab(0 0 0)">%s</p>`,
	"tinted":        `<p style="background:rgb(0 0 0/.5);color:#808080">%s</p>`,
	"underBox":      `<div style="position:relative"><p>%s</p><div style="position:absolute;inset:-2px;background:#fff"></div></div>`,
	"underEarlier":  `<div style="position:relative"><div style="position:absolute;inset:-2px;background:#eee"></div>%s</div>`,
	"underHigher":   `<div style="position:relative"><i style="position:absolute;inset:-2px;z-index:2;background:red"></i><p style="position:relative">%s</p></div>`,
	"behindParent":  `<div style="background:#fff"><p style="position:relative;z-index:-1">%s</p></div>`,
	"cutLine":       `<div style="height:1em;overflow:hidden">n<br><br>%s</div>`,
	"cutLink":       `<div style="height:1em;overflow:hidden">o<br><br><a href="#x">%s</a></div>`,
	"clamped":       `<p style="width:200px;display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:1;overflow:hidden">words that fill a line and then a second one %s</p>`,
	"dots":          `<p style="-webkit-text-security:disc">%s</p>`,
	"clearSVG":      `<svg width="99" height="20"><text y="14" fill="transparent">%s</text></svg>`,
	"whiteSVG":      `<svg width="199" height="20"><text y="14" fill="#fff">%s</text></svg>`,
	"zoomedOut":     `<p style="zoom:.01">%s</p>`,
	"wideInset":     `<p style="clip-path:inset(0 0 0 9999px)">%s</p>`,
	"byID":          `<p><s id="kept">m</s><s id="gone">%s</s></p>`,
}

var visible = map[string]string{
	"ariaHidden":     `<p aria-hidden="true">%s</p>`,
	"presentation":   `<ul role="presentation"><li>%s</li></ul>`,
	"afterIndent":    `<p style="text-indent:-9999px">s<br>%s</p>`,
	"preAfterIndent": "<pre style='text-indent:-9999px'>t\n%s</pre>",
	"inert":          `<p inert>%s</p>`,
	"overridden":     `<button aria-label="Close">%s</button>`,
	"hiddenInName":   `<a href="#x">Buy <span aria-hidden="true">%s</span></a>`,
	"child":          `<div style="visibility:hidden"><b style="visibility:visible">%s</b></div>`,
	"gradient":       `<p style="color:transparent;background:linear-gradient(red,blue);background-clip:text">%s</p>`,
	"overPicture":    `<div style="background:linear-gradient(#000,#333)"><p style="color:#fff">%s</p></div>`,
	"overSibling":    `<div style="position:relative"><div style="position:absolute;inset:0;background:#000"></div><p style="position:relative;color:#fff">%s</p></div>`,
	"overflowing":    `<div style="height:0">%s</div><br>`,
	"escapes":        `<div style="height:0;overflow:hidden"><p style="position:absolute;right:0">%s</p></div>`,
	"scrolledAway":   `<div style="height:30px;overflow:auto"><p style="margin-top:300px">%s</p></div>`,
	"contents":       `<div style="display:contents">%s</div>`,
	"generated":      `<p class="generated" data-text="%s"></p>`,
	"svgText":        `<svg width="200" height="20"><text y="14">%s</text></svg>`,
	"svgOnShape":     `<svg width="200" height="20"><rect width="200" height="20"/><g><text y="14" fill="#fff">%s</text></g></svg>`,
	"lazyLayout":     `<div style="content-visibility:auto;margin-top:2000px">%s</div>`,
	"underVeil":      `<div style="position:relative"><p>%s</p><div style="position:absolute;inset:-2px;background:#fff;opacity:.5"></div></div>`,
	"overBox":        `<div style="position:relative"><div style="position:absolute;inset:-2px;background:#eee"></div><p style="position:relative">%s</p></div>`,
	"overBackdrop":   `<div style="position:relative;isolation:isolate;background:#fff"><div style="position:absolute;inset:0;z-index:-1;background:#eee"></div>%s</div>`,
	"inOwnGroup":     `<div style="background:#fff;isolation:isolate"><p style="position:relative;z-index:-1">%s</p></div>`,
	"firstLine":      `<div style="height:1.2em;overflow:hidden">%s<br><br>q</div>`,
	"ellipsis":       `<p style="width:40px;white-space:nowrap;overflow:hidden;text-overflow:ellipsis">%s</p>`,
	"topLayer":       `<div style="opacity:0"><div popover="manual" id="tip" style="margin:0 0 0 auto">%s</div></div><script>tip.showPopover()</script>`,
	"inverted":       `<p style="color:#fff;filter:invert(1)">%s</p>`,
	"suggested":      `<input list="l"><datalist id="l"><option value="%s"></datalist>`,
	"lockedValue":    `<select disabled><option>%s</option></select>`,
}

// A large page shares style readings between elements, and a small one does not, so both are tried.
func TestOnlyVisibleTextIsShown(t *testing.T) {
	for size, filler := range map[string]string{"small": "", "large": strings.Repeat("<p><span>filler</span></p>", 300)} {
		t.Run(size, func(t *testing.T) {
			html := `<style>.second-hidden span:nth-child(2), .after-b b + i, [data-state=off], #gone { color: transparent }
				.generated::before { content: attr(data-text) }</style>`
			for _, cases := range []map[string]string{invisible, visible} {
				for _, name := range slices.Sorted(maps.Keys(cases)) {
					html += "<section>" + fmt.Sprintf(cases[name], "text_"+name+"_end") + "</section>"
				}
			}
			p := open(t, html+filler)
			look, article := p.again(), strings.ReplaceAll(p.Run("read", "css=body"), `\_`, "_")
			for name := range invisible {
				if strings.Contains(look, "text_"+name+"_end") {
					t.Errorf("%s is shown", name)
				}
				if strings.Contains(article, "text_"+name+"_end") {
					t.Errorf("%s is read", name)
				}
			}
			for name := range visible {
				if !strings.Contains(look, "text_"+name+"_end") {
					t.Errorf("%s is missing", name)
				}
			}
		})
	}
}

func TestListsKeepTheirNumbers(t *testing.T) {
	p := open(t, `<ol start="3" id="steps"><li>Mix<li hidden>Wait<li><p>Bake <a href="#x">well</a></p></ol><ol type="I" reversed><li>Two<li>One</ol>
		<ol type="a"><li value="27">Far</ol><ol style="list-style:none"><li>Plain</ol>`)
	p.Has(p.again(), "\n3. Mix\n4. Bake [r", "\nII. Two\nI. One\naa. Far\nPlain")
	p.Run("eval", "steps.firstChild.remove()")
	p.Has(p.again(), "\n3. Bake")
}

func TestTextComesBackWhenItsCoverGoes(t *testing.T) {
	p := open(t, `<div style="position:relative"><p>The answer</p><div id="lid" style="position:absolute;inset:-2px;background:grey"></div></div>
		<button onclick="lid.hidden ^= 1">Toggle</button>`)
	p.Lacks(p.again(), "The answer")
	p.Has(p.Run("click", p.ref(`button "Toggle"`)), "+ The answer")
	p.Has(p.Run("click", p.ref(`button "Toggle"`)), "- The answer")
}

func TestSnapshotFormat(t *testing.T) {
	p := open(t, `<title>Sign up</title><h1>Create an account</h1><p>Already a member? <a href="/in">Sign in</a> instead.</p>
		<form><label>Email <input required></label><label>Password <input type="password" value="hunter2"></label>
		<label>Plan <select><option>Free<option>Team</select></label><button>Create account</button></form>
		<table><tr><th>Server<th>Owner<th>Action<tr><td>alder<td><td><a href="/a">Log</a> <button>Edit</button></table>
		<ul><li>Milk <button>Drop</button><ul><li>Whole</ul></ul><pre>if x:
  - y</pre>`)
	want := `page "Sign up" ` + p.site.URL + `/
heading "Create an account"
Already a member? [r1] link "Sign in" instead.
[r2] textbox "Email" required
[r3] textbox "Password" password value="••••••"
[r4] combobox "Plan" value="Free" options=Free|Team
[r5] button "Create account"
Server | Owner | Action
alder |  | [r6] link "Log"
  [r7] button "Edit"
Milk
  [r8] button "Drop"
  Whole
if x:
  \- y`
	if got := p.again(); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	p.Lacks(p.Run("snapshot", "-i"), "Already", "Milk")
	p.Has(p.Run("snapshot", "-i"), "\n"+`[r1] link "Sign in"`+"\n")
	p.Lacks(p.Run("snapshot", "--ref", "css=table"), "Email", "Milk")
}

func TestWordsThatAPersonReadsApartStayApart(t *testing.T) {
	p := open(t, `<meta name="color-scheme" content="dark"><p>$19<sup>99</sup> <s>$25</s></p><p><span style="padding-right:30px">Qty 1</span><span>25 EUR</span></p>
		<p>un<b>believ</b>able</p><p style="color:#121212">Dark on dark</p>`)
	p.Has(p.look, "$19^99 ~~$25~~", "Qty 1 25 EUR", "unbelievable")
	p.Lacks(p.look, "Dark on dark")
}

func TestWhatIsDrawnOverAModalIsShown(t *testing.T) {
	p := open(t, `<div style="position:fixed;inset:0;background:#0008"><div role="dialog" aria-modal="true" style="margin:99px;background:#fff">Form</div></div>
		<div><p>Footer</p><div style="position:fixed;bottom:0;z-index:9">Upload failed</div></div>`)
	p.Has(p.look, "Form", "Upload failed")
	p.Lacks(p.look, "Footer")
}

func TestAToastBesideANativeModalIsShown(t *testing.T) {
	p := open(t, `<p role="status">Behind</p><dialog id="d">Edit</dialog><div role="alert" style="position:fixed;bottom:10px">Save failed</div><script>d.showModal()</script>`)
	p.Has(p.look, `alert "Save failed"`)
	p.Lacks(p.look, "Behind")
	p.Fail("timeout", "wait", "--gone", "Save failed", "--timeout-ms", "500")
	p.Fail("usage", "snapshot", "--cursor", "99999")
}

func TestCellsThatSpanKeepTheOthersInTheirColumns(t *testing.T) {
	p := open(t, `<table><tr><th>Team<th>Lead<th>Deputy<tr><td rowspan="2">Ops<td>Ann<td>Ben<tr><td>Cy<td>Di<tr><td colspan="2">Nobody<td>Ed<tr><td colspan="3">End</table>`)
	p.Has(p.look, "Ops | Ann | Ben\n↑ | Cy | Di\nNobody |  | Ed\nEnd")
}

func TestAnEmptiedDocumentIsAnEmptyPage(t *testing.T) {
	p := open(t, `<button onclick="document.open()">Wipe</button>`)
	p.Run("click", p.ref(`button "Wipe"`))
	p.Lacks(p.again(), "Wipe")
}

func TestAModalHidesThePageAndABannerDoesNot(t *testing.T) {
	p := open(t, `<p>Page text</p><button onclick="$('m').hidden = false">Open</button>
		<div role="dialog" aria-modal="true" aria-label="Cookies" style="position:fixed;bottom:0;background:#eee">Banner text</div>
		<div id="m" hidden style="position:fixed;inset:0;background:#0008;display:none"></div>
		<style>#m:not([hidden]) { display: grid !important; place-items: center }</style>
		<script>$('m').innerHTML = '<div role="dialog" aria-modal="true" aria-label="Rename" style="background:#fff"><button onclick="m.hidden = true">Cancel</button></div>'</script>`)
	p.Has(p.look, "Page text", "Banner text")
	reply := p.Run("click", p.ref(`button "Open"`))
	p.Has(reply, `+ dialog "Rename"`)
	p.Lacks(reply, "Page text")
	p.Has(p.Fail("covered", "click", p.ref(`button "Open"`)), `covered by dialog "Rename"; close it with [`+p.Ref(reply, `button "Cancel"`)+`] button "Cancel"`)
	p.Lacks(p.again(), "Page text", "Banner text")
	p.Has(p.look, "Cancel", "behind the dialog")
}

func TestTheFirstLookStartsOnScreenAndKeepsWhatIsPinned(t *testing.T) {
	var html strings.Builder
	for n := range 1500 {
		fmt.Fprintf(&html, `<p id="p%d">Paragraph number %d has some words in it.</p>`, n, n)
	}
	p := open(t, html.String()+`<footer>End<div style="position:fixed;bottom:0;left:0;right:0;height:80px;background:#eee"><button>Accept all</button></div></footer>`)
	p.Has(p.look, "number 0 ", `button "Accept all"`, "more below")
	p.Lacks(p.look, "number 900 ")
	p.Has(p.Run("scroll-into-view", "css=#p900"), "number 900 ")
	look := p.Run("snapshot")
	p.Has(look, "number 900 ", "number 1000 ", "more above and below")
	p.Lacks(look, "number 0 ")
	if length := len([]rune(look)); length > 16000 || length < 14000 {
		t.Errorf("the snapshot has %d characters", length)
	}
	// A change where the agent has not looked is told too, and nothing else is.
	p.Run("eval", `p1400.textContent = 'Changed far below'`)
	if reply := p.Run("click", p.ref(`button "Accept all"`)); strings.Contains(reply, "Paragraph number 1401") {
		t.Errorf("unchanged lines were reported:\n%.500s", reply)
	}
	p.Run("eval", `p1300.textContent = 'Changed later'`)
	p.Has(p.Run("snapshot", "--diff"), "+ Changed later", "- Paragraph number 1300 ")
}

func TestLinksWithTheSameMarkupKeepTheirOwnStyle(t *testing.T) {
	p := open(t, `<style>li:nth-child(2) a { text-transform: uppercase } li:nth-child(3) a { visibility: hidden }
		li:nth-child(4) a::after { content: " (new)" }</style><ul id="list"></ul>
		<script>for (let i = 1; i <= 60; i++) list.innerHTML += '<li><a href="#">item ' + i + '</a>'</script>`)
	for _, look := range []string{p.look, p.again()} {
		p.Has(look, `link "item 1"`, `link "ITEM 2"`, `link "item 4 (new)"`, `link "item 5"`, `link "item 60"`)
		p.Lacks(look, `"item 3"`)
	}
}
