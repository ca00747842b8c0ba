package relay

import (
	"context"
	"slices"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrail/tabrail/bus/cdp"
)

// What Chrome keeps of response bodies for each target. Its default is ten times more.
const (
	bodyBuffer  = 16 << 20
	longestBody = 2 << 20
)

// attached is a page, frame or worker with a CDP session.
type attached struct {
	SessionID string `json:"sessionId"`
	// Parent is the CDP session of the target that holds it.
	Parent string       `json:"parent,omitempty"`
	Info   *target.Info `json:"info"`
	// Owner is empty until it is known which session the target belongs to.
	Owner string `json:"owner,omitempty"`
	// Dialog and Crash are events that still hold, for a client that attaches later.
	Dialog string `json:"dialog,omitempty"`
	Crash  string `json:"crash,omitempty"`
	// Visit is set for a tab in the user's own browser.
	Visit *visit `json:"visit,omitempty"`

	shared sharing
	layers *layers
	// told is the last event of the buffer whose console errors a client has passed on.
	told int64
	// parsing is set until its document has been parsed.
	parsing bool
}

// arrival is Chrome's announcement of a target, with what the extension adds for a tab.
type arrival struct {
	cdp.Attached
	Owner string `json:"owner"`
	// Approved is the page on which the user lent the tab.
	Approved string `json:"approved"`
}

func (t *attached) announcement() []byte {
	event := cdp.Attached{Lent: t.Visit != nil && t.Visit.Lent}
	event.SessionID, event.TargetInfo, event.WaitingForDebugger = target.SessionID(t.SessionID), t.Info, t.shared.waiting
	return eventOf(target.AttachedToTarget.Method, t.Parent, event)
}

func (b *browser) find(match func(*attached) bool) *attached {
	if at := slices.IndexFunc(b.Targets, match); at >= 0 {
		return b.Targets[at]
	}
	return nil
}

func (b *browser) bySession(id string) *attached {
	return b.find(func(t *attached) bool { return t.SessionID == id })
}

func (b *browser) byTarget(id target.ID) *attached {
	return b.find(func(t *attached) bool { return t.Info.TargetID == id })
}

func (b *browser) ownerOf(t *attached) *lease {
	if t == nil {
		return nil
	}
	return b.leaseOf(t.Owner)
}

// autoAttach holds every new tab until it has been set up.
func (b *browser) autoAttach(ctx context.Context) error {
	return b.call(ctx, holdNewTargets(target.Filter{{Type: "page"}}), nil)
}

func holdNewTargets(filter target.Filter) cdp.Command {
	return cdp.With(target.SetAutoAttach, target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: filter})
}

// The methods below need b.mu.

func (b *browser) add(parent string, event arrival) {
	t := &attached{SessionID: string(event.SessionID), Parent: parent, Info: event.TargetInfo}
	t.shared.waiting = event.WaitingForDebugger
	if b.own != nil {
		b.addOwn(t, event)
		return
	}
	if holder := b.byTarget(t.Info.ParentID); parent == "" && holder != nil && t.Info.Type == "iframe" {
		t.Parent = holder.SessionID
	}
	b.Targets = append(b.Targets, t)
	owner := b.ownerOf(b.bySession(t.Parent))
	if owner == nil {
		owner = b.ownerOf(b.byTarget(t.Info.OpenerID))
	}
	for _, l := range b.Leases {
		if l.Context != "" && l.Context == t.Info.BrowserContextID {
			owner = l
		}
	}
	if owner != nil || b.creating == 0 || b.shared() { // otherwise the reply to a createTarget will tell
		b.assign(t, owner)
	}
}

// created gives a new tab to the session that asked for it.
func (b *browser) created(l *lease, reply []byte) {
	var made struct {
		Result target.CreateTargetResult `json:"result"`
	}
	_ = cdp.Unmarshal(reply, &made)
	b.creating--
	for _, t := range b.Targets {
		switch {
		case t.Owner != "" || b.shared():
		case t.Info.TargetID == made.Result.TargetID:
			b.assign(t, l)
		case b.creating == 0:
			b.assign(t, nil)
		}
	}
}

// assign sets a target up for its owner and lets it run. A tab that a person opened goes to the oldest session.
func (b *browser) assign(t *attached, owner *lease) {
	if owner == nil && !b.shared() && len(b.Leases) > 0 {
		owner = b.Leases[0]
	}
	if owner != nil {
		t.Owner = owner.Session
		b.prepare(t, owner)
	}
	b.resume(t, owner)
	b.forward(owner, target.AttachedToTarget.Method, t.announcement())
	b.saveSoon()
}

func (b *browser) prepare(t *attached, owner *lease) {
	if t.Visit != nil {
		b.survey(t)
	}
	b.post(t.SessionID, append(setup(t, owner), overridden(t, owner)...)...)
}

func setup(t *attached, owner *lease) []cdp.Command {
	commands := []cdp.Command{
		cdp.With(runtime.Enable, proto.Empty{}),
		cdp.With(log.Enable, proto.Empty{}),
		cdp.With(network.Enable, network.EnableParams{MaxTotalBufferSize: new(int64(bodyBuffer)), MaxResourceBufferSize: new(int64(longestBody))}),
	}
	if t.Info.Type != "page" && t.Info.Type != "iframe" {
		return commands
	}
	commands = append(commands, cdp.With(page.Enable, page.EnableParams{}), holdNewTargets(nil))
	for _, command := range owner.Setup {
		// In a tab of their own, the user can still choose a file.
		if t.Visit == nil || !t.Visit.Lent || command.Method != page.SetInterceptFileChooserDialog.Method {
			commands = append(commands, cdp.Command{Method: command.Method, Params: jsonv2.Value(command.Params)})
		}
	}
	return commands
}

// remove forgets a target with everything in it, and tells its owner.
func (b *browser) remove(sessionID string) {
	t := b.bySession(sessionID)
	if t == nil {
		return
	}
	for _, child := range slices.Clone(b.Targets) {
		if child.Parent == sessionID {
			b.remove(child.SessionID)
		}
	}
	b.Targets = slices.DeleteFunc(b.Targets, func(other *attached) bool { return other == t })
	b.abandon(func(r *request) bool { return r.sessionID == sessionID }, cdp.ErrDetached)
	event := eventOf(target.DetachedFromTarget.Method, t.Parent, target.EventDetachedFromTarget{SessionID: target.SessionID(sessionID)})
	b.forward(b.ownerOf(t), target.DetachedFromTarget.Method, event)
	b.saveSoon()
}
