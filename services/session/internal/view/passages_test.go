package view

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSearchFindsTheOneLineWithinItsBudget(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		words := func(most int) (text string) {
			for range 1 + random.IntN(most) {
				text += []string{"apple ", "pear. ", "語", "[r7] ", "a | b "}[random.IntN(5)]
			}
			return text
		}
		lines := make([]Line, 1+random.IntN(80))
		needle := random.IntN(len(lines))
		for i := range lines {
			text := words([]int{5, 40, 600}[random.IntN(3)])
			if i == needle {
				text += " needle " + words(50)
			}
			lines[i] = []Line{
				{Kind: Text, Markup: text}, {Kind: Text, Markup: text, Indent: 2},
				{Kind: Heading, Markup: "\x05heading \x03" + text + "\x04"},
				{Kind: Control, Markup: fmt.Sprintf("\x01%d\x02 button \x03%s\x04", 100+i, text), Indent: 2 * random.IntN(3)},
			}[random.IntN(4)]
		}
		budget := 200 + random.IntN(3000)
		for _, query := range []string{"needle", "apple needle", "pear"} {
			found := Search(lines, query, budget)
			if size := utf8.RuneCountInString(found.Text); size > budget || strings.Contains(found.Text, "[r7]") {
				t.Fatalf("seed %d, %q: %d characters in a budget of %d, or a forged ref:\n%s", seed, query, size, budget, found.Text)
			}
			if query == "needle" && strings.Count(found.Text, "needle") != 1 {
				t.Fatalf("seed %d: want the needle once in:\n%s", seed, found.Text)
			}
		}
	}
}
