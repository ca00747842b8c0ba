package reading_test

import (
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestSelectTextInAnEditor(t *testing.T) {
	t.Parallel()
	c, look := harness.Open(t, `<button onclick="document.execCommand('underline')">Underline</button>
		<div id=e contenteditable aria-label=Body><p>The quick <b>brown
		fox</b> jumps over the lazy dog.</p><p>See the end<span hidden> jumps</span></p></div>`)
	editor := c.Ref(look, `textbox "Body"`)
	c.Has(c.Run("select-text", editor, "quick brown"), `selected "quick brown"`)
	c.Run("press", "ControlOrMeta+i")
	c.Is(`[...e.querySelectorAll('i')].map((i) => i.textContent).join('')`, "quick brown")
	c.Run("select-text", editor, "jumps")
	c.Run("click", "role=button:Underline")
	c.Is(`e.querySelector('u').textContent`, "jumps")

	c.Has(c.Fail("ambiguous_target", "select-text", editor, "the"), "2 times", "--nth")
	c.Fail("no_match", "select-text", editor, "slow")
	c.Fail("no_match", "select-text", editor, "the", "--nth", "3")
	c.Fail("usage", "select-text", editor, " ")
	c.Is("getSelection().toString()", "jumps")
	c.Run("select-text", editor, "the", "--nth", "2")
	c.Run("press", "X")
	c.Is("e.lastChild.innerText", "See X end")
	c.Run("select-text", editor, "dog. See")
}

func TestSelectTextInFieldsAndPlainText(t *testing.T) {
	t.Parallel()
	c, _ := harness.OpenSite(t, harness.Pages{
		"/": `<input id=a value="😀 one (two) three"><textarea id=b>first
second line</textarea><input id=m type=email value="ada@example.com"><input id=s type=password value=hunter2>
			<p id=p style="text-transform:uppercase">plain <em>words</em> here</p><p id=n style="user-select:none">not this</p>
			<x-box><template shadowrootmode=open><div contenteditable aria-label=Inner>in a shadow</div></template></x-box>
			<input id=f value="taken back" onselect="this.setSelectionRange(0, 0)">
			<div style="overflow:hidden"><div style="height:0;overflow:hidden"><textarea autocapitalize=off spellcheck=false></textarea></div><pre id=code>let x</pre></div>
			<iframe src="{{OTHER}}/frame"></iframe>`,
		"/frame": `<input aria-label=Framed value="left right">`,
	})
	for _, one := range [][3]string{
		{"css=#a", "(two)", "😀 one X three"}, {"css=#b", "first second", "X line"}, {"css=#m", "example", "ada@X.com"},
		{"role=textbox:Inner", "a shadow", "in X"}, {"role=textbox:Framed", "right", "left X"},
	} {
		c.Run("select-text", one[0], one[1])
		c.Run("press", "X")
		if got := c.Run("dom-value", one[0]); got != one[2] && got != "in\u00a0X" {
			t.Errorf("%s holds %q, want %q", one[0], got, one[2])
		}
	}
	c.Run("select-text", "css=#p", "plain words")
	c.Is("getSelection().toString()", "PLAIN WORDS")
	c.Fail("no_effect", "select-text", "css=#n", "this")
	c.Fail("no_effect", "select-text", "css=#f", "back")
	c.Fail("wrong_element", "select-text", "css=#code", "let")
	c.Fail("wrong_element", "select-text", "css=#s", "hunter")
}

// A field's select event comes with the next frame, which one try may or may not meet.
func TestASelectionThatThePageTakesBackIsNeverReported(t *testing.T) {
	t.Parallel()
	c, _ := harness.Open(t, `<input id=f value="taken back" onselect="this.setSelectionRange(0, 0)">`)
	for range 12 {
		c.Fail("no_effect", "select-text", "css=#f", "back")
	}
}
