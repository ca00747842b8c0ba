package extension_test

import (
	"context"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestSitePermissions(t *testing.T) {
	t.Parallel()
	c, p := harness.OwnBrowser(t)
	site := serveWeb(t, harness.Pages{
		"/":       `<a href="/to?site=link.test">Onward</a>`,
		"/framed": `<p>Outer</p><iframe src="/to?site=frame.test"></iframe>`,
	})
	options := p.Open(optionsURL, false)
	unvisited := func(t *testing.T, host string) {
		t.Helper()
		if hits := site.hitsOf(host); hits > 0 {
			t.Errorf("%s got %d requests", host, hits)
		}
	}

	step(t, c, p, "answers", func(t *testing.T, c *harness.CLI) {
		c.Run("open", site.URL)
		wait := begin(c, "open", site.at("once.test", "/account"))
		question := p.Question()
		c.Has(question.Text(), "session answers", "once.test", "Allow once", "Allow for this session", "Always allow", "Deny")
		question.Press("Enter") // as if it was meant for another window
		c.Has(wait().Stderr, "[site_denied]", "once.test")
		question.AwaitClosed()
		unvisited(t, "once.test")
		c.Has(c.Run("snapshot"), "Onward")

		c.Has(answering(c, p, "once", "open", site.at("once.test", "/account")), "Balance at once.test")
		c.Has(c.Run("reload"), "Balance")
		c.Has(answering(c, p, "session", "open", site.at("www.session.test", "/account")), "Balance")
		c.Has(answering(c, p, "always", "open", site.at("always.test", "/account")), "Balance")
		c.Run("open", site.at("session.test", "/account"))
		c.Has(answering(c, p, "deny", "open", site.at("once.test", "/account")), "site_denied")
		c.Has(answering(c, p, "deny", "open", site.at("sub.session.test", "/account")), "site_denied")
		cookies := c.Run("cookie-list")
		c.Has(cookies, "secret-of-always.test", "secret-of-session.test")
		c.Lacks(cookies, "once.test")

		other := c.In("other")
		defer other.Run("disconnect")
		other.Run("open", site.at("always.test", "/account"))
		c.Has(answering(other, p, "deny", "open", site.at("session.test", "/account")), "site_denied")

		options.Click(`[aria-label="Revoke session.test"]`)
		options.Await(`!document.querySelector('[aria-label="Revoke session.test"]')`)
		c.Has(answering(c, p, "deny", "snapshot"), "site_denied")
		c.Lacks(c.Run("tabs"), "Ada", "/account")
		c.Has(answering(c, p, "once", "eval", "document.title"), "Account of Ada")
		// That page comes back with no request, or with one; it needs approval either way.
		c.Run("open", site.URL)
		c.Has(answering(c, p, "once", "back"), "Balance at session.test")
	})

	step(t, c, p, "redirects", func(t *testing.T, c *harness.CLI) {
		c.Run("open", site.URL)
		c.Has(answering(c, p, "deny", "open", site.URL+"/to?site=hop.test"), "[site_denied]", "hop.test")
		c.Has(answering(c, p, "deny", "click", "text=Onward"), "! the tab keeps its page: the user denied the use of link.test")
		unvisited(t, "hop.test")
		unvisited(t, "link.test")
		c.Has(answering(c, p, "once", "click", "text=Onward"), "Balance at link.test")

		wait := begin(c, "open", site.URL+"/framed")
		c.Has(p.Answer("deny"), "frame.test")
		c.Has(wait().Stdout+c.Run("wait"), "Outer", "a frame was not loaded")
		unvisited(t, "frame.test")
		c.Has(c.Run("open", site.at("always.test", "/framed"))+c.Run("wait", "--text", "Balance at frame.test"), "Balance at frame.test")

		c.Run("open", site.URL)
		c.Run("eval", `void open('/to?site=popup.test')`)
		// If the popup has loaded before the debugger reaches it, only a command for it raises the question.
		harness.Eventually(t, "the session has the popup", func() bool { return strings.Contains(c.Run("tabs"), "t2 ") })
		wait = begin(c, "wait", "--text", "Balance", "--target-id", "t2", "--timeout-ms", "3000")
		c.Has(p.Answer("deny"), "popup.test")
		c.Lacks(wait().Stdout+c.Run("tabs"), "Balance", "Ada")
	})

	step(t, c, p, "lists", func(t *testing.T, c *harness.CLI) {
		c.Run("open", site.at("always.test", "/account"))
		options.Submit("#blocked-form input", " HTTPS://Always.Test/login ")
		harness.Eventually(t, "the open tab is barred", func() bool { return strings.Contains(c.Try("snapshot").Stderr, "[site_blocked]") })
		c.Fail("site_blocked", "open", site.URL+"/to?site=sub.always.test")
		unvisited(t, "sub.always.test")
		options.Click(`[aria-label="Remove always.test"]`)
		harness.Eventually(t, "the tab is free", func() bool { return strings.Contains(c.Try("snapshot").Stdout, "Balance") })

		wait := begin(c, "open", site.at("mybank.test", "/account"))
		c.Lacks(p.Answer("once"), "Always", "this session")
		c.Has(wait().Stdout, "Balance")
	})

	step(t, c, p, "silence", func(_ *testing.T, c *harness.CLI) {
		c.Run("open", site.URL)
		wait := begin(c, "open", site.at("shut.test", "/account"))
		p.Question().Close()
		c.Has(wait().Stderr, "[site_denied]")

		c.Fail("approval_needed", "open", site.at("late.test", "/account"), "--timeout-ms", "1000")
		p.Answer("once")
		c.Has(c.Run("open", site.at("late.test", "/account")), "Balance")

		c.Put("config.jsonc", `{"approvalSeconds": 1}`)
		defer c.Put("config.jsonc", `{}`)
		c.Has(c.Fail("site_denied", "open", site.at("quiet.test", "/account")), "did not answer")
		harness.Eventually(c.T, "the question is withdrawn", func() bool { return len(p.Targets("ask.html")) == 0 })
	})

	step(t, c, p, "elicitation", func(t *testing.T, c *harness.CLI) {
		answers := make(chan *sdk.ElicitResult, 1)
		agent, err := sdk.NewClient(&sdk.Implementation{Name: "agent"}, &sdk.ClientOptions{
			ElicitationHandler: func(_ context.Context, asked *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
				c.Has(asked.Params.Message, ".test", "session elicitation")
				return <-answers, nil
			},
		}).Connect(t.Context(), &sdk.CommandTransport{Command: c.Command("mcp")}, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer agent.Close()
		open := func(host string, answer *sdk.ElicitResult) string {
			answers <- answer
			result, err := agent.CallTool(t.Context(), &sdk.CallToolParams{Name: "open", Arguments: map[string]string{"url": site.at(host, "/account")}})
			if err != nil {
				t.Fatal(err)
			}
			return result.Content[0].(*sdk.TextContent).Text
		}
		c.Has(open("asked.test", &sdk.ElicitResult{Action: "accept", Content: map[string]any{"decision": "session"}}), "Balance at asked.test")
		c.Has(open("declined.test", &sdk.ElicitResult{Action: "decline"}), "denied")
		unvisited(t, "declined.test")
		if windows := p.Targets("ask.html"); len(windows) > 0 {
			t.Error("the browser asked too")
		}
	})

	mine := p.Open(site.at("mine.test", "/account"), true)
	step(t, c, p, "adopt", func(_ *testing.T, c *harness.CLI) {
		denied := answering(c, p, "deny", "session", "adopt", "--active")
		c.Has(denied, "site_denied")
		c.Lacks(denied, "mine.test")
		c.Has(answering(c, p, "once", "session", "adopt", "--target-url", "mine.test"), "Balance at mine.test")
	})

	step(t, c, p, "cookies", func(_ *testing.T, c *harness.CLI) {
		mine.Eval(`document.cookie = 'wide=1; Domain=mine.test; Path=/deep'`)
		p.Open(site.at("sub.mine.test", "/account"), false)
		c.Run("launch", "--headless")
		c.Fail("usage", "cookie-import", "--from-browser")
		c.Has(answering(c, p, "deny", "cookie-import", "--from-browser", "--domain", "mine.test"), "site_denied")
		c.Has(c.Run("cookie-list"), "cookies: 0")
		c.Has(answering(c, p, "once", "cookie-import", "--from-browser", "--domain", "https://www.mine.test/"), "cookies imported: 2")
		c.Has(c.Run("cookie-list"), "cookies: 2", "\n"+`mine.test/ "sid=secret-of-mine.test"`, `.mine.test/deep "wide=1"`)
		c.Has(answering(c, p, "once", "cookie-import", "--from-browser", "--domain", "test"), "no cookies")
	})
}
