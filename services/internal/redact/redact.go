// Package redact hides credentials in text that is about to be shown or stored.
//
// A value is a credential because of its name, its shape, or because it has been seen as one before.
// Length alone makes none, so ids, hashes and paths stay readable.
package redact

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Mask stands for a credential.
const Mask = "[redacted]"

// Secret is a credential that has been found.
type Secret struct {
	Value string
	// Name is what it was called there. It is empty for one known by its shape, or from before.
	Name string
}

// Redactor remembers the credentials that it meets, and hides them wherever they turn up again.
// Its zero value is ready. It is not for concurrent use.
type Redactor struct {
	// Replace gives what stands for a credential. Without it, that is Mask.
	Replace func(Secret) string

	known     memory
	submitted bool
}

// Text hides the credentials in a log line, a URL, a form or JSON.
func Text(text string) string { return new(Redactor).Text(text) }

// span is where a credential lies in a text.
type span struct {
	start, end int
	Secret
	// bare values of JSON need quotes around what replaces them.
	bare bool
}

// Text hides the credentials in a log line, a URL, a form or JSON.
func (r *Redactor) Text(text string) string { return r.hide(text, scan(text, false)) }

// Body hides the credentials in content of a media type. Code stays code: only literals that look random go.
func (r *Redactor) Body(mediaType, content string) string {
	mediaType = strings.ToLower(mediaType)
	is := func(kinds ...string) bool {
		return slices.ContainsFunc(kinds, func(kind string) bool { return strings.Contains(mediaType, kind) })
	}
	if is("json") || json.Valid([]byte(content)) {
		spans := r.learn(scanJSON(content, func(text string) []span { return scan(text, false) }))
		if r.known.size > 0 {
			spans = append(spans, scanJSON(content, func(text string) []span { return r.known.find(text, nil) })...)
		}
		return r.replace(content, spans)
	}
	spans := scan(content, is("script", "html", "css", "svg"))
	switch {
	case is("html", "xml"):
		spans = append(spans, scanMarkup(content, !is("html", "svg"))...)
	case is("multipart"):
		spans = append(spans, scanMultipart(content)...)
	}
	return r.hide(content, spans)
}

// Submitted is Body for what a browser has sent. A password there is never a label, so even a plain word is remembered.
func (r *Redactor) Submitted(mediaType, content string) string {
	r.submitted = true
	defer func() { r.submitted = false }()
	return r.Body(mediaType, content)
}

// Field hides a value if its name is that of a credential, and otherwise the credentials within it.
func (r *Redactor) Field(name, value string) string {
	if classify(name).covers(value, true) {
		return r.hide(value, []span{{end: len(value), Secret: Secret{value, name}}})
	}
	return r.Text(value)
}

// Header hides the credentials in the value of an HTTP header. Cookies keep their names, and an authorization its scheme.
func (r *Redactor) Header(name, value string) string {
	switch lower := strings.ToLower(name); {
	case lower == "cookie" || lower == "set-cookie":
		return r.hide(value, append(cookieSpans(value, 0, lower == "cookie"), scanShapes(value)...))
	case strings.HasPrefix(lower, "access-control-") || strings.HasSuffix(lower, "-authenticate"):
		return r.Text(value)
	case classify(name) == strong && value != "":
		start := schemeLength(value)
		return r.hide(value, []span{{start: start, end: len(value), Secret: Secret{value[start:], name}}})
	}
	return r.Field(name, value)
}

// Cookie hides the value of a cookie. One that scripts cannot read is a credential whatever its name.
func (r *Redactor) Cookie(name, value string, httpOnly bool) string {
	if value == "" {
		return ""
	}
	if httpOnly {
		r.Learn(value)
	}
	return r.hide(value, []span{{end: len(value), Secret: Secret{value, cookiePrefix + name}}})
}

// Learn hides a value from now on, unless it is so plain that ordinary text would go with it.
func (r *Redactor) Learn(value string) {
	if distinctive(value) && !isHidden(value) {
		r.known.add(value)
	}
}

// Know hides a value from now on, however plain it is, if it has six bytes or more.
func (r *Redactor) Know(value string) { r.known.add(value) }

// Known hides only what has been learnt, and learns nothing.
func (r *Redactor) Known(text string) string { return r.replace(text, r.known.find(text, nil)) }

func (r *Redactor) hide(text string, spans []span) string {
	return r.replace(text, r.known.find(text, r.learn(spans)))
}

func (r *Redactor) learn(spans []span) []span {
	for _, s := range spans {
		// Every cookie is hidden where it stands, but a theme or a cart's id is no secret elsewhere.
		if name, cookie := strings.CutPrefix(s.Name, cookiePrefix); !cookie || classify(name) != plain || strings.Contains(strings.ToLower(name), "sess") {
			r.Learn(s.Value)
		}
		if r.submitted && len(s.Value) >= 8 && classify(s.Value) == plain && !isHidden(s.Value) {
			r.Know(s.Value)
		}
	}
	return spans
}

func (r *Redactor) replace(text string, spans []span) string {
	if spans = slices.DeleteFunc(spans, func(s span) bool { return s.Value == "" || isHidden(s.Value) }); len(spans) == 0 {
		return text
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.end <= done {
			continue
		}
		stands := Mask
		if r.Replace != nil {
			stands = r.Replace(s.Secret)
		}
		if s.bare {
			stands = `"` + stands + `"`
		}
		out.WriteString(text[done:max(done, s.start)])
		out.WriteString(stands)
		done = s.end
	}
	return out.String() + text[done:]
}

// ReferencePrefix starts the name of a variable that stands for a credential, as in ${TABRAIL_SECRET_1}.
const ReferencePrefix = "TABRAIL_SECRET_"

func isHidden(value string) bool {
	return value == Mask || strings.HasPrefix(value, "${"+ReferencePrefix) && strings.IndexByte(value, '}') == len(value)-1
}
