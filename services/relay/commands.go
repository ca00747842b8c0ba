package relay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
)

const refusedCode = -32000

// errTaken says that a command has been answered by the relay, or will be.
var errTaken = errors.New("taken")

// request is a command that the browser has yet to answer: a client's, or the relay's own.
type request struct {
	sessionID string
	// then takes the reply to the relay's own command, under b.mu.
	then func(reply cdp.Message)

	lease    *lease
	stream   string
	clientID int64
	creates  bool
	// revise, if set, runs under b.mu before the client gets its reply, and may change that.
	revise func(reply *cdp.Message)
	// reads is the tab whose content the reply may hold, in the user's own browser.
	reads *attached
	// displaces is set if the tab's layers must stay aside until the reply.
	displaces bool
}

// number gives a command the browser's next id. It needs b.mu.
func (b *browser) number(message cdp.Message, r *request) []byte {
	if b.lastID++; b.lastID%idsPerEpoch == 0 {
		b.lastID -= idsPerEpoch - 1
	}
	message.ID, message.Acts, message.Pass = b.lastID, false, ""
	if r != nil {
		r.sessionID = message.SessionID
		b.pending[message.ID] = r
	}
	return cdp.Raw(message)
}

// call runs one of the relay's own commands on the browser itself.
func (b *browser) call(ctx context.Context, command cdp.Command, result any) error {
	return b.callOn(ctx, "", command, result)
}

