// Package redact hides credentials in text that is about to be shown or stored.
package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// A name such as access_token, password_confirmation or user[password].
	name = `\b(?:[\w.-]*(?:password|passwd|passphrase|secret|token|(?:api|access|private)[_-]?key|authorization|cookie|session[_-]?id|signature|credential)` +
		`(?:[_-]?(?:confirm\w*|key|\d))?|pwd|pass|sig)(?:\]|%5D)?`
	mask = "[redacted]"
)

type rule struct {
	pattern     *regexp.Regexp
	replacement string
}

// Compiled on first use, since every tabraild process links this package.
var rules = sync.OnceValue(func() []rule {
	after := func(lead, value string) rule {
		return rule{regexp.MustCompile(`(` + lead + `)` + value), "${1}" + mask}
	}
	return []rule{
		// "name": "value", as in JSON or a logged object; then the same inside a JSON string.
		after(`(?i)`+name+`["']?\s*[:=]\s*"`, `(?:[^"\\]|\\.)+`),
		after(`(?i)`+name+`["']?\s*[:=]\s*'`, `(?:[^'\\]|\\.)+`),
		after(`(?i)`+name+`\\"\s*:\s*\\"`, `(?:[^"\\]|\\[^"])+`),
		after(`(?i)`+name+`"\s*:\s*`, `\d+`),
		// name=value, as in a query or a form.
		after(`(?i)`+name+`=`, `[^&#\s"'][^&#\s"]*`),
		after(`\b(?:Bearer|Basic) `, `[\w.~+/=-]{12,}`),
		after(`\b`, `eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`),
		{regexp.MustCompile(`(://[^/:@\s]*:)[^/?#\s]+@`), "${1}" + mask + "@"},
	}
})

// cues are in every text that a rule matches. Most have none, and skip patterns that cost a microsecond a byte.
var cues = []string{"pass", "pwd", "secret", "token", "key", "authorization", "cookie", "session", "sig", "credential", "bearer ", "basic ", "eyj", "@"}

// Text replaces the values of passwords, tokens and keys, in URLs too.
func Text(text string) string {
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(lower, cue) }) {
		return text
	}
	for _, rule := range rules() {
		text = rule.pattern.ReplaceAllString(text, rule.replacement)
	}
	return text
}
