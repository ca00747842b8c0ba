package cdp_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/internal/bustest"
	"github.com/tabrail/tabrail/bus/ops"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestPeekAgreesWithDecoding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`"`, `}`, `,"sessionId":"`, `{"id":`, `\`, "a", `"}`}
	for range 2000 {
		var text strings.Builder
		for range random.IntN(6) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		params := cdp.Raw(struct {
			A         int    `json:"a"`
			SessionID string `json:"sessionId"`
		}{1, text.String()})
		event := cdp.Message{Method: "Page.x", Params: params, SessionID: []string{"", "AB12"}[random.IntN(2)]}
		if head, ok := cdp.Peek(cdp.Raw(event)); !ok || head.Method != event.Method || head.SessionID != event.SessionID {
			t.Fatalf("%s was read as %+v", cdp.Raw(event), head)
		}
		id := 1 + random.Int64N(1<<31)
		head, ok := cdp.Peek(cdp.Raw(cdp.Message{ID: id, Result: params}))
		if renumbered := head.ReplyWithID(7); !ok || head.ID != id || string(renumbered) != string(cdp.Raw(cdp.Message{ID: 7, Result: params})) {
			t.Fatalf("reply %d became %s", id, renumbered)
		}
	}
	for _, torn := range []string{"", `{"id":`, `{"id":12`, `{"method":"Page.`, `":1}}`} {
		if _, ok := cdp.Peek([]byte(torn)); ok {
			t.Errorf("%q was taken for a message", torn)
		}
	}
}

// attach returns a link with two commands under way, and the means to speak as its relay.
func attach(t *testing.T) (sent []*cdp.Pending, relay *bus.Conn, say func(string)) {
	join := bustest.Start(t)
	relay, streams := join(), make(chan string, 1)
	if _, err := relay.NATS.SubscribeSync(cdp.Subject("s")); err != nil {
		t.Fatal(err)
	}
	bustest.Serve(t, relay, ops.RelayService, bus.Handle(ops.Attach, func(_ context.Context, in ops.AttachIn) (ops.None, error) {
		streams <- in.Stream
		return ops.None{}, relay.Send(in.Stream, cdp.Raw(cdp.Message{Method: cdp.EventReady}))
	}))
	link := cdp.NewLink(join(), "s")
	t.Cleanup(link.Close)
	if err := link.Attach(t.Context(), cdp.On("Page.bug", func(cdp.Target, struct{}) { panic("a bug") })); err != nil {
		t.Fatal(err)
	}
	stream := <-streams
	sent = append(link.Target("A").Send(cdp.Command{Method: "Page.a"}), link.Target("B").Send(cdp.Command{Method: "Page.b"})...)
	return sent, relay, func(message string) { _ = relay.Send(stream, []byte(message)) }
}

func TestRepliesFindTheirCommands(t *testing.T) {
	sent, _, say := attach(t)
	say(`{"id":2,"result":{"n":5}}`)
	say(`{"id":1,"error":{"code":-1,"message":"no"}}`)
	var result struct {
		N int `json:"n"`
	}
	if refusal, _ := errors.AsType[*cdp.Error](sent[0].Wait(t.Context(), nil)); refusal == nil || sent[1].Wait(t.Context(), &result) != nil || result.N != 5 {
		t.Errorf("%v, %v", refusal, result)
	}
}

func TestDetachingFailsOnlyThatTargetsCommands(t *testing.T) {
	sent, _, say := attach(t)
	say(`{"method":"Target.detachedFromTarget","params":{"sessionId":"A"}}`)
	say(`{"id":2,"result":{}}`)
	if first, second := sent[0].Wait(t.Context(), nil), sent[1].Wait(t.Context(), nil); !errors.Is(first, cdp.ErrDetached) || second != nil {
		t.Errorf("%v, %v", first, second)
	}
}

func TestNoCommandWaitsOnADeadLink(t *testing.T) {
	for event, code := range map[string]fault.Code{"": fault.Interrupted, cdp.EventLost: fault.Interrupted, "Page.bug": fault.Interrupted, cdp.EventClosed: fault.BrowserGone} {
		sent, relay, say := attach(t)
		if event == "" {
			_ = relay.NATS.Publish(bus.GoneSubject(ops.RelayService), nil)
		} else {
			say(fmt.Sprintf(`{"method":%q,"params":{}}`, event))
		}
		if err := sent[0].Wait(t.Context(), nil); !fault.Is(err, code) || fault.From(err).Outcome != fault.Unknown {
			t.Errorf("after %q: %v", event, err)
		}
	}
}
