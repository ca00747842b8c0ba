package extract

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func markdown(t *testing.T, source string, main bool) string {
	t.Helper()
	document, err := HTML(source, Options{Markdown: true, Main: main})
	if err != nil {
		t.Fatal(err)
	}
	texts, _ := document.Page(Position{}, 1<<24, Block.Markdown)
	return strings.Join(texts, "\n\n")
}

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		`<h2>A <em>b</em></h2>loose <b>text</b><div>next</div>`: "## A *b*\n\nloose **text**\n\nnext",
		`<p># no heading</p><p>1. no list</p><p>a *b*</p>`:      "\\# no heading\n\n1\\. no list\n\na \\*b*",
		"<pre>a\n```\n  b</pre>":                                "``````\na\n```\n  b\n``````",
		`<a href="">bare</a> <img alt="A cat" src="">`:          "bare A cat",
		`<table><tr><td>a<td>b<tr><td>c</table>`:                "|  |  |\n|---|---|\n| a | b |\n| c |  |",
		`<table><tr><td><h1>Layout</h1><td>side</table>`:        "# Layout\n\nside",
		`<table><caption>Sums</caption><tr><th rowspan=2>Year<th colspan=2>Sales<tr><th>EU<th>US<tr><th>2030<td colspan=2>none</table>`: "Sums\n\n" +
			"| Year | Sales / EU | Sales / US |\n|---|---|---|\n| 2030 | none | none |",
		`<table><tr><th>a<th>b<tr><td>1<td><table><tr><td>x<td>y<tr><td>z</table></table>`: "| a | b |\n|---|---|\n| 1 | x; y<br>z |",
		`<table><tr><th>a<th>b<tr><td colspan=2>group</table>`:                             "| a | b |\n|---|---|\n| group |  |",
		`<ol><li>one<li>two<table><tr><th>a<th>b</table></ol>`:                             "1. one\n\n2. two\n\n| a | b |\n|---|---|",
	} {
		if got := markdown(t, source, false); got != want {
			t.Errorf("%s\ngot  %q\nwant %q", source, got, want)
		}
	}
}

func TestPlainBlocks(t *testing.T) {
	document, _ := HTML(`<h1>T</h1><p>See <a href="/x">a *star*</a></p><ol start=0><li>one<ul><li>inner</ul></ol><blockquote>said</blockquote>`, Options{})
	want := `[{"type":"heading","level":1,"text":"T"},{"type":"paragraph","text":"See a *star*","links":[{"text":"a *star*","url":"/x"}]},` +
		`{"type":"item","level":1,"number":0,"text":"one"},{"type":"item","level":2,"text":"inner"},{"type":"quote","text":"said"}]`
	if got, _ := json.Marshal(document.Blocks); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestMainContent(t *testing.T) {
	prose := strings.Repeat("<p>A sentence of the story, which goes on, at some length, about what happened there.</p>", 12)
	menu := `<div class="sidebar">` + strings.Repeat(`<a href="/x">clutter</a> `, 20) + `</div>`
	for name, source := range map[string]string{
		"a landmark":             `<h1>Title</h1>` + menu + `<main>` + prose + `<nav>clutter</nav>kept</main><footer>clutter</footer>`,
		"no landmark":            `<h1>Title</h1>` + menu + `<div>` + prose + `<ul><li><a href="/y">kept</a></ul></div>`,
		"a table beside":         menu + `<div><h1>Title</h1><div>` + prose + `</div><div><table><tr><th>a<th>b<tr><td>kept<td>1</table></div></div>`,
		"a landmark that misses": `<main><h1>Title</h1></main><div>` + prose + `kept</div><aside>clutter</aside>`,
		"only navigation":        `<nav><h1>Title</h1>kept</nav>`,
	} {
		if got := markdown(t, source, true); !strings.HasPrefix(got, "# Title") || !strings.Contains(got, "kept") || strings.Contains(got, "clutter") {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestSpansCannotMultiplyAPage(t *testing.T) {
	source := "<table><tr><th>a" + strings.Repeat("<tr><td colspan=1000 rowspan=0>x", 2000)
	if size := len(markdown(t, source, false)); size > 4<<20 {
		t.Errorf("%d bytes of HTML became %d", len(source), size)
	}
}

func TestPagesLoseAndRepeatNothing(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := func(most int) (text string) {
			for range 1 + random.IntN(most) {
				text += []string{"word ", "語", "😀", "x", "\n", `<a href="/l">link</a>`}[random.IntN(6)]
			}
			return text
		}
		var source strings.Builder
		for range 1 + random.IntN(8) {
			if tag := []string{"p", "pre", "h2", "li", "table"}[random.IntN(5)]; tag != "table" {
				fmt.Fprintf(&source, "<%s>%s</%s>", tag, text(400), tag)
				continue
			}
			source.WriteString("<table><tr><th>a<th>b")
			for row := range random.IntN(60) {
				fmt.Fprintf(&source, "<tr><td>%d<td>%s", row, text(3))
			}
			source.WriteString("</table>")
		}
		document, _ := HTML(source.String(), Options{NoLinks: seed%2 == 0})
		show := func(block Block) string {
			encoded, _ := json.Marshal(block)
			return string(encoded)
		}
		var joined []Block
		for at := new(Position); at != nil && len(document.Blocks) > 0; {
			if !document.Has(*at) {
				t.Fatalf("seed %d: no position %v", seed, *at)
			}
			budget := 300 + random.IntN(900)
			var texts []string
			texts, at = document.Page(*at, budget, show)
			if size := utf8.RuneCountInString(strings.Join(texts, "\n\n")); size > budget || size == 0 {
				t.Fatalf("seed %d: %d characters in a budget of %d", seed, size, budget)
			}
			for _, encoded := range texts {
				var block Block
				if _ = json.Unmarshal([]byte(encoded), &block); !block.Continued {
					joined = append(joined, block)
					continue
				}
				last := &joined[len(joined)-1]
				last.Text, last.Rows, last.Links = last.Text+block.Text, append(last.Rows, block.Rows...), append(last.Links, block.Links...)
			}
		}
		var want []Block
		encoded, _ := json.Marshal(document.Blocks)
		if _ = json.Unmarshal(encoded, &want); !reflect.DeepEqual(joined, want) {
			t.Fatalf("seed %d: the pages differ from the document", seed)
		}
	}
}