func (b *browser) callOn(ctx context.Context, sessionID string, command cdp.Command, result any) error {
	answered := make(chan cdp.Message, 1)
	b.mu.Lock()
	b.ask(sessionID, command, func(reply cdp.Message) { answered <- reply })
	b.unlock()
	select {
	case reply := <-answered:
		switch {
		case reply.Error != nil:
			return reply.Error
		case result == nil:
			return nil
		}
		return cdp.Unmarshal(reply.Result, result)
	case <-b.ended:
		return errEnded
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// tell sends the relay's own commands and ignores their replies.
func (b *browser) tell(sessionID string, commands ...cdp.Command) {
	b.mu.Lock()
	defer b.unlock()
	b.post(sessionID, commands...)
}

// post is tell for a caller that holds b.mu.
func (b *browser) post(sessionID string, commands ...cdp.Command) {
	for _, command := range commands {
		b.outbox = append(b.outbox, b.number(messageOf(sessionID, command), nil))
	}
}

// ask posts a command whose reply matters. It needs b.mu, and so has then.
func (b *browser) ask(sessionID string, command cdp.Command, then func(reply cdp.Message)) {
	if b.own != nil && !b.own.greeted {
		then(cdp.Message{Error: refusal(errParted)})
		return
	}
	b.outbox = append(b.outbox, b.number(messageOf(sessionID, command), &request{then: then}))
}

func messageOf(sessionID string, command cdp.Command) cdp.Message {
	return cdp.Message{Method: command.Method, Params: cdp.Raw(command.Params), SessionID: sessionID}
}

// unlock releases b.mu and sends what was posted. One goroutine sends at a time, which keeps the order.
func (b *browser) unlock() {
	for !b.sending && len(b.outbox) > 0 {
		messages := b.outbox
		b.outbox, b.sending = nil, true
		b.mu.Unlock()
		_ = b.transport.Send(messages...) // whoever reads from a broken connection notices that
		b.mu.Lock()
		b.sending = false
	}
	b.mu.Unlock()
}

// fromClient takes a client's commands, which are separated by NUL.
func (b *browser) fromClient(l *lease, subject string, body []byte) {
	b.mu.Lock()
	defer b.unlock()
	if !l.hasStream(subject) {
		b.send(subject, cdp.Raw(cdp.Message{Method: cdp.EventLost}))
		return
	}
	for raw := range bytes.SplitSeq(body, []byte{0}) {
		var message cdp.Message
		if len(raw) > 0 && cdp.Unmarshal(raw, &message) == nil {
			b.pass(&request{lease: l, stream: subject, clientID: message.ID}, message)
		}
	}
}

// pass sends a client's command on, unless it leaves the session's rights or is the relay's to answer. It needs b.mu.
func (b *browser) pass(r *request, message cdp.Message) {
	err := b.admit(r.lease, &message)
	t := b.bySession(message.SessionID)
	if err == nil && r.lease.ReadOnly && acts(message, t) {
		err = errReadOnly
	}
	if err == nil {
		err = b.checkHold(r, message)
	}
	if err == nil && t != nil && t.layers != nil && b.awaitsLayers(r, t, message) {
		return
	}
	if err == nil && b.own != nil {
		err = b.guard(r, t, &message)
	}
	if err == nil && b.guests[r.stream] != nil {
		err = b.share(r, t, message)
	}
	if err == nil && t != nil && len(r.lease.Overrides.Emulation.Commands) > 0 && isLiveView(message) {
		err = b.separateFromInput(r, t)
	}
	switch {
	case errors.Is(err, errTaken):
	case err != nil:
		b.reply(r, err)
	case !b.overhear(r.lease, r.stream, message):
		if r.creates = message.Method == target.CreateTarget.Method; r.creates {
			b.creating++
		}
		b.outbox = append(b.outbox, b.number(message, r))
	}
}

// reply answers a client in the browser's place: with an empty result, or with a refusal.
func (b *browser) reply(r *request, err error) {
	message := cdp.Message{ID: r.clientID, Result: []byte("{}")}
	if err != nil {
		message.Result, message.Error = nil, refusal(err)
	}
	b.send(r.stream, cdp.Raw(message))
}

// done is reply for the checks of pass.
func (b *browser) done(r *request) error {
	b.reply(r, nil)
	return errTaken
}

func refusal(err error) *cdp.Error {
	typed, _ := errors.AsType[*fault.Error](err)
	return &cdp.Error{Code: refusedCode, Message: err.Error(), Fault: typed}
}

// admit checks a command against what the session owns, and confines it to the session's context.
func (b *browser) admit(l *lease, message *cdp.Message) error {
	domain, _, _ := bytes.Cut([]byte(message.Method), []byte("."))
	if browserWide := slices.Contains([]string{"Target", "Browser", "Storage"}, string(domain)); message.SessionID != "" && !browserWide {
		if t := b.bySession(message.SessionID); t == nil || t.Owner != l.Session {
			return cdp.ErrDetached
		}
		return nil
	}
	params := map[string]jsonv2.Value{}
	if err := cdp.Unmarshal(message.Params, &params); err != nil || params == nil || message.SessionID != "" {
		return fmt.Errorf("%s needs parameters, and goes to the browser itself", message.Method)
	}
	switch message.Method {
	case "Browser.getVersion", cdp.Log.Method:
		return nil
	case "Target.createTarget", "Storage.getCookies", "Storage.setCookies":
		delete(params, "browserContextId")
		if l.Context != "" {
			params["browserContextId"] = cdp.Raw(l.Context)
		}
		message.Params = cdp.Raw(params)
		return nil
	case "Target.closeTarget", "Target.activateTarget", "Target.getTargetInfo":
		var id target.ID
		_ = cdp.Unmarshal(params["targetId"], &id)
		if t := b.byTarget(id); t == nil || t.Owner != l.Session {
			return cdp.ErrDetached
		}
		return nil
	}
	return fmt.Errorf("%s would reach beyond the session's tabs", message.Method)
}

// answer passes a reply to whoever asked. It needs b.mu.
func (b *browser) answer(head cdp.Head, raw []byte) {
	r := b.pending[head.ID]
	delete(b.pending, head.ID)
	switch {
	case r == nil:
	case r.then != nil:
		r.then(decodeReply(raw))
	case len(raw) > bus.MaxMessage:
		b.reply(r, fmt.Errorf("the answer is %d bytes, and the limit is %d", len(raw), bus.MaxMessage))
	default:
		if r.creates {
			b.created(r.lease, raw)
		}
		if raw = head.ReplyWithID(r.clientID); r.revise != nil {
			reply := decodeReply(raw)
			r.revise(&reply)
			raw = cdp.Raw(reply)
		}
		// Chrome holds a command back during a navigation, and then runs it on whatever page has come.
		if r.reads != nil && r.reads.Visit.bar != nil {
			b.reply(r, r.reads.Visit.bar)
		} else {
			b.send(r.stream, raw)
		}
	}
}

func decodeReply(raw []byte) (reply cdp.Message) {
	if err := cdp.Unmarshal(raw, &reply); err != nil {
		reply.Error = refusal(err)
	}
	return reply
}

// abandon fails the relay's own requests that will get no reply, and forgets the clients'. It needs b.mu.
func (b *browser) abandon(chosen func(*request) bool, why error) {
	for id, r := range b.pending {
		if chosen(r) {
			if delete(b.pending, id); r.then != nil {
				r.then(cdp.Message{Error: refusal(why)})
			}
		}
	}
}

// send needs b.mu, which keeps a stream's messages in order and its chunks together.
func (b *browser) send(subject string, message []byte) {
	b.sendUnhurried()
	if !strings.HasPrefix(subject, guestPrefix) {
		_ = b.relay.conn.Send(subject, message) // a client that misses messages learns of the outage itself
	} else if g := b.guests[subject]; g != nil {
		g.Deliver(message)
	}
}
