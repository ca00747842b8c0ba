package session

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"github.com/tabrail/tabrail/bus/ops"
)

var errExpired = errors.New("it has expired; expires is in seconds since 1970, or -1 for the session")

// sameSites includes the spellings of Chrome's extension API.
var sameSites = map[string]network.CookieSameSite{"": "", "unspecified": "", "strict": "Strict", "lax": "Lax", "none": "None", "no_restriction": "None"}

// parseCookie words its errors without the cookie's value.
func parseCookie(entry any) (*network.CookieParam, error) {
	var given struct {
		ops.Cookie
		Value *string `json:"value"`
		// Browser extensions and WebDriver have their own names for expires.
		ExpirationDate *float64 `json:"expirationDate"`
		Expiry         *float64 `json:"expiry"`
		PartitionKey   any      `json:"partitionKey"`
		// HostOnly outranks the domain's leading dot, which some exports leave out.
		HostOnly *bool `json:"hostOnly"`
	}
	raw, _ := json.Marshal(entry)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(raw, &given)); ok {
		return nil, errors.New(cmp.Or(strings.TrimPrefix(mismatch.Field, "Cookie."), "it") + " has the wrong type")
	}
	expires := *cmp.Or(given.Expires, given.ExpirationDate, given.Expiry, new(0.0))
	address, urlErr := url.Parse(given.URL)
	sameSite, knownSameSite := sameSites[strings.ToLower(given.SameSite)]
	switch {
	case given.Name == "" || strings.ContainsAny(given.Name, " \t\r\n;="):
		return nil, errors.New("it needs a name without spaces, ; or =")
	case given.Value == nil || strings.ContainsAny(*given.Value, "\r\n;"):
		return nil, errors.New("it needs a value without line breaks or ;")
	case given.Domain == "" && (urlErr != nil || address.Scheme != "http" && address.Scheme != "https"):
		return nil, errors.New("it needs a domain, or an http or https url")
	case given.Path != "" && given.Path[0] != '/':
		return nil, errors.New("its path must start with /")
	case expires != 0 && expires != -1 && expires < float64(time.Now().Unix()):
		return nil, errExpired
	case !knownSameSite:
		return nil, errors.New("sameSite must be Strict, Lax or None")
	case sameSite == "None" && !given.Secure:
		return nil, errors.New("sameSite None needs secure")
	}
	cookie := &network.CookieParam{Name: given.Name, Value: *given.Value, Path: given.Path, Secure: given.Secure, HTTPOnly: given.HTTPOnly, SameSite: sameSite}
	if given.HostOnly != nil && *given.HostOnly {
		given.Domain = strings.TrimPrefix(given.Domain, ".")
	} else if given.HostOnly != nil && given.Domain != "" {
		given.Domain = "." + strings.TrimPrefix(given.Domain, ".")
	}
	if given.Domain == "" {
		cookie.URL = given.URL
	} else {
		cookie.Domain, cookie.Path = given.Domain, cmp.Or(given.Path, "/")
	}
	if expires > 0 {
		cookie.Expires = proto.TimeSinceEpoch(expires)
	}
	// Playwright gives a partition as its site, and Chrome and its extensions as an object.
	site, plain := given.PartitionKey.(string)
	crossSite := *cmp.Or(given.CrossSiteAncestor, new(true))
	if key, ok := given.PartitionKey.(map[string]any); ok {
		site, _ = key["topLevelSite"].(string)
		crossSite = key["hasCrossSiteAncestor"] != false
	} else if !plain && given.PartitionKey != nil {
		return nil, errors.New("partitionKey has the wrong type")
	}
	if site != "" {
		cookie.PartitionKey = &network.CookiePartitionKey{TopLevelSite: site, HasCrossSiteAncestor: crossSite}
	}
	return cookie, nil
}
