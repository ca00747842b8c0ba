package extract

import (
	"errors"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"golang.org/x/net/html"
)

// writer gives the text of nodes in the form that the options ask for.
type writer struct {
	Options
	converter *converter.Converter
	err       error
}

func newWriter(options Options) *writer {
	return &writer{Options: options, converter: converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), strikethrough.NewStrikethroughPlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false), commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip)),
	))}
}

func (w *writer) clean(text string) string {
	if w.Text == nil {
		return text
	}
	return w.Text(text)
}

// prepareLinks filters the addresses, and turns what is left without one into plain text.
func (w *writer) prepareLinks(root *html.Node) {
	for _, n := range dom.FindAllNodes(root, func(n *html.Node) bool { return dom.NodeName(n) == "a" || dom.NodeName(n) == "img" }) {
		key := map[string]string{"a": "href", "img": "src"}[n.Data]
		address, alt := dom.GetAttributeOr(n, key, ""), dom.GetAttributeOr(n, "alt", "")
		if w.URL != nil {
			address = w.URL(address)
		}
		if n.Attr = []html.Attribute{{Key: key, Val: address}, {Key: "alt", Val: alt}}; address != "" && !w.NoLinks {
			continue
		}
		if n.Data, n.DataAtom = "span", 0; alt != "" {
			n.AppendChild(&html.Node{Type: html.TextNode, Data: " " + alt + " "})
		}
	}
}

// text takes the nodes out of their tree if it writes Markdown.
func (w *writer) text(nodes ...*html.Node) string {
	if !w.Markdown {
		return w.clean(plain(false, nodes...))
	}
	if len(nodes) == 0 || len(nodes) == 1 && nodes[0].Type == html.TextNode && isInert(nodes[0].Data) {
		return w.clean(plain(false, nodes...))
	}
	holder := &html.Node{Type: html.ElementNode, Data: "div"}
	for _, n := range nodes {
		n.Parent.RemoveChild(n)
		holder.AppendChild(n)
	}
	markdown, err := w.converter.ConvertNode(holder)
	w.err = errors.Join(w.err, err)
	return w.clean(strings.TrimSpace(string(markdown)))
}

// isInert holds for text that is Markdown as it stands. Most cells are, and spare the converter a run each.
func isInert(text string) bool {
	text = strings.TrimSpace(text)
	return !strings.ContainsAny(text, "\\`*_[]<>#~&") && strings.IndexAny(text, "-+=") != 0 && !strings.Contains(text+" ", ". ") && !strings.Contains(text+" ", ") ")
}

func (w *writer) links(row int, nodes ...*html.Node) (links []Link) {
	if w.Markdown {
		return nil
	}
	for _, n := range nodes {
		if dom.NodeName(n) != "a" {
			links = append(links, w.links(row, dom.AllChildNodes(n)...)...)
		} else if text := oneLine(w.text(n), " "); text != "" {
			links = append(links, Link{Text: text, URL: w.clean(dom.GetAttributeOr(n, "href", "")), at: row})
		}
	}
	return links
}

// plain is the text of some nodes with a line for each block. Unless verbatim, its spacing is collapsed.
func plain(verbatim bool, nodes ...*html.Node) string {
	var text strings.Builder
	endLine := func() {
		if text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
			text.WriteByte('\n')
		}
	}
	var write func(n *html.Node)
	write = func(n *html.Node) {
		switch name := dom.NodeName(n); {
		case n.Type == html.TextNode && verbatim:
			text.WriteString(n.Data)
		case n.Type == html.TextNode:
			text.WriteString(strings.ReplaceAll(n.Data, "\n", " "))
		case name == "br":
			text.WriteByte('\n')
		case name == "img":
			text.WriteString(" " + dom.GetAttributeOr(n, "alt", "") + " ")
		case name == "pre" && !verbatim:
			text.WriteString("\n" + plain(true, n) + "\n")
		case name != "script" && name != "style":
			if isBlock(n) {
				endLine()
				defer endLine()
			}
			for child := range n.ChildNodes() {
				write(child)
			}
		}
	}
	for _, n := range nodes {
		write(n)
	}
	if verbatim {
		return text.String()
	}
	return oneLine(text.String(), "\n")
}

// oneLine collapses the spacing of each line, and joins those that are not empty.
func oneLine(text, joint string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, joint)
}
