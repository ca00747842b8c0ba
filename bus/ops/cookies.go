package ops

import (
	"fmt"
	"strings"
)

// The operations on a session's cookies.
var (
	CookieImport = declare[CookieImportIn, CookieImportOut](Spec{
		Name: "cookie-import", Group: Sessions, Acts: true,
		Summary: "Add cookies to the session",
		Details: "The cookies are a JSON list of {name, value, url or domain, path, expires, httpOnly, secure, sameSite}.\n" +
			"A cookies.txt, the JSON of cookie-export extensions and a Playwright storage state are read too; for a state's\n" +
			"localStorage, use storage-load. --from-browser copies one site's cookies from your own browser, if you approve that site.",
		Examples: []string{
			"--cookies-file cookies.json", "--from-browser --domain example.com",
			`--cookies '[{"name":"sid","value":"42","url":"https://example.com"}]'`,
		},
	})
	CookieList = declare[CookieListIn, CookieListOut](Spec{
		Name: "cookie-list", Group: Sessions, Privileged: true,
		Summary: "List the session's cookies, with their values", Examples: []string{"", "--url https://example.com"},
	})
)

// Cookie is a cookie as it is imported and listed.
type Cookie struct {
	Name     string   `json:"name"`
	Value    string   `json:"value"`
	URL      string   `json:"url,omitempty"`
	Domain   string   `json:"domain,omitempty"`
	Path     string   `json:"path,omitempty"`
	Expires  *float64 `json:"expires,omitempty"`
	HTTPOnly bool     `json:"httpOnly"`
	Secure   bool     `json:"secure"`
	SameSite string   `json:"sameSite,omitempty"`
	// PartitionKey is the site inside whose pages alone the cookie exists. The two names are Playwright's.
	PartitionKey      string `json:"partitionKey,omitempty"`
	CrossSiteAncestor *bool  `json:"_crHasCrossSiteAncestor,omitempty"`
}

// CookieImportIn is the input of CookieImport.
type CookieImportIn struct {
	// Cookies is decoded entry by entry, so that one bad entry can be named and skipped.
	Cookies     any    `json:"cookies,omitempty" file:"cookies-file" is:"text" help:"the cookies: a JSON list, a storage state or a cookies.txt"`
	FromBrowser bool   `json:"fromBrowser,omitempty" is:"privileged" help:"copy them from your own browser, through the extension"`
	Domain      string `json:"domain,omitempty" help:"the site whose cookies to copy"`
	Strict      *bool  `json:"strict,omitempty" default:"true" help:"false: skip bad entries instead of importing none"`
	RequestID   string `json:"requestId,omitempty" is:"hidden"`
}

// CookieImportOut is the output of CookieImport.
type CookieImportOut struct {
	RequestID string      `json:"requestId"`
	Imported  int         `json:"imported"`
	Rejected  []Rejection `json:"rejected"`
	Warnings  []string    `json:"warnings,omitempty"`
}

// Rejection says why an entry was not imported.
type Rejection struct {
	Index  int    `json:"index"`
	Reason string `json:"reason"`
}

func (r Rejection) String() string { return fmt.Sprintf("cookie at index %d: %s", r.Index, r.Reason) }

// Text implements Texter.
func (o CookieImportOut) Text() string {
	var skipped []string
	for _, rejection := range o.Rejected {
		skipped = append(skipped, "skipped "+rejection.String())
	}
	return joinLines(fmt.Sprintf("cookies imported: %d", o.Imported), noteLines(skipped), noteLines(o.Warnings))
}

// CookieListIn is the input of CookieList.
type CookieListIn struct {
	URLs      []string `json:"urls,omitempty" arg:"1" flag:"url" is:"commas" help:"only the cookies sent to this URL; may be repeated"`
	RequestID string   `json:"requestId,omitempty" is:"hidden"`
}

// CookieListOut is the output of CookieList.
type CookieListOut struct {
	RequestID string   `json:"requestId"`
	Cookies   []Cookie `json:"cookies"`
	Count     int      `json:"count"`
}

// Text implements Texter.
func (o CookieListOut) Text() string {
	lines := []string{o.Summary()}
	for _, cookie := range o.Cookies {
		line := fmt.Sprintf("%s%s %q", cookie.Domain, cookie.Path, cookie.Name+"="+cookie.Value)
		if cookie.PartitionKey != "" {
			line += " only inside " + cookie.PartitionKey
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// Summary implements Summariser.
func (o CookieListOut) Summary() string { return fmt.Sprintf("cookies: %d", o.Count) }
