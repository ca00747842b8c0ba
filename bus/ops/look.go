package ops

import (
	"encoding/json"
	"fmt"
)

// The operations that read a page.
var (
	Snapshot = declare[SnapshotIn, SnapshotOut](Spec{
		Name: "snapshot", Group: Look,
		Summary:  "Print what a person can see, with a ref for each control",
		Details:  "It starts from what is on screen, stops at its budget, and says how to get the rest.",
		Examples: []string{"", "-i", "--all", "--diff", "--ref r12", "--cursor 214"},
	})
	Review = declare[ReviewIn, ReviewOut](Spec{
		Name: "review", Group: Look,
		Summary:  "Print the controls of the page, with the state of the session",
		Examples: []string{"--json"},
	})
	Screenshot = declare[ScreenshotIn, FileOut](Spec{
		Name: "screenshot", Group: Look,
		Summary:  "Save a picture of the screen, the whole page or one element",
		Details:  "The format is JPEG or WebP if the path ends so, else PNG. Without a path it goes under .tabrail/screenshot.",
		Examples: []string{"", "--path page.png --full-page", "--ref r4", "--labels"},
	})
	PDF = declare[PDFIn, FileOut](Spec{
		Name: "pdf", Group: Look, Summary: "Print the page to a PDF file", Examples: []string{"--path page.pdf"},
	})
	Eval = declare[EvalIn, EvalOut](Spec{
		Name: "eval", Group: Look, Acts: true,
		Summary:  "Run JavaScript in the page and print its value",
		Details:  "Top-level await works. A string is printed as it is, anything else as JSON.",
		Examples: []string{"document.title", `"(await fetch('/api/me')).status"`, "-f script.js"},
	})
)

// Paging bounds a long answer.
type Paging struct {
	MaxChars int    `json:"maxChars,omitempty" min:"200" max:"10000000" help:"the budget in characters (16000 by default)"`
	Cursor   string `json:"cursor,omitempty" help:"continue where the last answer stopped"`
}

// SnapshotIn is the input of Snapshot.
type SnapshotIn struct {
	Interactive bool   `json:"interactive,omitempty" flag:"i" help:"controls only"`
	All         bool   `json:"all,omitempty" help:"the whole page, with no budget"`
	Diff        bool   `json:"diff,omitempty" help:"only what changed since the last reply"`
	Ref         string `json:"ref,omitempty" arg:"1" help:"only this element and what is in it"`
	Mode        string `json:"mode,omitempty" flag:"format" enum:"outline,actionables" is:"hidden"`
	Paging
	Tab
}

// SnapshotOut is the output of Snapshot.
type SnapshotOut struct {
	Meta       *Meta  `json:"meta,omitempty"`
	SnapshotID string `json:"snapshotId"`
	TargetID   string `json:"targetId"`
	URL        string `json:"url"`
	Title      string `json:"title"`
	// Header is the line that names the page, and Footer those that say what was left out.
	Header     string   `json:"-"`
	Content    string   `json:"content"`
	Footer     string   `json:"leftOut,omitempty"`
	Truncated  bool     `json:"truncated"`
	NextCursor string   `json:"nextCursor,omitempty"`
	RefCount   int      `json:"refCount"`
	Changes    []Change `json:"changes,omitempty"`
	TimingMs   int64    `json:"timingMs"`
	Warnings   []string `json:"warnings,omitempty"`
}

// Text implements Texter.
func (s SnapshotOut) Text() string {
	return joinLines(s.Header, s.Content, s.Footer, noteLines(s.Warnings))
}

// Summary implements Summariser.
func (s SnapshotOut) Summary() string { return s.Header }

// Refs implements RefBearer.
func (s SnapshotOut) Refs() (tab, text string) { return s.TargetID, s.Content }

// ReviewIn is the input of Review.
type ReviewIn struct {
	Paging
	Tab
}

// ReviewOut is the output of Review.
type ReviewOut struct {
	SnapshotOut
	SessionID string `json:"sessionId"`
	Mode      Mode   `json:"mode"`
	Meta      struct {
		*Meta
		Dialog DialogState `json:"dialog"`
	} `json:"meta"`
}

// ScreenshotIn is the input of Screenshot.
type ScreenshotIn struct {
	Path     string `json:"path,omitempty" arg:"1" is:"path" help:"where to save it"`
	Ref      string `json:"ref,omitempty" help:"only this element"`
	FullPage bool   `json:"fullPage,omitempty" help:"the whole page, not only the screen"`
	Labels   bool   `json:"labels,omitempty" help:"draw each control's ref on it"`
	Tab
}

// PDFIn is the input of PDF.
type PDFIn struct {
	Path string `json:"path" arg:"1" is:"required,path" help:"where to save it"`
	Tab
}

// FileOut names a file that was written.
type FileOut struct {
	Path string `json:"path"`
	// ArtifactPath is the folder that tabrail chose, when no path was given.
	ArtifactPath string   `json:"artifact_path,omitempty"`
	Warnings     []string `json:"warnings,omitempty"`
}

// Text implements Texter.
func (f FileOut) Text() string { return joinLines(f.Path, noteLines(f.Warnings)) }

// EvalIn is the input of Eval.
type EvalIn struct {
	Expression string `json:"expression" arg:"1" is:"required,stdin" file:"file,f" help:"the JavaScript"`
	// AcceptDialogs lets the script run on to its value, for a caller that cannot answer a dialog.
	AcceptDialogs bool `json:"acceptDialogs,omitempty" is:"hidden"`
	// NoAwait leaves running a promise that the script ends in.
	NoAwait bool `json:"noAwait,omitempty" is:"hidden"`
	Tab
}

// MostDialogs is how many are accepted unasked in one call, since a page may ask again each time it is answered.
const MostDialogs = 10

// EvalOut is the output of Eval.
type EvalOut struct {
	// Value is absent for undefined.
	Value   json.RawMessage `json:"value,omitempty"`
	Printed string          `json:"-"`
	Notes   []string        `json:"notes,omitempty"`
}

// Text implements Texter.
func (e EvalOut) Text() string { return joinLines(e.Printed, noteLines(e.Notes)) }

// Summary implements Summariser.
func (e EvalOut) Summary() string { return fmt.Sprintf("%.200s", e.Printed) }
