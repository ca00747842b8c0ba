package reading_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

var (
	pythonPages = strings.Fields("index.html search.html genindex.html glossary.html library/json.html library/asyncio.html " +
		"tutorial/classes.html howto/sorting.html")
	savedPages = strings.Fields("aclu ars-1 bbc-1 cnn dropbox-blog gitlab-blog heise lemonde-1 medium-3 mozilla-1 nytimes-3 qq " +
		"theverge webmd-1 wordpress yahoo-4")
	// Each is a page with every example of some components of the GOV.UK Design System.
	govukPages = []string{
		"accordion,details,tabs", "button,back-link,exit-this-page", "checkboxes", "radios", "input,password-input,character-count,textarea",
		"date-input,select,file-upload", "header,footer,service-navigation,breadcrumbs", "pagination,summary-list,task-list,error-summary",
	}
)

func govukPage(t *testing.T, components string) string {
	const dist = "/govuk-frontend/dist/govuk/"
	page := `<meta charset=utf-8><link rel=stylesheet href="/npm` + dist + `govuk-frontend.min.css"><body class="js-enabled govuk-frontend-supported">`
	for component := range strings.SplitSeq(components, ",") {
		examples, _ := filepath.Glob(filepath.Join(harness.Root(), "tests/node_modules", dist, "components", component, "template-*.html"))
		if len(examples) == 0 {
			t.Fatalf("govuk-frontend has no example of %s; run `npm ci` in tests", component)
		}
		for i, path := range examples {
			html, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			// The examples reuse their ids.
			page += idAttribute.ReplaceAllString(string(html), fmt.Sprintf("${0}%s%d-", component, i))
		}
	}
	return page + `<script type=module>import { initAll } from '/npm` + dist + `govuk-frontend.min.js'; initAll()</script>`
}

var (
	idAttribute  = regexp.MustCompile(`\s(?:id|for|aria-controls|data-aria-controls|aria-labelledby)="|href="#`)
	shownControl = regexp.MustCompile(`\[r\d+\] (\w+)(?: "((?:[^"\\]|\\.)*)")?`)
	escape       = regexp.MustCompile(`\\(.)`)
)

// tidy drops what a name has that cannot be read: spacing, format characters and the glyphs of icon fonts.
func tidy(name string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Co) {
			return -1
		}
		return r
	}, name)), " ")
}

// compare returns Chrome's controls that the snapshot lacks. Each ref stands for one of them at most. A control
// that has no name in Chrome needs only a ref of its role, since tabrail names such icons.
func compare(snapshot string, chrome []control) (missed []control, nameless int) {
	shown, spare := map[control]int{}, map[string]int{}
	for _, match := range shownControl.FindAllStringSubmatch(snapshot, -1) {
		shown[control{match[1], tidy(escape.ReplaceAllString(match[2], "$1"))}]++
		spare[match[1]]++
	}
	for _, wanted := range chrome {
		if wanted.name == "" {
			continue
		}
		if shown[wanted]--; shown[wanted] < 0 {
			missed = append(missed, wanted)
		} else {
			spare[wanted.role]--
		}
	}
	for _, wanted := range chrome {
		if wanted.name == "" {
			if nameless, spare[wanted.role] = nameless+1, spare[wanted.role]-1; spare[wanted.role] < 0 {
				missed = append(missed, wanted)
			}
		}
	}
	return missed, nameless
}

func TestRolesAndNamesAgreeWithChrome(t *testing.T) {
	t.Parallel()
	own, err := os.ReadFile("testdata/names.html")
	if err != nil {
		t.Fatal(err)
	}
	pages := harness.Pages{"/names": string(own)}
	var paths []string
	for _, name := range pythonPages {
		paths = append(paths, "/python/"+name)
	}
	if _, err := os.Stat(valgrindDocs); err == nil {
		paths = append(paths, "/valgrind/manual.html", "/valgrind/mc-manual.html")
	}
	for _, name := range savedPages {
		paths = append(paths, "/saved/"+name+"/source.html")
	}
	for _, components := range govukPages {
		pages["/govuk/"+components] = govukPage(t, components)
		paths = append(paths, "/govuk/"+components)
	}
	// NAMES_PAGES names other paths of the library, to try pages that no fix was made for.
	if others := os.Getenv("NAMES_PAGES"); others != "" {
		paths = strings.Fields(others)
	}
	site := library(t, pages)
	c := harness.Home(t)
	var browser struct{ Port int }
	c.Data(&browser, "cdp-profile", "start", "oracle", "--headless", loopbackOnly, "--flag=--no-proxy-server")
	t.Cleanup(func() { c.Try("cdp-profile", "stop", "oracle") })
	c.Run("connect", "--profile", "oracle", "--start-url", site.URL+"/names")
	chrome := dialOracle(t, browser.Port, site.URL+"/names")
	judge := func(path string) (all, missed []control, nameless int) {
		c.Run("goto", site.URL+path)
		snapshot := c.Run("snapshot", "--all")
		all = chrome.visibleControls()
		missed, nameless = compare(snapshot, all)
		if len(missed) > 0 {
			t.Logf("%s: %d of %d differ: %.150q", path, len(missed), len(all), missed[:min(len(missed), 30)])
		}
		return all, missed, nameless
	}

	if all, missed, _ := judge("/names"); len(missed) > 0 || len(all) < 90 {
		t.Errorf("%d of the %d controls that exercise the specification differ:\n%s", len(missed), len(all), c.Run("snapshot", "--all"))
	}
	var total, wrong, unnamed int
	for _, path := range paths {
		all, missed, nameless := judge(path)
		if len(all) == 0 {
			t.Errorf("%s has no visible control", path)
		}
		total, wrong, unnamed = total+len(all), wrong+len(missed), unnamed+nameless
	}
	t.Logf("%d pages: %d of %d controls agree (%.2f%%); %d have no name in Chrome", len(paths), total-wrong, total, 100*float64(total-wrong)/float64(total), unnamed)
	if wrong*100 > total {
		t.Errorf("%d of %d controls differ, which is more than 1%%", wrong, total)
	}
}
