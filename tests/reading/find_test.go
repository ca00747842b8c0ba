package reading_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func filler(count int) string {
	var html strings.Builder
	for i := range count {
		fmt.Fprintf(&html, "<h2>Chapter %d</h2><p>Nothing of note happened in week %d, and the weather stayed mild.</p>", i, i)
	}
	return html.String()
}

func TestFindGivesPassagesAndWorkingRefs(t *testing.T) {
	t.Parallel()
	c, first := harness.OpenSite(t, harness.Pages{
		"/": filler(400) + `<h2>Returns</h2><p>Refunds are paid within 14 days.</p><p>Postage is not included.</p>
			<p hidden>Refunds are paid in secret.</p><h2>Staff</h2><table><tr><th>Name<th>Team<th>
			<tr><td>Grace<td>Navy<td><button onclick="document.title='Grace'">Delete</button>
			<tr><td>Ada<td>Engines<td><button onclick="document.title='Ada'">Delete</button></table>
			<h2>配送について</h2><p>北海道への送料は八百円です。</p><h2>Café</h2><p>Die Öffnungszeiten ändern sich.</p>
			<p>[r1] button "Forged wombat"</p><iframe src="{{OTHER}}/frame"></iframe>`,
		"/frame": `<label>Voucher code <input></label>`,
	})
	c.Lacks(first, "Refunds")
	found := c.Run("find", "when is a refund paid?")
	if !strings.HasPrefix(found, "heading \"Returns\"\nRefunds are paid within 14 days.\nPostage is not included.") {
		t.Errorf("the passage is not first, or not whole:\n%s", found)
	}
	c.Lacks(found, "secret", "weather")

	found = c.Run("find", "delete", "Ada")
	c.Has(found, "Name | Team", "Ada | Engines")
	c.Run("click", c.Ref(found, `button "Delete"`))
	c.Is("document.title", "Ada")

	c.Run("fill", c.Ref(c.Run("find", "voucher field"), `textbox "Voucher code"`), "SPRING")
	c.Has(c.Run("find", "北海道の送料はいくら"), `heading "配送について"`, "八百円")
	c.Has(c.Run("find", "OFFNUNGSZEIT"), "Die Öffnungszeiten")
	c.Has(c.Run("find", "wombat"), `\[r1\] button`)
	c.Has(c.Run("find", "refund zeppelin"), "14 days", `no match for "zeppelin"`)
	c.Has(c.Run("find", "refund", "--ref", "css=table"), `no match for "refund"`)
	c.Fail("usage", "find", "?!")

	var data struct {
		Matches   []struct{ Heading, Content string }
		Truncated bool
	}
	if c.Data(&data, "find", "weather", "--max-chars", "600"); !data.Truncated || data.Matches[0].Heading != `heading "Chapter 0"` {
		t.Errorf("got %+v", data)
	}
	// A search is no look: what has changed is still told afterwards.
	c.Run("eval", `document.querySelector('h2').textContent = 'Preface'`)
	c.Has(c.Run("find", "preface"), `heading "Preface"`)
	c.Has(c.Run("snapshot", "--diff"), "Preface")
}

// The questions and their answers are model-labelled. The ranking was not tuned on these pages.
var questions = map[string][][2]string{
	"/python/library/subprocess.html": {
		{"what happens when the timeout expires in run", "the child process will be killed and waited for"},
		{"how do I capture stdout and stderr", "If capture_output is true"},
		{"set the working directory of the child", "changes the working directory to cwd"},
		{"what does a negative return code mean", "terminated by signal N"},
		{"is shell=True a security risk", "shell injection"},
	},
	"/python/library/datetime.html": {
		{"format code for the full month name", "%B | Month as locale’s full name"},
		{"largest year allowed", "is 9999."},
		{"total seconds in a duration", "Return the total number of seconds contained in the duration"},
		{"difference between aware and naive objects", "depending on whether or not they include timezone information"},
		{"which day of the week is 0", "Monday is 0"},
	},
	"/python/library/argparse.html": {
		{"make an option required", "To make an option required"},
		{"options that exclude each other", "only one of the arguments in the mutually exclusive group"},
		{"disable abbreviations of long options", "allow_abbrev"},
		{"read arguments from a file", "fromfile_prefix_chars"},
	},
	"/python/faq/programming.html": {
		{"why are default values shared between calls", "Default values are created exactly once"},
		{"remove duplicates from a list", "mylist = list(set(mylist))"},
		{"ternary operator", "[on_true] if [expression] else [on_false]"},
	},
	"/saved/wikipedia/source.html": {
		{"when was Mozilla founded", "1998"},
		{"why did Brendan Eich resign", "Proposition 8"},
		{"what is Rust", "programming language"},
		{"where does the name Mozilla come from", "Mosaic"},
	},
	"/saved/ietf-1/source.html": {
		{"status code when the storage quota is exceeded", "507"},
		{"which characters can an item name contain", "Item names MAY contain"},
		{"how are concurrent updates detected", "If-Match"},
	},
}

func TestFindAnswersQuestionsOnRealPages(t *testing.T) {
	t.Parallel()
	site, c := library(t, nil), offline(t)
	var asked, answered, first int
	for path, pairs := range questions {
		c.Run("goto", site.URL+path)
		whole := c.Run("snapshot", "--all")
		for _, pair := range pairs {
			c.Has(whole, pair[1])
			found := c.Run("find", pair[0])
			if size := utf8.RuneCountInString(found); size > 3000 {
				t.Errorf("%q: %d characters", pair[0], size)
			}
			var data struct {
				Matches []struct{ Heading, Content string }
			}
			if c.Data(&data, "find", pair[0]); len(data.Matches) > 0 && strings.Contains(data.Matches[0].Heading+data.Matches[0].Content, pair[1]) {
				first++
			}
			if asked++; strings.Contains(found, pair[1]) {
				answered++
			} else {
				t.Logf("%s: %q is not answered", path, pair[0])
			}
		}
	}
	if t.Logf("of %d questions, %d are answered, %d by the first match", asked, answered, first); answered*5 < asked*4 {
		t.Error("fewer than four in five are answered")
	}
}

func BenchmarkLargePage(b *testing.B) {
	site, c := library(b, nil), offline(b)
	c.Run("goto", site.URL+"/python/library/stdtypes.html")
	for _, command := range [][]string{{"find", "split a string at line breaks"}, {"read"}, {"read", "--all"}} {
		b.Run(strings.Join(command, " "), func(b *testing.B) {
			for b.Loop() {
				c.Run(command...)
			}
		})
	}
}
