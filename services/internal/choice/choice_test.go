package choice

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
)

func TestURL(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"page.html", "50% #1.html"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	folder := "file://" + dir
	for typed, want := range map[string]string{
		" example.com/a b?c=%zz\n":    "https://example.com/a b?c=%zz",
		"example.com:8443":            "https://example.com:8443",
		"example.com/index.html":      "https://example.com/index.html",
		"localhost:3000/signup":       "http://localhost:3000/signup",
		"app.localhost?next=http://a": "http://app.localhost?next=http://a",
		"127.0.0.1:8080":              "http://127.0.0.1:8080",
		"[::1]:8080/":                 "http://[::1]:8080/",
		"HTTP://Example.com":          "HTTP://Example.com",
		"about:blank":                 "about:blank",
		"data:text/html,<p>a/b":       "data:text/html,<p>a/b",
		"page.html":                   folder + "/page.html",
		dir + "/page.html":            folder + "/page.html",
		"./page.html?tab=2#end":       folder + "/page.html?tab=2#end",
		"50% #1.html":                 folder + "/50%25%20%231.html",
		"http://host/../../page.html": "http://host/../../page.html",
	} {
		if got, err := URL(typed, dir); got != want || err != nil {
			t.Errorf("%q is %q (%v), want %q", typed, got, err, want)
		}
	}
	for typed, cause := range map[string]string{
		"": "no valid host", "http://": "no valid host", "two words": "no valid host", "http:example.com": "no valid host",
		"javascript:alert(1)": "scheme javascript", "htps://example.com": "scheme htps",
		"./missing": "no such file", "missing.html": "no such file", "missing.html#top": "no such file", dir: "no such file",
	} {
		if got, err := URL(typed, dir); !fault.Is(err, fault.Usage) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q is %q (%v), want an error with %q", typed, got, err, cause)
		}
	}
}

func TestAnAcceptedURLIsSettled(t *testing.T) {
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	pieces := []string{"http", "localhost", "example.com", ":", "/", "//", "80", "?", "#", "@", "[", "]", "%", " ", ".", "é"}
	for range 5000 {
		typed := ""
		for range random.IntN(7) {
			typed += pieces[random.IntN(len(pieces))]
		}
		once, err := URL(typed, dir)
		if err != nil {
			continue
		}
		if twice, err := URL(once, dir); twice != once || !strings.HasPrefix(once, "http") || !strings.HasSuffix(once, strings.TrimSpace(typed)) {
			t.Fatalf("%q is %q, and then %q (%v)", typed, once, twice, err)
		}
	}
}

func TestBrowser(t *testing.T) {
	type env = map[string]string
	configured := configs.Default()
	configured.Headless, configured.ChromePath, configured.Profile, configured.Flags = true, "config", "mine", []string{"--a"}
	for name, test := range map[string]struct {
		config configs.Config
		env    env
		given  ops.BrowserChoice
		want   ops.LaunchSpec
	}{
		"headed keeps logins":  {configs.Default(), env{}, ops.BrowserChoice{}, ops.LaunchSpec{Profile: "default"}},
		"headless keeps none":  {configs.Default(), env{"TABRAIL_HEADLESS": "1"}, ops.BrowserChoice{}, ops.LaunchSpec{Headless: true}},
		"a named profile":      {configs.Default(), env{}, ops.BrowserChoice{Headless: true, Profile: "work"}, ops.LaunchSpec{Headless: true, Profile: "work"}},
		"persistence refused":  {configs.Default(), env{}, ops.BrowserChoice{Profile: "work", PersistProfile: new(false)}, ops.LaunchSpec{}},
		"the config":           {configured, env{}, ops.BrowserChoice{}, ops.LaunchSpec{Program: "config", Headless: true, Flags: []string{"--a"}}},
		"variables outrank it": {configured, env{"TABRAIL_HEADLESS": "0", "CHROME_PATH": "env"}, ops.BrowserChoice{}, ops.LaunchSpec{Program: "env", Profile: "mine", Flags: []string{"--a"}}},
		"flags outrank both": {
			configured, env{"TABRAIL_HEADLESS": "0", "CHROME_PATH": "env"}, ops.BrowserChoice{Headless: true, ChromePath: "flag", Flags: []string{"--b"}},
			ops.LaunchSpec{Program: "flag", Headless: true, Flags: []string{"--a", "--b"}},
		},
	} {
		test.env["DISPLAY"] = ":0"
		if got := Browser(test.config, test.env, test.given); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
	if runtime.GOOS == "linux" && !Browser(configs.Default(), nil, ops.BrowserChoice{}).Headless {
		t.Error("a browser without a display must be headless")
	}
}
