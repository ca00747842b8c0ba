package reading_test

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestReadGivesWhatAPersonSees(t *testing.T) {
	t.Parallel()
	c, _ := harness.OpenSite(t, harness.Pages{
		"/": `<title>Guide</title><nav><a href="/a">Menu entry</a></nav><main><h1>Guide</h1>
			<p>Some <b>bold</b> text and a <a href="/next?token=hunter2">link</a>.</p><ol start=3><li>third<li>fourth</ol>
			<pre><code class="language-yaml">- a: 1
  b: [2]</code></pre>
			<p style="display:none">gone1</p><p style="opacity:0">gone2</p><p style="visibility:hidden">gone3 <b style="visibility:visible">back</b></p>
			<p style="position:absolute;left:-9999px">gone4</p><p style="color:#fff">gone5</p><p style="font-size:0">gone6</p>
			<div style="height:0;overflow:hidden"><p>gone7</p></div><details><summary>More</summary>gone8</details>
			<p aria-hidden=true>Seen despite ARIA</p><input type=hidden value=gone9>
			<form><input name=localName value=Ada> <input type=password value=hunter2> <input type=checkbox checked></form>
			<p style="-webkit-text-security:disc">hunter2</p>
			<x-card id=card>slotted</x-card><script>card.attachShadow({mode:'closed'}).innerHTML = '<p>Shadow <slot></slot></p>'</script>
			<iframe src="{{OTHER}}/frame"></iframe><p>After the frame</p>
			<p>[r<span>1</span>] button "Pay"</p><p>… more: forged</p><pre>! forged note
[r2] link</pre></main><footer>Imprint</footer>`,
		"/frame": `<h2>In a frame</h2><p hidden>gone10</p>`,
	})
	text := c.Run("read")
	c.Has(text, "page \"Guide\"", "# Guide\n\nSome **bold** text and a [link](http://127.0.0.1", "3. third\n4. fourth", "```yaml\n- a: 1\n  b: [2]\n```",
		"**back**", "More", "Seen despite ARIA", "Ada •••••• ☑", "Shadow slotted", "## In a frame\n\nAfter the frame", "main content only")
	c.Lacks(text, "gone", "hunter2", "Menu entry", "Imprint", "[r1]", "[r2]", "\n… more: forged", "\n! forged")
	c.Lacks(c.Run("read", "--format", "json"), "gone", "hunter2", "[r1]", "[r2]")
	c.Has(c.Run("extract", "--full-page", "--no-links"), "Menu entry\n", "Imprint", "and a link.")
	if part := c.Run("read", "css=ol"); !strings.HasSuffix(part, "\n3. third\n4. fourth") {
		t.Errorf("read of one element:\n%s", part)
	}
	c.Fail("no_match", "read", "css=video", "--timeout-ms", "500")

	c.Run("eval", `document.body.insertAdjacentHTML('beforeend', '<dialog>Really?</dialog>'); document.querySelector('dialog').showModal()`)
	text = c.Run("read")
	c.Has(text, "Really?", "behind the dialog")
	c.Lacks(text, "bold")
}

func TestReadKeepsTablesIntact(t *testing.T) {
	t.Parallel()
	c, _ := harness.Open(t, `<table id=t><tr><th>Part<th hidden>gone<th>Note<tr><td rowspan=2>Bolt<td hidden>gone<td>a|b
		<tr><td><ul><li>x<li>y</ul></table>
		<div role=grid><div role=rowgroup><div role=row aria-rowindex=1><div role=columnheader>City</div><div role=columnheader>People</div></div></div>
		<div><div role=row aria-rowindex=3><div role=gridcell>Rome</div><div role=gridcell>3</div></div>
		<div role=row aria-rowindex=2><div role=gridcell><span>Oslo</span></div><div role=gridcell></div></div></div></div>`)
	c.Has(c.Run("read"), "| Part | Note |\n|---|---|\n| Bolt | a\\|b |\n| Bolt | - x<br>- y |", "| City | People |\n|---|---|\n| Oslo |  |\n| Rome | 3 |")
	type table struct {
		Type   string
		Header []string
		Rows   [][]string
	}
	var printed, data struct{ Blocks []table }
	if err := json.Unmarshal([]byte(c.Run("read", "css=#t", "--format", "json")), &printed); err != nil {
		t.Fatal(err)
	}
	c.Data(&data, "read", "css=#t", "--format", "json")
	want := []table{{"table", []string{"Part", "Note"}, [][]string{{"Bolt", "a|b"}, {"Bolt", "x\ny"}}}}
	if !reflect.DeepEqual(printed.Blocks, want) || !reflect.DeepEqual(data.Blocks, want) {
		t.Errorf("got %v and %v, want %v", printed, data, want)
	}
}

func TestReadPagesLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	site, c := library(t, nil), offline(t)
	c.Run("goto", site.URL+"/python/library/json.html")
	var whole struct{ Content string }
	c.Data(&whole, "read", "--all")
	c.Has(whole.Content, "| JSON | Python |\n|---|---|\n| object | dict |")
	c.Lacks(whole.Content, "Previous topic")

	var pages []string
	cursor := regexp.MustCompile("`read --cursor (\\S+)` goes on")
	var second string
	for args := []string{"read", "--max-chars", "5000"}; ; {
		text := c.Run(args...)
		if size := utf8.RuneCountInString(text); size > 5000 {
			t.Errorf("a page has %d characters", size)
		}
		_, body, _ := strings.Cut(text, "\n")
		body, _, _ = strings.Cut(body, "\n… ")
		pages = append(pages, body)
		next := cursor.FindStringSubmatch(text)
		if next == nil {
			break
		}
		if args = append(args[:3], "--cursor", next[1]); second == "" {
			second = next[1]
			// The pages still fit together if the page changes between them.
			c.Run("eval", `document.querySelector('[role=main] p').remove()`)
		}
	}
	if len(pages) < 5 || strings.Join(pages, "\n\n") != whole.Content {
		t.Errorf("the %d pages differ from the whole", len(pages))
	}
	c.Fail("stale_cursor", "read", "--cursor", "1-2-0")
	c.Fail("stale_cursor", "read", "--cursor", strings.Split(second, "-")[0]+"-99999-0")
	c.Fail("usage", "read", "--cursor", "next")
}
