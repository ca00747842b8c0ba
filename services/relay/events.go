package relay

import (
	"slices"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/cdp"
)

// fromBrowser routes one message. Only the few events that the relay acts on are decoded.
func (b *browser) fromBrowser(raw []byte) {
	head, ok := cdp.Peek(raw)
	if !ok {
		return // torn by the last relay's crash
	}
	b.mu.Lock()
	defer b.unlock()
	if head.Method == "" {
		b.answer(head, raw)
	} else {
		b.event(head, raw)
	}
}

func paramsOf[E any](raw []byte) (params E, ok bool) {
	var event struct {
		Params E `json:"params"`
	}
	err := cdp.Unmarshal(raw, &event)
	return event.Params, err == nil
}

func (b *browser) event(head cdp.Head, raw []byte) {
	if b.own != nil && b.fromExtension(head, raw) {
		return
	}
	switch head.Method {
	case "Target.attachedToTarget":
		if event, ok := paramsOf[arrival](raw); ok && event.TargetInfo != nil {
			b.add(head.SessionID, event)
		}
	case "Target.detachedFromTarget":
		if event, ok := paramsOf[target.EventDetachedFromTarget](raw); ok {
			b.remove(string(event.SessionID))
		}
	case "Page.downloadWillBegin", "Browser.downloadWillBegin", "Browser.downloadProgress":
		b.forward(b.downloader(head, raw), head.Method, raw)
	default:
		if t := b.bySession(head.SessionID); t != nil {
			b.fromTarget(t, head.Method, raw)
		}
	}
}

func (b *browser) fromTarget(t *attached, method string, raw []byte) {
	if method == fetch.RequestPaused.Method {
		b.paused(t, raw)
		return
	}
	b.remember(t, method, raw)
	b.followLayers(t, method, raw)
	if b.own != nil {
		if raw = b.screen(t, method, raw); raw == nil {
			return
		}
	}
	if t.shared.isReplay(method, raw) {
		b.send(t.shared.replays[0], raw)
		return
	}
	b.keep(t, method, raw)
	if t.mayWait(method, raw) {
		b.forwardBy(b.sendSoon, b.ownerOf(t), method, raw)
	} else {
		b.forward(b.ownerOf(t), method, raw)
	}
}

// eventOf encodes an event that the relay makes itself.
func eventOf(method, sessionID string, params any) []byte {
	return cdp.Raw(cdp.Message{Method: method, Params: cdp.Raw(params), SessionID: sessionID})
}

// remember keeps the events that describe a lasting state.
func (b *browser) remember(t *attached, method string, raw []byte) {
	switch method {
	case "Page.javascriptDialogOpening":
		t.Dialog = string(raw)
	case "Page.javascriptDialogClosed":
		t.Dialog = ""
	case "Inspector.targetCrashed":
		t.Crash = string(raw)
	case "Inspector.targetReloadedAfterCrash":
		t.Crash = ""
	default:
		return
	}
	b.saveSoon()
}

func (b *browser) forward(l *lease, method string, raw []byte) { b.forwardBy(b.send, l, method, raw) }

func (b *browser) forwardBy(send func(subject string, message []byte), l *lease, method string, raw []byte) {
	if l == nil || len(raw) > bus.MaxMessage || method == "Page.screencastFrame" && l.isHeld() {
		return
	}
	for _, s := range l.streams {
		if slices.Contains(s.events, method) || b.guests[s.subject] != nil {
			send(s.subject, raw)
		}
	}
}
