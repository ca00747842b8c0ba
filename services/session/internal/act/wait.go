package act

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/session/internal/page"
)

const networkIdle = 500 * time.Millisecond

// Condition returns what is still missing, or "" once it holds.
type Condition func(ctx context.Context, a *Action) (missing string, err error)

// Wait polls until every condition holds, across navigations.
func Wait(conditions ...Condition) Work {
	return func(ctx context.Context, a *Action) error {
		a.settled, a.waits = true, true
		err := a.await(ctx, conditions...)
		if err == nil {
			a.remark = "condition met"
		}
		return err
	}
}

func (a *Action) await(ctx context.Context, conditions ...Condition) error {
	last := "the page has not answered"
	for pause := 10 * time.Millisecond; ; pause = min(pause*3/2, 100*time.Millisecond) {
		var missing string
		var err error
		for _, condition := range conditions {
			if missing, err = condition(ctx, a); missing != "" || err != nil {
				break
			}
		}
		if missing == "" && err == nil {
			return nil
		}
		if err == nil {
			last, err = missing, sleep(ctx, pause)
		}
		if errors.Is(err, context.DeadlineExceeded) {
			return fault.New(fault.Timeout, "the deadline passed, and %s", last).Hint("take a snapshot to see the page, or raise --timeout-ms")
		}
		if err != nil {
			return err
		}
	}
}

func squash(text string) string { return strings.Join(strings.Fields(text), " ") }

// says reports whether a text has a phrase, in any case. "Unsaved" does not say "saved", nor 410 say 41.
func says(text, phrase string) bool {
	shown, wanted := []rune(squash(text)), []rune(strings.ToLower(squash(phrase)))
	same := func(a, b rune) bool { return unicode.ToLower(a) == b }
	runsOn := func(at int) bool {
		if at <= 0 || at >= len(shown) {
			return false
		}
		a, b := shown[at-1], shown[at]
		return unicode.IsDigit(a) && unicode.IsDigit(b) || unicode.IsLower(a) && unicode.IsLower(b) || unicode.IsUpper(a) && (unicode.IsUpper(b) || unicode.IsLower(b))
	}
	for from, to := 0, len(wanted); to <= len(shown); from, to = from+1, to+1 {
		// A word may go on, so that "Load" finds "Loading".
		if slices.EqualFunc(shown[from:to], wanted, same) && !runsOn(from) && (!runsOn(to) || !unicode.IsDigit(shown[to])) {
			return true
		}
	}
	return false
}

// Text holds while a text is visible, or while it is not.
func Text(text string, visible bool) Condition {
	return func(ctx context.Context, a *Action) (string, error) {
		sight, err := a.Page.Look(ctx, page.Gaze{Quiet: true})
		words := make([]string, len(sight.Lines))
		for i, line := range sight.Lines {
			words[i] = line.Words()
		}
		switch found := says(strings.Join(words, " "), text); {
		case err != nil || found == visible:
			return "", err
		case visible:
			return markup.Quote(text, 80) + " is not visible", nil
		}
		return markup.Quote(text, 80) + " is still visible", nil
	}
}

// URL holds while the address matches a pattern in which * stands for anything. One without a * need only occur in it.
func URL(glob string) Condition {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*")
	if strings.Contains(glob, "*") {
		pattern += "$"
	}
	matcher := regexp.MustCompile(strings.ToValidUTF8(pattern, "."))
	return func(_ context.Context, a *Action) (string, error) {
		url := a.tab.State().URL
		if matcher.MatchString(url) {
			return "", nil
		}
		return "the URL is " + markup.Inline(page.Place{URL: url}.Address(), 300), nil
	}
}

// Element holds while a target is attached, visible, hidden or enabled.
func Element(target page.Target, state string) Condition {
	return func(ctx context.Context, a *Action) (string, error) {
		var holds bool
		_, err := a.Page.Find(ctx, target, "inspect", page.Options{"fact": strings.Replace(state, "hidden", "visible", 1)}, &holds)
		missing := fmt.Sprintf("%s is not %s", target, state)
		if fault.Is(err, fault.StaleRef) {
			missing = fault.From(err).Cause
		}
		if fault.Is(err, fault.NoMatch, fault.StaleRef) {
			err = nil
		}
		if err != nil || holds != (state == "hidden") {
			return "", err
		}
		return missing, nil
	}
}

// LoadState holds once the page has reached a state of loading.
func LoadState(state string) Condition {
	return func(ctx context.Context, a *Action) (string, error) {
		var ready string
		if err := a.Page.Main().Call(ctx, "readyState", nil, &ready); err != nil {
			return "", err
		}
		reached := map[string]bool{
			ops.DOMContentLoaded: ready != "loading", ops.Load: ready == "complete",
			ops.NetworkIdle: ready == "complete" && a.tab.IdleFor() >= networkIdle,
		}
		if reached[state] {
			return "", nil
		}
		return "the page has not reached " + state, nil
	}
}

func (a *Action) awaitLoadState(ctx context.Context, state string) error {
	err := a.await(ctx, LoadState(state))
	if fault.Is(err, fault.Timeout) {
		return fault.From(err).Hint("the page is open all the same; take a snapshot, or use `open`, which does not wait").With(fault.Partial)
	}
	return err
}
