// Package jar reads the cookies that a user supplies.
package jar

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tabrail/tabrail/configs"
)

// Entries takes a JSON list, a saved storage state, or the text of a file with either or in Netscape's format.
func Entries(given any) ([]any, error) {
	given, err := decoded(given)
	if err != nil {
		return nil, err
	}
	if state, wrapped := given.(map[string]any); wrapped {
		given = state["cookies"]
	}
	entries, isList := given.([]any)
	if !isList {
		return nil, errors.New(`the cookies must be a JSON list, an object with one under "cookies", or a cookies.txt`)
	}
	return entries, nil
}

// HasStorage reports whether the cookies come in a storage state that holds localStorage too.
func HasStorage(given any) bool {
	given, _ = decoded(given)
	state, _ := given.(map[string]any)
	origins, _ := state["origins"].([]any)
	return slices.ContainsFunc(origins, func(origin any) bool {
		site, _ := origin.(map[string]any)
		items, _ := site["localStorage"].([]any)
		return len(items) > 0
	})
}

func decoded(given any) (value any, err error) {
	text, isText := given.(string)
	if !isText {
		return given, nil
	} else if !configs.StartsAsJSON(text) {
		return netscapeCookies(text)
	}
	if err := configs.Decode([]byte(text), &value); err != nil {
		return nil, fmt.Errorf("the cookies are not JSON: %w", err)
	}
	return value, nil
}

// netscapeCookies reads a cookies.txt. Its errors name no value.
func netscapeCookies(text string) (entries []any, err error) {
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line, httpOnly := strings.CutPrefix(strings.TrimLeft(line, " "), "#HttpOnly_")
		if strings.TrimSpace(line) == "" || strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Split(line, "\t")
		if len(fields) == 1 { // an editor has made spaces of the tabs
			fields = strings.Fields(line)
		}
		if len(fields) == 6 { // and may have dropped the last, before an empty value
			fields = append(fields, "")
		}
		var expires float64
		if len(fields) == 7 && fields[4] != "" {
			expires, err = strconv.ParseFloat(fields[4], 64)
		}
		if len(fields) != 7 || err != nil || math.IsNaN(expires) || math.IsInf(expires, 0) {
			return nil, fmt.Errorf("the cookies are neither JSON nor a cookies.txt, whose line %d would need domain, subdomains, path, secure, expiry, name and value, with tabs between", i+1)
		}
		subdomains, first := strconv.ParseBool(strings.ToLower(strings.TrimSpace(fields[1])))
		secure, second := strconv.ParseBool(strings.ToLower(strings.TrimSpace(fields[3])))
		if first != nil || second != nil {
			return nil, fmt.Errorf("line %d of the cookies.txt needs TRUE or FALSE in its second and fourth columns", i+1)
		}
		domain := strings.TrimPrefix(fields[0], ".")
		if subdomains {
			domain = "." + domain
		}
		entries = append(entries, map[string]any{
			"domain": domain, "path": fields[2], "secure": secure, "expires": expires, "name": fields[5], "value": fields[6], "httpOnly": httpOnly,
		})
	}
	if len(entries) == 0 {
		return nil, errors.New("there is no cookie in it")
	}
	return entries, nil
}

// Configured returns the content of providers.cookieSource, and where that is.
func Configured(home configs.Home, config configs.Providers) (raw []byte, source string, err error) {
	var name string
	_ = json.Unmarshal(config.CookieSource.Value, &name) // inline cookies are a list
	switch config.CookieSource.Type {
	case "inline":
		return config.CookieSource.Value, "providers.cookieSource", nil
	case "env":
		name = cmp.Or(name, "OPENDEVBROWSER_PROVIDER_COOKIES")
		return []byte(os.Getenv(name)), "the kernel's variable " + name, nil
	}
	path := configs.Expand(cmp.Or(name, "provider-cookies.json"), filepath.Dir(home.ConfigFile()))
	raw, err = os.ReadFile(path)
	return raw, path, err
}
