package pages_test

import (
	"strconv"
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

// recorder gives every page say(text), which tells the top page what really happened.
const recorder = `<script>
var said = [], $ = id => document.getElementById(id);
var say = text => top === window ? void said.push(text) : top.postMessage(text, '*');
addEventListener('message', event => said.push(event.data));
</script>`

// page is an open page and the last snapshot of it.
type page struct {
	*harness.CLI
	site *harness.Site
	look string
}

func open(t *testing.T, html string) *page {
	t.Helper()
	return openSite(t, harness.Pages{"/": html}, nil)
}

func openSite(t *testing.T, pages harness.Pages, extend func(*harness.Site)) *page {
	t.Helper()
	t.Parallel()
	for path, html := range pages {
		pages[path] = recorder + html
	}
	p := &page{CLI: harness.Session(t), site: harness.Serve(t, pages)}
	if extend != nil {
		extend(p.site)
	}
	p.look = p.Run("open", p.site.URL)
	return p
}

// ref finds a ref in the last snapshot.
func (p *page) ref(words string) string {
	p.T.Helper()
	return p.Ref(p.look, words)
}

// again takes a new snapshot.
func (p *page) again() string {
	p.T.Helper()
	p.look = p.Run("snapshot", "--all")
	return p.look
}

// said checks everything that the page has recorded. Messages from frames take a moment to arrive.
func (p *page) said(want string) {
	p.T.Helper()
	p.Is("for (let i = 0; i < 200 && said.join('|').length < "+strconv.Itoa(len([]rune(want)))+"; i++) await new Promise(go => setTimeout(go, 10)); said.join('|')", want)
}
