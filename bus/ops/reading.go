package ops

import "encoding/json"

// The operations that get at the text of a page.
var (
	Find = declare[FindIn, FindOut](Spec{
		Name: "find", Group: Look,
		Summary: "Print the controls and passages that best match some words",
		Details: "It searches all that a person could see by scrolling, frames included, and prints the best match first, under\n" +
			"its heading. Words match across case, accents and endings; synonyms do not.",
		Examples: []string{"refund policy", `"delete button Ada"`, "removeprefix --max-chars 800"},
	})
	Read = declare[ReadIn, ReadOut](Spec{
		Name: "read", Aliases: []string{"extract"}, Group: Look,
		Summary:  "Print the main content, or one element, as Markdown, plain text or JSON",
		Details:  "A long text comes in pages, all cut from one reading, so that nothing is lost or repeated.",
		Examples: []string{"", "css=table --format json", "--full-page --no-links", "--all"},
	})
	SelectText = declare[SelectTextIn, ActionOut](Spec{
		Name: "select-text", Group: Act, Acts: true,
		Summary:  "Select a phrase in a field, an editor or plain text",
		Details:  "A key or a toolbar button then acts on it. The phrase must occur once, unless --nth says which is meant.",
		Examples: []string{`r4 "quick brown"`, "r4 the --nth 2"},
	})
)

// FindIn is the input of Find.
type FindIn struct {
	Words    []string `json:"words,omitempty" arg:"1" help:"what to look for"`
	Query    string   `json:"query,omitempty" flag:"text" help:"the same, as one string"`
	Ref      string   `json:"ref,omitempty" help:"only within this element"`
	MaxChars int      `json:"maxChars,omitempty" min:"300" max:"1000000" default:"2800" help:"the budget in characters"`
	Tab
}

// Match is one place that Find has found.
type Match struct {
	// Heading is the line of the heading above it, if there is one.
	Heading string `json:"heading,omitempty"`
	// Content is lines of the snapshot.
	Content string `json:"content"`
}

// FindOut is the output of Find.
type FindOut struct {
	TargetID string `json:"targetId"`
	URL      string `json:"url"`
	Title    string `json:"title"`
	// Matches has the best first, and Content is all of them as text.
	Matches []Match `json:"matches"`
	Content string  `json:"-"`
	// Missing are the words that the page does not have.
	Missing   []string `json:"missing,omitempty"`
	Truncated bool     `json:"truncated"`
	Footer    string   `json:"leftOut,omitempty"`
	TimingMs  int64    `json:"timingMs"`
	Warnings  []string `json:"warnings,omitempty"`
}

// Text implements Texter.
func (f FindOut) Text() string { return joinLines(f.Content, f.Footer, noteLines(f.Warnings)) }

// Summary implements Summariser.
func (f FindOut) Summary() string { return counted(len(f.Matches), "match", "matches") }

// Refs implements RefBearer.
func (f FindOut) Refs() (tab, text string) { return f.TargetID, f.Content }

// ReadIn is the input of Read.
type ReadIn struct {
	Ref      string `json:"ref,omitempty" arg:"1" help:"only this element and what is in it"`
	Format   string `json:"format,omitempty" enum:"markdown,text,json" default:"markdown" help:"Markdown, plain text, or blocks with tables as rows"`
	FullPage bool   `json:"fullPage,omitempty" help:"also what is around the main content"`
	NoLinks  bool   `json:"noLinks,omitempty" help:"leave out the addresses of links and pictures"`
	All      bool   `json:"all,omitempty" help:"everything at once, with no budget"`
	Paging
	Tab
}

// ReadOut is the output of Read.
type ReadOut struct {
	TargetID string `json:"targetId"`
	URL      string `json:"url"`
	Title    string `json:"title"`
	// Content is set for Markdown and text, and Blocks for JSON.
	Content    string          `json:"content,omitempty"`
	Blocks     json.RawMessage `json:"blocks,omitempty"`
	Truncated  bool            `json:"truncated"`
	NextCursor string          `json:"nextCursor,omitempty"`
	Header     string          `json:"-"`
	Footer     string          `json:"leftOut,omitempty"`
	TimingMs   int64           `json:"timingMs,omitempty"`
	Warnings   []string        `json:"warnings,omitempty"`
}

// Text implements Texter. The JSON format prints one JSON value and nothing else.
func (r ReadOut) Text() string {
	if r.Blocks != nil {
		r.TimingMs = 0
		return Compact(r)
	}
	return joinLines(r.Header, r.Content, r.Footer, noteLines(r.Warnings))
}

// Summary implements Summariser.
func (r ReadOut) Summary() string { return r.Header }

// SelectTextIn is the input of SelectText.
type SelectTextIn struct {
	ElementIn
	Text string `json:"text" arg:"2" is:"required" help:"the phrase, in the page's own upper and lower case"`
	Nth  int    `json:"nth,omitempty" min:"1" help:"which occurrence, from 1"`
}
