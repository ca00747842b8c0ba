package tools

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
)

// BrowserRig's tools. Each answers with JSON, as text and as data.

func init() {
	dialects[BrowserRig] = dialect{
		advice: "The session_ tools choose the browser session that the other tools work in.",
		fail: func(_ string, failure *fault.Error) Result {
			code := cmp.Or(map[fault.Code]string{
				fault.Usage: "invalid-request", fault.InvalidSession: "session-not-found", fault.SessionExpired: "session-inactive",
				fault.Timeout: "session-timeout", fault.NoTarget: "target-not-found", fault.Ambiguous: "target-ambiguous", fault.SessionExists: "session-already-exists",
			}[failure.Code], strings.ReplaceAll(string(failure.Code), "_", "-"))
			result := asData(map[string]any{"ok": false, "error": map[string]any{"message": failure.Error(), "code": code, "outcome": failure.Outcome}})
			result.Failed = true
			return result
		},
	}
	extend(BrowserRig, func() []Tool {
		return []Tool{
			tool("status", "Describe the runtime, its sessions and the current session's tabs.", reads, rigStatus).choosing(),
			tool("skill", "The guide to using the browser well.", reads, rigSkill).withoutSession(),
			tool("session_new", "Start a session, and make it the current one.", acts, rigNew).choosing(),
			tool("session_list", "List the sessions.", reads, rigList).choosing(),
			tool("session_current", "Describe the current session.", reads, rigCurrent),
			tool("session_use", "Make a session the current one.", acts, rigUse).choosing(),
			tool("session_reset", "End a session and start it anew, with an empty tab.", acts, rigReset),
			tool("session_delete", "End a session. One that does not exist is no error.", acts, rigDelete),
		}
	})
}

func asData(value any) Result {
	result := text(ops.Compact(value))
	result.Data = encoded(value)
	return result
}

type rigSession struct {
	ID        string   `json:"id"`
	Connected bool     `json:"connected"`
	Mode      ops.Mode `json:"mode,omitempty"`
	PageURL   string   `json:"pageUrl,omitempty"`
	ReadOnly  bool     `json:"readOnly,omitempty"`
}

func describeRig(session ops.SessionOut, err error) (Result, error) {
	return asData(map[string]any{"ok": true, "session": rigSession{session.SessionID, true, session.Mode, session.URL, session.ReadOnly}}), err
}

func rigSessions(ctx context.Context, d *Desk) ([]rigSession, error) {
	browsers, _, err := call(ctx, d, ops.Browsers, ops.None{})
	sessions := []rigSession{}
	for _, browser := range browsers {
		for _, name := range browser.Sessions {
			sessions = append(sessions, rigSession{ID: name, Connected: true, Mode: browser.Mode})
		}
	}
	slices.SortFunc(sessions, func(a, b rigSession) int { return cmp.Compare(a.ID, b.ID) })
	return sessions, err
}

func rigStatus(ctx context.Context, d *Desk, _ ops.None) (Result, error) {
	sessions, err := rigSessions(ctx, d)
	var tabs ops.TargetsOut
	if err == nil && d.Caller.Session != "" {
		tabs, err = d.tabs(ctx)
	}
	return asData(map[string]any{
		"relay": map[string]any{"running": true, "version": bus.Version}, "currentSession": d.Caller.Session,
		"sessions": sessions, "targets": append([]ops.TabInfo{}, tabs.Targets...),
	}), err
}

func rigSkill(ctx context.Context, d *Desk, _ ops.None) (Result, error) {
	guide, err := say(ctx, d, ops.PromptingGuide, ops.TopicIn{})
	return text(guide), err
}

func rigList(ctx context.Context, d *Desk, _ ops.None) (Result, error) {
	sessions, err := rigSessions(ctx, d)
	return asData(map[string]any{"sessions": sessions, "currentSession": d.Caller.Session}), err
}

type rigSessionIn struct {
	ID string `json:"id,omitempty" help:"the session; the current one by default"`
}

func (in rigSessionIn) desk(d *Desk) (*Desk, error) { return d.in(cmp.Or(in.ID, d.Caller.Session)) }

type rigNewIn struct {
	ID       string `json:"id,omitempty" help:"its name; a new one by default"`
	ReadOnly bool   `json:"readOnly,omitempty" help:"allow navigating and reading only"`
}

func rigNew(ctx context.Context, d *Desk, in rigNewIn) (_ Result, err error) {
	if in.ID == "" {
		d = d.inNewSession()
	} else if d, err = d.in(in.ID); err != nil {
		return Result{}, err
	}
	if _, _, err := call(ctx, d, ops.SessionStatus, ops.None{}); err == nil {
		return Result{}, fault.New(fault.SessionExists, "session %s exists", d.Caller.Session).Hint("call session_use, or choose another id")
	}
	session, _, err := call(ctx, d, ops.Launch, ops.LaunchIn{ReadOnly: in.ReadOnly})
	if err == nil {
		d.settle()
	}
	return describeRig(session, err)
}

func rigCurrent(ctx context.Context, d *Desk, _ ops.None) (Result, error) {
	session, _, err := call(ctx, d, ops.SessionStatus, ops.None{})
	if fault.Is(err, fault.InvalidSession) {
		return asData(map[string]any{"ok": true, "session": rigSession{ID: d.Caller.Session}}), nil
	}
	return describeRig(session, err)
}

type rigUseIn struct {
	ID string `json:"id" is:"required,filled" help:"the session"`
}

func rigUse(ctx context.Context, d *Desk, in rigUseIn) (Result, error) {
	d, err := d.in(in.ID)
	if err != nil {
		return Result{}, err
	}
	session, _, err := call(ctx, d, ops.SessionStatus, ops.None{})
	if err == nil {
		d.settle()
	}
	return describeRig(session, err)
}

func rigReset(ctx context.Context, d *Desk, in rigSessionIn) (Result, error) {
	d, err := in.desk(d)
	if err != nil {
		return Result{}, err
	}
	session, _, err := call(ctx, d, ops.SessionReset, ops.SessionName{})
	return describeRig(session, err)
}

func rigDelete(ctx context.Context, d *Desk, in rigSessionIn) (Result, error) {
	d, err := in.desk(d)
	if err != nil {
		return Result{}, err
	}
	_, err = say(ctx, d, ops.Disconnect, ops.DisconnectIn{})
	result := asData(map[string]any{"ok": true, "id": d.Caller.Session, "deleted": err == nil})
	if fault.Is(err, fault.InvalidSession) {
		err = nil
	}
	return result, err
}
