package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"slices"
	"strings"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/internal/jar"
)

func importCookies(ctx context.Context, b *browsing, in ops.CookieImportIn) (ops.CookieImportOut, error) {
	out := ops.CookieImportOut{RequestID: cmp.Or(in.RequestID, rand.Text()), Rejected: []ops.Rejection{}}
	switch {
	case in.FromBrowser == (in.Cookies != nil):
		return out, ops.CookieImport.Misuse("cookie-import needs either --cookies (or --cookies-file), or --from-browser with --domain")
	case in.FromBrowser == (in.Domain == ""):
		return out, ops.CookieImport.Misuse("--from-browser and --domain go together")
	case in.FromBrowser:
		entries, err := b.cookiesFromBrowser(ctx, in.Domain)
		if err != nil {
			return out, err
		}
		in.Cookies, in.Strict = entries, new(false) // the user cannot correct an odd one
	}
	entries, err := jar.Entries(in.Cookies)
	if err != nil {
		return out, ops.CookieImport.Misuse("%v", err)
	}
	if jar.HasStorage(in.Cookies) {
		out.Warnings = []string{"the state also holds localStorage, which was not imported; `storage-load FILE` loads both"}
	}
	cookies := make([]*network.CookieParam, len(entries))
	for i, entry := range entries {
		var err error
		if cookies[i], err = parseCookie(entry); err != nil {
			out.Rejected = append(out.Rejected, ops.Rejection{Index: i, Reason: err.Error()})
		}
	}
	var before []*network.Cookie
	if *in.Strict {
		if failure := strictFailure(out.Rejected); failure != nil {
			return out, failure
		} else if len(entries) > 0 && len(out.Rejected) == len(entries) {
			return out, fault.New(fault.BadValue, "%s", out.Rejected[0]).Hint("sign in again, and save the cookies anew")
		}
		if before, err = cookiesFor(ctx, b, nil); err != nil {
			return out, err
		}
	}
	refused, err := setCookies(ctx, b, cookies)
	if err != nil {
		return out, err
	}
	// They are read back, since Chrome drops some without a word.
	after, err := cookiesFor(ctx, b, nil)
	if err != nil {
		return out, fault.From(err).With(fault.Unknown)
	}
	stored := map[cookieMark]bool{}
	for _, cookie := range after {
		stored[markOf(asParam(cookie))] = true
	}
	for i, cookie := range cookies {
		if cookie != nil && !refused[i] && stored[markOf(cookie)] {
			out.Imported++
		} else if cookie != nil {
			out.Rejected = append(out.Rejected, ops.Rejection{Index: i, Reason: whyRefused(cookie)})
		}
	}
	slices.SortFunc(out.Rejected, func(a, b ops.Rejection) int { return a.Index - b.Index })
	failure := strictFailure(out.Rejected)
	if !*in.Strict || failure == nil {
		return out, nil
	}
	// Only the browser knows all its rules, so what it has taken is taken back.
	if refused, err := setCookies(ctx, b, undoing(cookies, before, after)); err != nil || len(refused) > 0 {
		return out, failure.With(fault.Partial).Explain("some of the others could not be taken back")
	}
	return out, failure
}

// strictFailure names the bad entries, if there are any. A cookie that has expired since its file was saved is no mistake.
func strictFailure(rejected []ops.Rejection) *fault.Error {
	const mostNamed = 5
	var bad []string
	for _, rejection := range rejected {
		if rejection.Reason != errExpired.Error() {
			bad = append(bad, rejection.String())
		}
	}
	if len(bad) == 0 {
		return nil
	} else if len(bad) > mostNamed {
		bad = append(bad[:mostNamed], fmt.Sprintf("and %d more", len(bad)-mostNamed))
	}
	return fault.New(fault.BadValue, "%s", strings.Join(bad, "; ")).Hint("correct that, or skip bad entries with --strict=false")
}

// setCookies sends one at a time, since Chrome refuses a list as a whole. It passes over those that are nil.
func setCookies(ctx context.Context, b *browsing, cookies []*network.CookieParam) (refused map[int]bool, err error) {
	sent := map[int]*cdp.Pending{}
	for i, cookie := range cookies {
		if cookie != nil {
			sent[i] = b.tabs.Link.Browser().Send(cdp.With(storage.SetCookies, storage.SetCookiesParams{Cookies: []*network.CookieParam{cookie}}))[0]
		}
	}
	refused = map[int]bool{}
	for i, pending := range sent {
		if err := pending.Wait(ctx, nil); fault.Is(err, fault.ReadOnlySession, fault.Paused) {
			return nil, err
		} else if err != nil {
			refused[i] = true
		}
	}
	return refused, nil
}

