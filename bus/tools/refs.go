package tools

import (
	"regexp"
	"strings"

	"github.com/tabrail/tabrail/bus/lazy"
)

// A control is its ref, its role and perhaps its name. Page text cannot take this form, since its brackets are escaped.
var control = lazy.Regexp(`\[r(\d+)\] ([a-z][\w-]*)((?: "(?:[^"\\\n]|\\.)*")?)`)

// ownRefs is tabrail's style, for page text that no service has escaped.
var ownRefs = newRefStyle("r", "$0", `(\[[\p{Cf}\p{M}]*)([rR][\p{Cf}\p{M}]*\d[\d\p{Cf}\p{M}]*\])`)

// refStyle is another tool's way to write refs. The numbers are tabrail's, so refs hold across profiles.
type refStyle struct {
	// prefix comes before the number in a ref that an agent gives.
	prefix string
	// template writes a control from its number, role and name: $1, $2 and $3.
	template string
	// imitation finds page text that would pass for a ref in this style, in two halves.
	imitation func() *regexp.Regexp
}

func newRefStyle(prefix, template, imitation string) refStyle {
	return refStyle{prefix, template, lazy.Regexp(imitation)}
}

// escape keeps page text from passing for a ref.
func (s refStyle) escape(text string) string { return s.imitation().ReplaceAllString(text, `$1\$2`) }

// write puts the refs of a snapshot or a reply in this style.
func (s refStyle) write(text string) string {
	return control().ReplaceAllString(s.escape(text), s.template)
}

// read returns the target that a ref in this style stands for. Any other target stays as it is.
func (s refStyle) read(ref string) string {
	if number, found := strings.CutPrefix(strings.Trim(ref, "@[] "), s.prefix); found && strings.Trim(number, "0123456789") == "" {
		return "r" + number
	}
	return ref
}

// cut keeps the first characters of a text, and says so if there were more.
func cut(text string, limit int) string {
	for index := range text {
		if limit--; limit < 0 {
			return text[:index] + "\n… cut here; ask for less"
		}
	}
	return text
}
