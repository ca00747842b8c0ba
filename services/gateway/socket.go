package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"

	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/bus/tools"
	"github.com/tabrail/tabrail/bus/web"
)

// OpenDevBrowser's /ops and /canvas channels. The type of each frame starts with its channel's name.

const (
	opsChannel    = "ops"
	canvasChannel = "canvas"
	opsVersion    = "1"
	mostRunning   = 256
	chunkSize     = web.MaxBody / 4 // escaping can make a chunk's text several times as long
	writePatience = 30 * time.Second
	watchInterval = time.Second

	notOwner      fault.Code = "not_owner"
	notSupported  fault.Code = "not_supported"
	restrictedURL fault.Code = "restricted_url"
)

// frame is a message from the client.
type frame struct {
	Type      string          `json:"type"`
	Version   string          `json:"version"`
	ID        json.RawMessage `json:"id"`
	RequestID string          `json:"requestId"`
	Session   string          `json:"opsSessionId"`
	Canvas    string          `json:"canvasSessionId"`
	Lease     string          `json:"leaseId"`
	Command   string          `json:"command"`
	Payload   ops.Object      `json:"payload"`
}

// peer is one connected client.
type peer struct {
	*front
	channel string
	id      string
	socket  *websocket.Conn
	slots   chan struct{}
	// last ends when the latest request for a tab does, so that those sent in a row run in that order.
	last map[string]chan struct{}

	mu    sync.Mutex
	owned map[string]bool
}

func (f *front) socket(channel string) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error { return f.attend(channel, w, r) }
}

func (f *front) attend(channel string, w http.ResponseWriter, r *http.Request) error {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil // Accept has answered
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(web.MaxBody)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	p := &peer{front: f, channel: channel, id: strings.ToLower(rand.Text()[:12]), socket: socket, slots: make(chan struct{}, mostRunning), last: map[string]chan struct{}{}, owned: map[string]bool{}}
	if channel == canvasChannel {
		defer p.showPresence(ctx)()
	}
	go p.watch(ctx)
	for {
		_, raw, err := socket.Read(ctx)
		if err != nil {
			return nil // the client has gone; its sessions stay, for whoever has their leases
		}
		p.receive(ctx, raw)
	}
}

func (p *peer) receive(ctx context.Context, raw []byte) {
	var in frame
	switch err := json.Unmarshal(raw, &in); {
	case err != nil:
		p.fail(ctx, in, fault.New(fault.Usage, "the message is not one of this channel: %s", ops.WordJSONError(err)))
	case in.Type == p.channel+"_hello" && in.Version != opsVersion:
		in.RequestID = in.Type
		p.fail(ctx, in, fault.New(notSupported, "only version %s is spoken here", opsVersion))
	case in.Type == p.channel+"_hello":
		p.send(ctx, object{"type": p.channel + "_hello_ack", "version": opsVersion, "maxPayloadBytes": web.MaxBody, "capabilities": []string{}})
	case in.Type == p.channel+"_ping":
		p.send(ctx, object{"type": p.channel + "_pong", "id": in.ID})
	case in.Type != p.channel+"_request" || in.RequestID == "":
		p.fail(ctx, in, fault.New(fault.Usage, "send %s_hello, %[1]s_ping, or %[1]s_request with a requestId", p.channel))
	default:
		p.enqueue(ctx, in)
	}
}

func (p *peer) enqueue(ctx context.Context, in frame) {
	select {
	case p.slots <- struct{}{}:
	default:
		p.fail(ctx, in, fault.New(fault.Overloaded, "%d requests are waiting already", mostRunning).Passing())
		return
	}
	maps.DeleteFunc(p.last, func(_ string, done chan struct{}) bool { return isClosed(done) })
	var before chan struct{}
	done := make(chan struct{})
	if line := p.lineOf(in); line != "" {
		before, p.last[line] = p.last[line], done
	}
	go func() {
		defer func() { close(done); <-p.slots }()
		if before != nil {
			<-before
		}
		if payload, err := p.perform(ctx, &in); err != nil {
			p.fail(ctx, in, fault.From(err))
		} else {
			p.respond(ctx, in, ops.Compact(payload))
		}
	}()
}

// lineOf names the requests that one must wait for. It is empty for one that waits for none.
func (p *peer) lineOf(in frame) string {
	switch {
	case p.channel == canvasChannel && ops.CanvasCommand(in.Command) != "feedback.next":
		return canvasChannel + "/" + in.Canvas
	case p.channel == canvasChannel || in.Command == "page.dialog" || strings.HasPrefix(in.Command, "session."):
		return ""
	}
	return in.Session + "/" + string(in.Payload["targetId"])
}

