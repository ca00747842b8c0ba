package view_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/session/internal/view"
)

// Few different lines, so that they repeat.
var anyLine = rapid.Custom(func(t *rapid.T) view.Line {
	n := rapid.IntRange(1, 9).Draw(t, "n")
	markups := []string{fmt.Sprintf("Item %d of the list", n), fmt.Sprintf("\x01%d\x02 button \x03Go\x04", n), fmt.Sprintf("\x01%d\x02 button \x03Stop\x04", n)}
	return view.Line{
		Markup:   rapid.SampledFrom(markups).Draw(t, "markup"),
		OnScreen: rapid.IntRange(0, 3).Draw(t, "screen") == 0, Pinned: rapid.IntRange(0, 9).Draw(t, "pinned") == 0,
	}
})

func sorted(lines []view.Line) []string {
	var texts []string
	for _, line := range lines {
		texts = append(texts, line.Body())
	}
	slices.Sort(texts)
	return texts
}

func TestLinesPlusDiffAreTheNextLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := rapid.SliceOfN(anyLine, 0, 30).Draw(t, "before"), rapid.SliceOfN(anyLine, 0, 30).Draw(t, "after")
		got, changes := sorted(before), view.Diff(before, after)
		for _, change := range changes {
			if change.Mark != "+" {
				at := slices.Index(got, map[string]string{"-": change.Line, "~": change.Was}[change.Mark])
				got = slices.Delete(got, at, at+1)
			}
			if change.Mark != "-" {
				got = append(got, change.Line)
			}
		}
		slices.Sort(got)
		same := slices.EqualFunc(before, after, func(a, b view.Line) bool { return a.Markup == b.Markup })
		if !slices.Equal(got, sorted(after)) || same != (len(changes) == 0) {
			t.Fatalf("%+v", changes)
		}
	})
}

func TestWindowsShowEachLineOnceWithinTheBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines, budget := rapid.SliceOfN(anyLine, 1, 80).Draw(t, "lines"), rapid.IntRange(60, 400).Draw(t, "budget")
		var got []string
		for window, turns := view.First(lines, budget), 0; ; window, turns = view.Next(lines, budget, window.Next, window.Shown), turns+1 {
			if utf8.RuneCountInString(window.Text) > budget || turns > len(lines) {
				t.Fatalf("window %d: %q", turns, window.Text)
			}
			got = append(got, slices.DeleteFunc(strings.Split(window.Text, "\n"), func(line string) bool { return line == view.Elision })...)
			if !window.Truncated() {
				break
			}
		}
		if slices.Sort(got); !slices.Equal(got, sorted(lines)) {
			t.Fatalf("%q", got)
		}
	})
}

func TestALineLongerThanTheBudgetIsPagedWhole(t *testing.T) {
	lines := []view.Line{{Markup: strings.Repeat("語", 500) + " and \x017\x02 link \x03" + strings.Repeat("far ", 90) + "\x04"}}
	var text string
	for window := view.First(lines, 200); ; window = view.Next(lines, 200, window.Next, window.Shown) {
		if text += window.Text; !window.Truncated() {
			break
		}
	}
	if strings.Count(text, "語") != 500 || strings.Count(text, "far") != 90 || !strings.Contains(text, `[r7] link "far`) {
		t.Error(text)
	}
}

func TestTrimKeepsAdditionsBeforeRemovals(t *testing.T) {
	changes := append(slices.Repeat([]ops.Change{{Mark: "-", Line: "an old line"}}, 40), ops.Change{Mark: "+", Line: "Saved"})
	kept, omitted := view.Trim(changes, 25)
	if ops.ChangeLines(kept) != "- an old line\n+ Saved" || omitted != "… 39 more lines removed" {
		t.Errorf("%+v %q", kept, omitted)
	}
}
