package harness

import (
	"context"
	"io"
	"mime"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"
)

// Pages gives the content of each path. In it, {{OTHER}} stands for the same server as another site.
type Pages map[string]string

// Site is a loopback server. Handlers can be added to it.
type Site struct {
	*http.ServeMux
	// URL has no trailing slash.
	URL string
}

// Serve starts a site that lasts as long as the test. A path without an extension is HTML.
func Serve(t testing.TB, pages Pages) *Site {
	site := &Site{ServeMux: http.NewServeMux()}
	server := httptest.NewUnstartedServer(site)
	// Close waits for handlers, and an open page asks again at once for what was cut off, so each ends with the test.
	server.Config.BaseContext = func(net.Listener) context.Context { return t.Context() }
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	site.URL = server.URL
	for name, content := range pages {
		site.HandleFunc(strings.TrimSuffix(name, "/")+map[bool]string{true: "/{$}"}[name == "/"], func(w http.ResponseWriter, r *http.Request) {
			other := strings.Replace(r.Host, "127.0.0.1", "localhost", 1)
			if other == r.Host {
				other = strings.Replace(r.Host, "localhost", "127.0.0.1", 1)
			}
			kind, body := mime.TypeByExtension(path.Ext(name)), strings.ReplaceAll(content, "{{OTHER}}", "http://"+other)
			if kind == "" {
				kind, body = "text/html; charset=utf-8", "<!doctype html>"+body
			}
			w.Header().Set("Content-Type", kind)
			_, _ = io.WriteString(w, body) //nolint:gosec // the test's own page
		})
	}
	return site
}

// Open shows one page of HTML in a new session, and returns the first look at it.
func Open(t testing.TB, html string) (*CLI, string) {
	t.Helper()
	return OpenSite(t, Pages{"/": html})
}

// OpenSite is Open for the page "/" of several.
func OpenSite(t testing.TB, pages Pages) (*CLI, string) {
	t.Helper()
	site := Serve(t, pages)
	c := Session(t)
	return c, c.Run("open", site.URL)
}
