package session

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/internal/markup"
	"github.com/tabrail/tabrail/services/session/internal/secrets"
)

const (
	// Steps are noted for this long after the last question about them.
	interestLasts = 5 * time.Second
	mostSteps     = 500
)

func init() {
	routeSets = append(routeSets, func(s *sessions) []bus.Route { return []bus.Route{running(s, ops.Activity, reportActivity)} })
}

// activity is the operations that a session has run lately, for the timeline of a recording.
type activity struct {
	asked atomic.Pointer[time.Time]

	mu    sync.Mutex
	steps []ops.Performed
}

func reportActivity(_ context.Context, b *browsing, in ops.ActivityIn) (out ops.ActivityOut, _ error) {
	a := &b.session.activity
	a.asked.Store(new(time.Now()))
	out.Current, out.CDPSessions = b.tabs.Layout().Current, map[string]string{}
	for _, t := range b.tabs.All() {
		out.CDPSessions[t.ID] = t.Main.SessionID
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.steps = slices.DeleteFunc(a.steps, func(step ops.Performed) bool { return !step.Ended.After(in.After) })
	out.Steps = slices.Clone(a.steps)
	return out, nil
}

func (s *session) noteActivity(spec *ops.Spec, in, out any, began time.Time, err *error) {
	s.tellFollower(spec, in, out, *err)
	a := &s.activity
	if asked := a.asked.Load(); asked == nil || began.Sub(*asked) > interestLasts || spec.Group == "" || spec.OnlyReads() && spec != ops.Screenshot.Spec {
		return
	}
	step := ops.Performed{Operation: spec.Name, Label: s.label(spec, in), Began: began}
	if action, ok := out.(*ops.ActionOut); ok {
		step.Navigated = action.Navigated
	}
	if *err != nil {
		step.Failure = fault.From(*err).Code
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	step.Ended = time.Now()
	a.steps = append(a.steps[max(0, len(a.steps)-mostSteps):], step)
}

// label names an operation and what it was aimed at. It leaves out text, which may be a password.
func (s *session) label(spec *ops.Spec, in any) string {
	var given struct {
		Ref, To, URL, StartURL, Key, Action, Name, TargetID string
		Fields                                              []struct{ Ref string }
	}
	raw, _ := json.Marshal(in)
	_ = json.Unmarshal(raw, &given) // a field of another type is left out
	targets := []string{given.Ref, given.To}
	for _, field := range given.Fields {
		targets = append(targets, field.Ref)
	}
	targets = slices.DeleteFunc(targets, func(target string) bool { return target == "" })
	for i, target := range targets {
		targets[i] = cmp.Or(s.refs.describe(target), target)
	}
	if len([]rune(given.Key)) == 1 {
		given.Key = "a key"
	}
	if spec.Group != ops.Tabs {
		given.TargetID = ""
	}
	words := []string{spec.Name, given.Action, given.Key, given.Name, given.TargetID, given.URL, given.StartURL, strings.Join(targets, ", ")}
	return markup.Inline(secrets.Hide(strings.Join(words, " ")), 120)
}

// describe returns the role and the name that a ref was last shown with, or "".
func (r *refs) describe(ref string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, answer := range slices.Backward(r.answers) {
		if at := strings.Index(answer.text, "["+strings.Trim(ref, "@[] ")+"] "); at >= 0 {
			_, words, _ := strings.Cut(described.FindString(answer.text[at:]), "] ")
			return words
		}
	}
	return ""
}
