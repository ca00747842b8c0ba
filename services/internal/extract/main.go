package extract

import (
	"slices"
	"strconv"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
)

const (
	// The share of a page's prose that a part must hold to pass for its main content, by the page's word or by a guess.
	declaredShare, guessedShare = 0.2, 0.5
	// Beside a table with this share of the text, too little is left to be worth a guess.
	wholeShare = 0.98
	// Readability's time grows faster than the page, and so large a page is nearly all content.
	mostGuessed = 15_000
	placeKey    = "data-place"
)

// amount counts the characters of text: all of them, and those outside links.
type amount struct{ all, prose int }

func measure(n *html.Node) (sum amount) {
	if n.Type == html.TextNode {
		length := len(strings.TrimSpace(n.Data))
		return amount{length, length}
	}
	for child := range n.ChildNodes() {
		inner := measure(child)
		sum.all, sum.prose = sum.all+inner.all, sum.prose+inner.prose
	}
	if n.Data == "a" {
		sum.prose = 0
	}
	return sum
}

func is(n *html.Node, tag, role string) bool {
	return n.Type == html.ElementNode && (n.Data == tag || dom.GetAttributeOr(n, "role", "") == role)
}

// mainContent returns the element that holds the main content, with the page's title in it.
func mainContent(root *html.Node) *html.Node {
	var chrome []*html.Node
	for n := range root.Descendants() {
		if isChrome(n) {
			chrome = append(chrome, n)
		}
	}
	title := dom.FindFirstNode(root, func(n *html.Node) bool { return dom.NodeName(n) == "h1" })
	left := measure(root).all
	for _, n := range chrome {
		if within(n, root) {
			// A page that is nothing but navigation is still worth reading.
			if size := measure(n).all; size < left {
				left -= size
				dom.RemoveNode(n)
			}
		}
	}
	prose := float64(measure(root).prose)
	part := enclosing(dom.FindAllNodes(root, func(n *html.Node) bool { return is(n, "main", "main") }))
	if part == nil || measure(part).all == 0 || float64(measure(part).prose) < declaredShare*prose {
		if part = guess(root); part == nil || float64(measure(part).prose) < guessedShare*prose {
			part = root
		}
	}
	if title != nil && part != title && part != root && !holds(part, func(n *html.Node) bool { return dom.NodeName(n) == "h1" }) && !within(part, title) {
		dom.RemoveNode(title)
		part.InsertBefore(title, part.FirstChild)
	}
	return part
}

// isChrome holds for navigation, and for the banner, sidebars and footer of the page as a whole.
func isChrome(n *html.Node) bool {
	if is(n, "nav", "navigation") {
		return true
	}
	if !is(n, "header", "banner") && !is(n, "footer", "contentinfo") && !is(n, "aside", "complementary") {
		return false
	}
	for up := range n.Ancestors() {
		if is(up, "main", "main") || is(up, "article", "article") || up.Data == "section" {
			return false
		}
	}
	return !holds(n, func(inner *html.Node) bool { return is(inner, "main", "main") || dom.NodeName(inner) == "h1" })
}

// guess asks Readability where the article is. Its own result is not used, since it drops tables, lists and
// code that it takes for clutter: the answer is the element around all that it kept and around the data tables.
func guess(root *html.Node) *html.Node {
	elements := dom.FindAllNodes(root, func(n *html.Node) bool { return n.Type == html.ElementNode })
	if len(elements) > mostGuessed {
		return nil
	}
	var kept []*html.Node
	largestTable := 0
	for i, n := range elements {
		n.Attr = append(n.Attr, html.Attribute{Key: placeKey, Val: strconv.Itoa(i)})
		if isTable(n) && holds(n, func(cell *html.Node) bool { return dom.NodeName(cell) == "th" }) {
			kept, largestTable = append(kept, n), max(largestTable, measure(n).all)
		}
	}
	if float64(largestTable) > wholeShare*float64(measure(root).all) {
		return nil
	}
	parser := readability.NewParser()
	article, err := parser.ParseDocument(root, nil)
	if err != nil || article.Node == nil {
		return nil
	}
	for n := range article.Node.Descendants() {
		if i := number(n, placeKey, -1); i >= 0 && i < len(elements) {
			kept = append(kept, elements[i])
		}
	}
	part := enclosing(kept)
	// A part of a table or a list means little without the rest.
	for part != nil && (slices.Contains([]string{"table", "tbody", "thead", "tr", "ul", "ol", "li", "pre", "p"}, part.Data) || !isBlock(part) && part != root) {
		part = part.Parent
	}
	return part
}

func within(n, outer *html.Node) bool {
	for n != nil && n != outer {
		n = n.Parent
	}
	return n != nil
}

// enclosing returns the innermost node that is or holds all the nodes.
func enclosing(nodes []*html.Node) (outer *html.Node) {
	for _, n := range nodes {
		if outer == nil {
			outer = n
		}
		for !within(n, outer) {
			outer = outer.Parent
		}
	}
	return outer
}