func isClosed(done chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

func (p *peer) perform(ctx context.Context, in *frame) (ops.Object, error) {
	if p.channel == canvasChannel {
		return p.performOnCanvas(ctx, in)
	}
	if !tools.IsCommand(in.Command) {
		if _, err := p.client.Lookup(in.Command); err != nil {
			return nil, fault.New(notSupported, "there is no command %.60q", in.Command)
		}
	}
	if in.Payload == nil {
		in.Payload = ops.Object{}
	}
	// Only the envelope names the session, so that ownership cannot be passed by.
	if _, err := client.TakeSession(in.Payload); err != nil {
		return nil, err
	}
	starts := in.Command == "session.launch" || in.Command == "session.connect"
	if !starts {
		if err := p.claim(ctx, *in); err != nil {
			return nil, err
		}
		in.Payload["sessionId"] = json.RawMessage(ops.Compact(in.Session))
	}
	payload, err := p.sharedDesk().Command(ctx, in.Command, in.Payload)
	switch {
	case fault.Is(err, fault.SessionExpired):
		p.release(ctx, in.Session, "ops_session_expired")
	case err != nil:
	case starts:
		_ = json.Unmarshal(payload["sessionId"], &in.Session) // launch always gives it
		payload["opsSessionId"], payload["leaseId"] = payload["sessionId"], json.RawMessage(ops.Compact(p.leaseOf(in.Session)))
		p.own(ctx, in.Session, "ops_session_created", object{"targetId": payload["activeTargetId"]})
	case in.Command == "session.disconnect":
		p.release(ctx, in.Session, "ops_session_closed")
	case in.Command == "page.screenshot":
		err = addPicture(payload)
	case in.Command == "targets.close" || in.Command == "page.close":
		own, _ := p.client.In(in.Session) // the command has taken that name
		if tabs, err := client.Call(ctx, own, ops.TargetsList, ops.TargetsListIn{}); err == nil && len(tabs.Targets) == 0 {
			p.announce(ctx, in.Session, "ops_tab_closed", object{}) // on this channel it means the last one
		}
	}
	return payload, err
}

func (p *peer) respond(ctx context.Context, in frame, payload string) {
	response := object{"type": p.channel + "_response", "requestId": in.RequestID, p.channel + "SessionId": cmp.Or(in.Canvas, in.Session)}
	if len(payload) < web.MaxBody-1024 {
		response["payload"] = json.RawMessage(payload)
		p.send(ctx, response)
		return
	}
	pieces, id := split(payload, chunkSize), rand.Text()
	response["chunked"], response["payloadId"], response["totalChunks"] = true, id, len(pieces)
	p.send(ctx, response)
	for i, piece := range pieces {
		p.send(ctx, object{"type": p.channel + "_chunk", "requestId": in.RequestID, "payloadId": id, "chunkIndex": i, "totalChunks": len(pieces), "data": piece})
	}
}

// split cuts a text between characters.
func split(text string, size int) (pieces []string) {
	for len(text) > size {
		end := size
		for !utf8.RuneStart(text[end]) {
			end--
		}
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return append(pieces, text)
}

func (p *peer) fail(ctx context.Context, in frame, failure *fault.Error) {
	if p.channel == canvasChannel {
		p.failOnCanvas(ctx, in, failure)
		return
	}
	code := cmp.Or(map[fault.Code]fault.Code{
		fault.Usage: "invalid_request", fault.SessionExpired: fault.InvalidSession, fault.Forbidden: notSupported, fault.TooLarge: "snapshot_too_large",
		fault.BrowserGone: "cdp_session_lost", fault.Unavailable: "ops_unavailable", fault.UnsupportedMode: notSupported, fault.Restricted: restrictedURL,
	}[failure.Code], "execution_failed")
	if slices.Contains([]fault.Code{notOwner, notSupported, fault.InvalidSession, fault.Timeout, fault.Overloaded, fault.ConnectFailed}, failure.Code) {
		code = failure.Code
	} else if failure.Code == fault.Forbidden && (in.Payload["url"] != nil || in.Payload["startUrl"] != nil) {
		code = restrictedURL
	}
	p.send(ctx, object{"type": "ops_error", "requestId": in.RequestID, "opsSessionId": in.Session, "error": object{
		"code": code, "message": tools.ForAgents(failure).Error(), "retryable": failure.Retryable,
		"details": object{"reason": failure.Code, "outcome": failure.Outcome},
	}})
}

// send closes the socket of a client that does not read.
func (p *peer) send(ctx context.Context, message object) {
	ctx, cancel := context.WithTimeout(ctx, writePatience)
	defer cancel()
	message["clientId"] = p.id
	_ = p.socket.Write(ctx, websocket.MessageText, []byte(ops.Compact(message)))
}

// addPicture puts a screenshot in its answer, as this channel's clients expect.
func addPicture(payload ops.Object) error {
	var path string
	if err := json.Unmarshal(payload["path"], &path); err != nil {
		return err
	}
	picture, err := os.ReadFile(path)
	payload["base64"] = json.RawMessage(ops.Compact(picture))
	return err
}
