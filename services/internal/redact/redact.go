// Package redact hides credentials in text that is about to be shown or stored.
package redact

import "regexp"

const (
	sensitive = `(?:[\w.-]*(?:password|passwd|secret|token|api[_-]?key|authorization|cookie|session[_-]?id|signature)|pwd|pass)`
	mask      = "[redacted]"
)

var (
	// name=value, as in a query or a form, and "name": "value", as in JSON or a logged object.
	assigned = regexp.MustCompile(`(?i)(\b` + sensitive + `=)[^&#\s"']+`)
	quoted   = regexp.MustCompile(`(?i)(\b` + sensitive + `["']?\s*:\s*["'])(?:[^"'\\]|\\.)+`)
	bearer   = regexp.MustCompile(`(\b(?:Bearer|Basic) )[\w.~+/=-]{12,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`)
	userInfo = regexp.MustCompile(`(://[^/:@\s]*:)[^/@\s]+@`)
)

// Text replaces the values of passwords, tokens and keys, in URLs too.
func Text(text string) string {
	text = assigned.ReplaceAllString(text, "${1}"+mask)
	text = quoted.ReplaceAllString(text, "${1}"+mask)
	text = bearer.ReplaceAllString(text, "${1}"+mask)
	return userInfo.ReplaceAllString(text, "${1}"+mask+"@")
}