// cookieMark finds a cookie that was sent among those stored. The value counts, since an older one of the same name is no proof.
type cookieMark struct{ name, value, host string }

func markOf(cookie *network.CookieParam) cookieMark {
	return cookieMark{cookie.Name, cookie.Value, hostOf(cookie)}
}

// cookieSlot is what the browser keeps only one cookie for.
type cookieSlot struct {
	name, domain, path string
	partition          network.CookiePartitionKey
}

func slotOf(c *network.Cookie) cookieSlot {
	return cookieSlot{c.Name, c.Domain, c.Path, *cmp.Or(c.PartitionKey, &network.CookiePartitionKey{})}
}

func asParam(c *network.Cookie) *network.CookieParam {
	return &network.CookieParam{
		Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HTTPOnly, SameSite: c.SameSite,
		Expires: proto.TimeSinceEpoch(max(c.Expires, 0)), Priority: c.Priority, PartitionKey: c.PartitionKey,
	}
}

// undoing returns the writes that remove what an import has added, and bring back what it has replaced or crowded out.
// What a page has set meanwhile stays.
func undoing(sent []*network.CookieParam, before, after []*network.Cookie) (writes []*network.CookieParam) {
	imported := map[cookieMark]bool{}
	for _, cookie := range sent {
		if cookie != nil {
			imported[markOf(cookie)] = true
		}
	}
	lost := map[cookieSlot]*network.Cookie{}
	for _, cookie := range before {
		lost[slotOf(cookie)] = cookie
	}
	for _, cookie := range after {
		if written := asParam(cookie); !imported[markOf(written)] {
			delete(lost, slotOf(cookie))
		} else if lost[slotOf(cookie)] == nil {
			written.Expires = 1 // a date in the past removes it
			writes = append(writes, written)
		}
	}
	for _, cookie := range lost {
		writes = append(writes, asParam(cookie))
	}
	return writes
}

// whyRefused gives the likely reason, since the browser gives none.
func whyRefused(cookie *network.CookieParam) string {
	const largest = 4096
	switch name := strings.ToLower(cookie.Name); {
	case len(cookie.Name)+len(cookie.Value) > largest:
		return fmt.Sprintf("its name and value are over %d bytes", largest)
	case strings.HasPrefix(name, "__host-"):
		return "the browser refused it (__Host- needs secure, the path / and a domain without a leading dot)"
	case strings.HasPrefix(name, "__secure-") && !cookie.Secure:
		return "a name with __Secure- needs secure"
	}
	return "the browser refused it, or a later entry replaced it"
}

func hostOf(cookie *network.CookieParam) string {
	if parsed, err := url.Parse(cookie.URL); err == nil && cookie.Domain == "" {
		return strings.ToLower(parsed.Hostname())
	}
	return strings.ToLower(strings.TrimPrefix(cookie.Domain, "."))
}

func listCookies(ctx context.Context, b *browsing, in ops.CookieListIn) (ops.CookieListOut, error) {
	out := ops.CookieListOut{RequestID: cmp.Or(in.RequestID, rand.Text()), Cookies: []ops.Cookie{}}
	found, err := cookiesFor(ctx, b, in.URLs)
	for _, c := range found {
		cookie := ops.Cookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: &c.Expires, HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: string(c.SameSite),
		}
		if key := c.PartitionKey; key != nil {
			cookie.PartitionKey, cookie.CrossSiteAncestor = key.TopLevelSite, &key.HasCrossSiteAncestor
		}
		out.Cookies = append(out.Cookies, cookie)
	}
	slices.SortFunc(out.Cookies, func(a, b ops.Cookie) int { return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Name, b.Name)) })
	out.Count = len(out.Cookies)
	return out, err
}

func cookiesFor(ctx context.Context, b *browsing, urls []string) ([]*network.Cookie, error) {
	if len(urls) == 0 {
		all, err := cdp.Call(ctx, b.tabs.Link.Browser(), storage.GetCookies, storage.GetCookiesParams{})
		return all.Cookies, err
	}
	for _, given := range urls {
		if parsed, err := url.Parse(given); err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return nil, ops.CookieList.Misuse("%q is not an http or https URL", given)
		}
	}
	t, err := b.tabs.Find("")
	if err != nil {
		return nil, err
	}
	matching, err := cdp.Call(ctx, t.Main, network.GetCookies, network.GetCookiesParams{URLs: urls})
	return matching.Cookies, err
}
