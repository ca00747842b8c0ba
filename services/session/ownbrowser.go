package session

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/target"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/session/internal/secrets"
	"github.com/tabrail/tabrail/services/session/internal/tab"
)

// A session whose browser has ended waits this long for it to be started again.
const restartPatienceMs = 5000

func init() {
	routeSets = append(routeSets, func(s *sessions) []bus.Route {
		return []bus.Route{named(s, ops.Adopt, (*session).adopt), running(s, ops.CDPURL, passedOn(ops.OpenEndpoint))}
	})
}

// asksForManaged reports whether a caller's flags describe a managed browser.
func asksForManaged(given ops.BrowserChoice) bool {
	return given.NoExtension || given.Headless || given.Profile != "" || given.PersistProfile != nil || given.ChromePath != "" || len(given.Flags) > 0
}

// pickOwn returns the user's browser in which a new session starts, or nothing if it gets another kind.
func (s *session) pickOwn(ctx context.Context, config configs.Config, wanted wish) (device string, err error) {
	headless, err := strconv.ParseBool(bus.CallerOf(ctx).Env["TABRAIL_HEADLESS"])
	if err != nil {
		headless = config.Headless
	}
	if !wanted.own.Required && (headless || wanted.connect != nil || asksForManaged(wanted.managed)) {
		return "", nil
	}
	return bus.Call(ctx, s.host.Conn, ops.PickBrowser, wanted.own)
}

func (s *session) adopt(ctx context.Context, in ops.AdoptIn) (out ops.TabOut, err error) {
	ways := 0
	for _, given := range []bool{in.Active, in.TargetURL != "", in.TabID != 0} {
		if given {
			ways++
		}
	}
	if ways != 1 {
		return out, ops.Adopt.Misuse("give one of --active, --target-url and --tab-id")
	}
	b, started, notes, err := s.ensure(ctx, wish{own: ops.PickBrowserIn{Required: true}, bare: true})
	if err != nil {
		return out, err
	}
	id, err := bus.Call(ctx, s.host.Conn, ops.BorrowTab, in)
	if err != nil {
		return out, err
	}
	t, err := b.tabs.AwaitTab(ctx, func(t *tab.Tab) bool { return t.TargetID == target.ID(id) })
	if err == nil {
		_ = t.Main.Batch(ctx, tab.PingCommand) // answered once the relay knows the page; the look meets any refusal
		b.tabs.ForgetNews(t)
		out, err = b.show(ctx, t, "", "")
	}
	if out.Notes = append(notes, out.Notes...); started {
		out.SessionID, out.Mode, out.Session = s.name, b.mode, b.describe().Describe()
	}
	return out, err
}

// cookiesFromBrowser returns one site's cookies from the user's browser, as cookie-import takes them.
func (b *browsing) cookiesFromBrowser(ctx context.Context, domain string) ([]any, error) {
	if b.mode == ops.Extension {
		return nil, fault.New(fault.UnsupportedMode, "the session is in your own browser, and has its cookies already").
			Hint("start a managed one with `tabrail launch --headless -s NAME`, and import there")
	}
	cookies, err := bus.Call(ctx, b.session.host.Conn, ops.BorrowCookies, ops.BorrowCookiesIn{Domain: domain})
	if err != nil {
		return nil, err
	}
	if len(cookies) == 0 {
		return nil, fault.New(fault.NoMatch, "your browser has no cookies for %s", markup.Inline(domain, 200)).Hint("sign in there first, or check the domain")
	}
	for i, cookie := range cookies {
		// Given as a domain, a cookie of one host would spread to its subdomains.
		if !strings.HasPrefix(cookie.Domain, ".") {
			scheme := map[bool]string{true: "https://", false: "http://"}[cookie.Secure]
			cookies[i].URL, cookies[i].Domain = scheme+cookie.Domain, ""
		}
	}
	var entries []any
	raw, err := json.Marshal(cookies)
	return entries, cmp.Or(err, json.Unmarshal(raw, &entries))
}

// logActivity tells the user's browser what a session in it has done. Text that was typed is left out.
func (s *session) logActivity(ctx context.Context, spec *ops.Spec, in any, err *error) {
	_, b := s.state()
	if b == nil || b.mode != ops.Extension || spec.Group == "" {
		return
	}
	entry := cdp.Entry{Summary: s.label(spec, in)}
	if said := bus.CallerOf(ctx).Summary; said != "" {
		entry.Summary += ": " + markup.Inline(secrets.Hide(said), 200)
	}
	if *err != nil {
		entry.Failure = string(fault.From(*err).Code)
	}
	var tabID string
	if chosen, ok := in.(onTab); ok {
		tabID = chosen.TabID()
	}
	to := b.tabs.Link.Browser()
	if t, err := b.tabs.Find(tabID); err == nil {
		to = t.Main
	}
	to.Send(cdp.With(cdp.Log, entry))
}
