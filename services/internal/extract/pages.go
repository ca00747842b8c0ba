package extract

import (
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"
)

// Markdown prints a block whose texts are Markdown.
func (b Block) Markdown() string {
	switch b.Kind {
	case Table:
		header := b.Header
		if header == nil {
			header = make([]string, len(b.Rows[0]))
		}
		lines := []string{tableRow(header), "|" + strings.Repeat("---|", len(header))}
		for _, row := range b.Rows {
			lines = append(lines, tableRow(row))
		}
		return strings.Join(lines, "\n")
	case Code:
		fence := "```"
		for strings.Contains(b.Text, fence) {
			fence += fence
		}
		return fence + b.Language + "\n" + strings.TrimSuffix(b.Text, "\n") + "\n" + fence
	}
	text := strings.TrimRight(b.Text, " \n")
	switch {
	case b.Kind == Quote:
		return "> " + strings.ReplaceAll(text, "\n", "\n> ")
	case b.Continued:
	case b.Kind == Heading:
		return strings.Repeat("#", b.Level) + " " + text
	case b.Number != nil:
		return fmt.Sprintf("%d. %s", *b.Number, text)
	case b.Kind == Item:
		return "- " + text
	}
	return text
}

// Plain prints a block of plain text, with tabs between a table's cells.
func (b Block) Plain() string {
	switch b.Kind {
	case Table:
		var lines []string
		for _, row := range append([][]string{b.Header}, b.Rows...) {
			if row != nil {
				lines = append(lines, strings.Join(row, "\t"))
			}
		}
		return strings.Join(lines, "\n")
	case Item:
		return b.Markdown()
	default:
		return strings.TrimRight(b.Text, " \n")
	}
}

func tableRow(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

// Position is a place in a document: a block, and a row of it or a byte of its text.
type Position struct{ Block, Offset int }

// Has reports whether a page can start at the position.
func (d Document) Has(at Position) bool {
	if at.Block < 0 || at.Block >= len(d.Blocks) || at.Offset < 0 {
		return false
	}
	block := d.Blocks[at.Block]
	return at.Offset == 0 || at.Offset < block.length() && (block.Kind == Table || utf8.RuneStart(block.Text[at.Offset]))
}

// Page prints blocks from a position on, within a budget of characters that allows two between blocks.
// It returns where the next page starts, or nil at the end. Only a block that no page could hold is cut, and a
// table only between rows: a single row is printed whole even if it is over the budget.
func (d Document) Page(from Position, budget int, show func(Block) string) (texts []string, next *Position) {
	room := budget
	for at := from; at.Block < len(d.Blocks); at = (Position{Block: at.Block + 1}) {
		block := d.Blocks[at.Block]
		// A row or a character costs at least one, so a far longer block need not be printed to know that it is too long.
		end := min(block.length(), at.Offset+utf8.UTFMax*budget)
		if block.Kind == Table {
			end = min(end, at.Offset+budget/4+1)
		}
		text := show(block.part(at.Offset, end))
		cost := utf8.RuneCountInString(text)
		if cost <= room && end == block.length() {
			texts, room = append(texts, text), room-cost-2
			continue
		}
		if len(texts) > 0 && (cost <= budget && end == block.length() || room < budget/4) {
			return texts, &at
		}
		end = at.Offset + sort.Search(end-at.Offset, func(n int) bool {
			return utf8.RuneCountInString(show(block.part(at.Offset, at.Offset+n+1))) > room
		})
		if end = block.boundary(at.Offset, end); end == at.Offset && len(texts) > 0 {
			return texts, &at
		}
		if end == at.Offset {
			_, first := utf8.DecodeRuneInString(block.Text[min(at.Offset, len(block.Text)):])
			end = min(at.Offset+max(first, 1), block.length())
		}
		if texts, room = append(texts, show(block.part(at.Offset, end))), 0; end < block.length() {
			return texts, &Position{at.Block, end}
		}
	}
	return texts, nil
}

func (b Block) length() int { return len(b.Text) + len(b.Rows) }

// part is the block between two offsets, with the links that lie there.
func (b Block) part(from, to int) Block {
	if from == 0 && to == b.length() {
		return b
	}
	links := b.Links
	if b.Continued, b.Links = from > 0, nil; b.Kind == Table {
		b.Rows = b.Rows[from:to]
	} else {
		b.Text = b.Text[from:to]
	}
	for _, link := range links {
		if link.at >= from && link.at < to {
			b.Links = append(b.Links, link)
		}
	}
	return b
}

// boundary moves the end of a part back to the end of a line or a word, if one is near.
func (b Block) boundary(from, to int) int {
	if b.Kind == Table || to == len(b.Text) {
		return to
	}
	for _, gap := range []byte{'\n', ' '} {
		if at := strings.LastIndexByte(b.Text[from:to], gap); at > (to-from)/2 {
			return from + at + 1
		}
	}
	for to > from && !utf8.RuneStart(b.Text[to]) {
		to--
	}
	return to
}
