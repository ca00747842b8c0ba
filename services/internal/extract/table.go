package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
)

const (
	// A cell with this much text, in a table without headers, is a column of the page.
	longestCell = 1500
	// Spans may add this many cells to a table, and repeat a text of this length. Past that they could multiply a page.
	mostSpanned, longestRepeated = 200_000, 200
)

func isCell(n *html.Node) bool { return dom.NodeName(n) == "td" || dom.NodeName(n) == "th" }

// rowsOf lists the cells of a table's own rows. A grid may keep its rows out of order, and one row in several parts.
func rowsOf(table *html.Node) (rows [][]*html.Node) {
	var trs []*html.Node
	for section := range table.ChildNodes() {
		for tr := range section.ChildNodes() {
			if dom.NodeName(tr) == "tr" {
				trs = append(trs, tr)
			}
		}
	}
	inOrder(trs, "aria-rowindex")
	for i, tr := range trs {
		cells := slices.DeleteFunc(dom.AllChildElements(tr), func(n *html.Node) bool { return !isCell(n) })
		if index := number(tr, "aria-rowindex", 0); i == 0 || index == 0 || index != number(trs[i-1], "aria-rowindex", 0) {
			rows = append(rows, nil)
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], cells...)
	}
	for _, cells := range rows {
		inOrder(cells, "aria-colindex")
	}
	return rows
}

// inOrder sorts nodes by an attribute, if all have it.
func inOrder(nodes []*html.Node, key string) {
	if !slices.ContainsFunc(nodes, func(n *html.Node) bool { return number(n, key, 0) == 0 }) {
		slices.SortStableFunc(nodes, func(a, b *html.Node) int { return cmp.Compare(number(a, key, 0), number(b, key, 0)) })
	}
}

func number(n *html.Node, key string, otherwise int) int {
	if text, given := dom.GetAttribute(n, key); given {
		if value, err := strconv.Atoi(strings.TrimSpace(text)); err == nil && value >= 0 {
			return value
		}
	}
	return otherwise
}

// isLayout holds for a table that only places things on the page.
func isLayout(table *html.Node) bool {
	if role := dom.GetAttributeOr(table, "role", ""); role == "presentation" || role == "none" {
		return true
	}
	rows := rowsOf(table)
	cells := slices.Concat(rows...)
	if slices.ContainsFunc(cells, func(cell *html.Node) bool { return cell.Data == "th" }) {
		return false
	}
	return !slices.ContainsFunc(rows, func(row []*html.Node) bool { return len(row) > 1 }) || slices.ContainsFunc(cells, func(cell *html.Node) bool {
		return measure(cell).all > longestCell || holds(cell, func(n *html.Node) bool {
			return isTable(n) || dom.NodeName(n) == "pre" || dom.NodeName(n) == "h1" || dom.NodeName(n) == "h2"
		})
	})
}

// table adds a table as a full grid. A cell that spans several places stands in each, unless it is all of its row.
func (b *builder) table(table *html.Node) {
	for _, child := range dom.AllChildElements(table) {
		if child.Data == "caption" {
			b.container(child, Block{Kind: Paragraph})
		}
	}
	rows := rowsOf(table)
	headers := 0
	for headers < len(rows) && isHeaderRow(rows[headers], headers == 0) {
		headers++
	}
	if headers == len(rows) {
		headers = min(headers, 1)
	}
	block := Block{Kind: Table}
	grid, taken := make([][]string, len(rows)), make([][]bool, len(rows))
	width, spanned := 0, 0
	for y, cells := range rows {
		x := 0
		for _, cell := range cells {
			for x < len(taken[y]) && taken[y][x] {
				x++
			}
			across, down := min(max(number(cell, "colspan", 1), 1), 1000), min(cmp.Or(number(cell, "rowspan", 1), len(rows)), len(rows)-y)
			if spanned += across*down - 1; spanned > mostSpanned {
				across, down = 1, 1
			}
			block.Links = append(block.Links, b.links(max(y-headers, 0), cell)...)
			text := b.cellText(cell)
			for dy := range down {
				if short := x + across - len(grid[y+dy]); short > 0 {
					grid[y+dy], taken[y+dy] = append(grid[y+dy], make([]string, short)...), append(taken[y+dy], make([]bool, short)...)
				}
				for dx := range across {
					if taken[y+dy][x+dx] = true; dx+dy == 0 || len(text) <= longestRepeated && (dx == 0 || len(cells) > 1 || y < headers) {
						grid[y+dy][x+dx] = text
					}
				}
			}
			x += across
			width = max(width, x)
		}
	}
	// Empty columns at the end are left out.
	for width > 1 && !slices.ContainsFunc(grid, func(row []string) bool { return len(row) >= width && row[width-1] != "" }) {
		width--
	}
	for y, row := range grid {
		if short := width - len(row); short > 0 && (y < headers || spanned < 2*mostSpanned) {
			row, spanned = append(row, make([]string, short)...), spanned+short
		}
		row = row[:min(width, len(row))]
		if y < headers {
			block.Header = mergeHeader(block.Header, row)
		} else {
			block.Rows = append(block.Rows, row)
		}
	}
	if slices.ContainsFunc(grid, func(row []string) bool { return strings.Join(row, "") != "" }) {
		b.blocks = append(b.blocks, block)
	}
}

func isHeaderRow(cells []*html.Node, first bool) bool {
	isHeader := func(cell *html.Node) bool { return cell.Data == "th" || cell.Parent.Parent.Data == "thead" }
	// A lone header under others names a group of rows.
	return (first || len(cells) > 1) && slices.ContainsFunc(cells, isHeader) &&
		!slices.ContainsFunc(cells, func(cell *html.Node) bool {
			return !isHeader(cell) && (!first || cell != cells[0] || measure(cell).all > 0)
		})
}

// mergeHeader names each column by all the headers above it.
func mergeHeader(upper, row []string) []string {
	for x := range upper {
		if row[x] == "" || upper[x] == row[x] || strings.HasSuffix(upper[x], " / "+row[x]) {
			row[x] = upper[x]
		} else if upper[x] != "" {
			row[x] = upper[x] + " / " + row[x]
		}
	}
	return row
}

func (b *builder) cellText(cell *html.Node) string {
	// A table within a cell has no form of its own there, and becomes a line for each row.
	for _, n := range dom.FindAllNodes(cell, func(n *html.Node) bool { return isCell(n) || dom.NodeName(n) == "tr" }) {
		if isCell(n) && dom.NextSiblingElement(n) != nil {
			n.AppendChild(&html.Node{Type: html.TextNode, Data: "; "})
		}
		n.Data, n.DataAtom = map[bool]string{true: "span", false: "div"}[isCell(n)], 0
	}
	text := b.text(dom.AllChildNodes(cell)...)
	if b.Markdown {
		return strings.ReplaceAll(oneLine(text, "<br>"), "|", `\|`)
	}
	return text
}
