package choice

import (
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tabrail/tabrail/bus/fault"
)

var (
	// A colon followed by a port number ends a host, not a scheme.
	hasScheme = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+):(?:$|\D|\d+[^\d/?#])`)
	// These name no host, so there is nothing to check.
	hostless = []string{"file", "about", "data", "blob", "chrome", "view-source"}
)

// URL turns what a person would type in the address bar, or a file's path relative to dir, into a URL.
func URL(typed, dir string) (string, error) {
	typed = strings.TrimSpace(typed)
	bad := func(why string) (string, error) {
		return "", fault.New(fault.Usage, "%.200q is not a URL: %s", typed, why).Hint("give one such as https://example.com, localhost:3000 or ./page.html")
	}
	path := typed
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String(), nil
	}
	if filepath.IsAbs(typed) || strings.HasPrefix(typed, ".") {
		return bad("there is no such file")
	}

	full, scheme := "//"+typed, ""
	if match := hasScheme.FindStringSubmatch(typed); match != nil {
		full, scheme = typed, strings.ToLower(match[1])
	}
	switch {
	case slices.Contains(hostless, scheme):
		return typed, nil
	case scheme != "" && scheme != "http" && scheme != "https":
		return bad("the scheme " + scheme + " is not one that shows a page")
	}
	// Only the host is checked: browsers accept paths and queries that a strict parser refuses.
	_, rest, slashes := strings.Cut(full, "//")
	parsed, err := url.Parse("//" + rest[:strings.IndexAny(rest+"/", "/?#")])
	if !slashes || err != nil || parsed.Hostname() == "" {
		return bad("it has no valid host")
	}
	if scheme != "" {
		return typed, nil
	}
	host := strings.ToLower(parsed.Hostname())
	if _, err := netip.ParseAddr(host); err == nil || !strings.Contains(host, ".") || strings.HasSuffix(host, ".localhost") {
		return "http:" + full, nil
	}
	return "https:" + full, nil
}
