package bus_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/internal/bustest"
	"github.com/tabrail/tabrail/bus/ops"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type words struct {
	Text string `json:"text"`
	Path string `json:"path,omitempty" is:"path"`
}

var (
	act  = ops.Define[words, words](ops.Spec{Name: "act", Service: "toy", Scope: ops.Stateless, Acts: true})
	look = ops.Define[words, words](ops.Spec{Name: "look", Service: "toy", Scope: ops.Stateless, Group: ops.Look})
)

type handler = func(context.Context, words) (words, error)

// serve returns a caller's connection, and that of a service that runs the handler for both operations.
func serve(t *testing.T, join func() *bus.Conn, handle handler) (caller, served *bus.Conn) {
	served = join()
	bustest.Serve(t, served, "toy", bus.Handle(act, handle), bus.Handle(look, handle))
	return join(), served
}

// blocking runs until its context ends, and says why that was.
func blocking() (handle handler, entered chan struct{}, ended chan error) {
	entered, ended = make(chan struct{}, 4), make(chan error, 4)
	return func(ctx context.Context, _ words) (words, error) {
		entered <- struct{}{}
		<-ctx.Done()
		ended <- ctx.Err()
		return words{}, ctx.Err()
	}, entered, ended
}

func want(t *testing.T, err error, code fault.Code, outcome fault.Outcome) {
	t.Helper()
	if !fault.Is(err, code) || fault.From(err).Outcome != outcome {
		t.Errorf("want %s with outcome %s, got %#v", code, outcome, err)
	}
}

func TestDeadlineReachesTheHandler(t *testing.T) {
	handle, _, ended := blocking()
	caller, _ := serve(t, bustest.Start(t), handle)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	_, err := bus.Call(ctx, caller, act, words{})
	if want(t, err, fault.Timeout, fault.Unknown); !errors.Is(<-ended, context.DeadlineExceeded) {
		t.Error("the handler was not given the deadline")
	}
}

func TestCancelReachesTheHandler(t *testing.T) {
	handle, entered, ended := blocking()
	caller, _ := serve(t, bustest.Start(t), handle)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-entered; cancel() }()
	_, err := bus.Call(ctx, caller, act, words{})
	if want(t, err, fault.Cancelled, fault.Unknown); !errors.Is(<-ended, context.Canceled) {
		t.Error("the handler was not cancelled")
	}
}

func TestPanicFailsOnlyItsRequest(t *testing.T) {
	caller, _ := serve(t, bustest.Start(t), func(_ context.Context, in words) (words, error) { return words{Text: in.Text[:1]}, nil })
	_, err := bus.Call(t.Context(), caller, act, words{})
	want(t, err, fault.Internal, fault.Unknown)
	if out, err := bus.Call(t.Context(), caller, act, words{Text: "still here"}); err != nil || out.Text != "s" {
		t.Errorf("%v, %v", out, err)
	}
}

func TestOversizedAnswerIsRefused(t *testing.T) {
	caller, _ := serve(t, bustest.Start(t), func(context.Context, words) (words, error) {
		return words{Text: strings.Repeat("x", bus.MaxMessage)}, nil
	})
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute) // the race detector watches each byte
	defer cancel()
	if _, err := bus.Call(ctx, caller, act, words{}); !fault.Is(err, fault.TooLarge) {
		t.Errorf("got %.200v", err)
	}
}

func TestOversizedRequestIsRefused(t *testing.T) {
	_, err := bus.Call(t.Context(), bustest.Start(t)(), act, words{Text: strings.Repeat("x", bus.MaxPayload)})
	want(t, err, fault.TooLarge, fault.NotDone)
}

func TestMessagesOfAnySizeArriveWholeAndInOrder(t *testing.T) {
	conn, received := bustest.Start(t)(), make(chan []byte, 8)
	if _, err := conn.Listen("stream", func(message []byte) { received <- message }); err != nil {
		t.Fatal(err)
	}
	content := make([]byte, bus.MaxPayload+7)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(content)
	sizes := []int{1, bus.MaxPayload / 2, bus.MaxPayload/2 + 1, 2, len(content), 3}
	for _, size := range sizes {
		if err := conn.Send("stream", content[:size]); err != nil {
			t.Fatal(err)
		}
	}
	for _, size := range sizes {
		if got := <-received; !bytes.Equal(got, content[:size]) {
			t.Errorf("a message of %d bytes came as %d", size, len(got))
		}
	}
}

func TestAfterACrashOnlyAReadIsSentAgain(t *testing.T) {
	for _, op := range []ops.Op[words, words]{act, look} {
		join, again := bustest.Start(t), atomic.Int32{}
		handle, entered, _ := blocking()
		caller, crashing := serve(t, join, handle)
		failed := make(chan error)
		go func() {
			_, err := bus.Call(t.Context(), caller, op, words{})
			failed <- err
		}()
		<-entered
		crashing.Close()
		kernel, _ := serve(t, join, func(context.Context, words) (words, error) { again.Add(1); return words{}, nil })
		_ = kernel.NATS.Publish(bus.GoneSubject("toy"), nil)
		if err := <-failed; op == act {
			want(t, err, fault.Interrupted, fault.Unknown)
		} else if err != nil {
			t.Error(err)
		}
		if (again.Load() == 0) != op.Acts {
			t.Errorf("%s was sent again %d times", op.Name, again.Load())
		}
	}
}

func TestAnotherReplicasCrashIsNoInterruption(t *testing.T) {
	join := bustest.Start(t)
	kernel := join()
	probes, _ := kernel.NATS.SubscribeSync(bus.ControlSubject("toy"))
	caller, _ := serve(t, join, func(ctx context.Context, _ words) (words, error) {
		_ = kernel.NATS.Publish(bus.GoneSubject("toy"), nil)
		_, err := probes.NextMsgWithContext(ctx)
		return words{}, err
	})
	if _, err := bus.Call(t.Context(), caller, act, words{}); err != nil {
		t.Error(err)
	}
}

func TestAWorkerReachesOnlyTheFilesThatWereNamed(t *testing.T) {
	join := bustest.Start(t)
	bustest.Serve(t, join(), ops.SessionService,
		bus.Handle(ops.Collect, func(context.Context, ops.Shipment) (ops.None, error) { return ops.None{}, nil }),
		bus.Handle(ops.Deposit, func(_ context.Context, in ops.Shipment) (ops.Shipment, error) { return in, nil }))
	caller, _ := serve(t, join, func(ctx context.Context, in words) (words, error) {
		verb, path, _ := strings.Cut(in.Text, " ")
		shipment, freight := &ops.Shipment{Worker: "w", Files: []ops.File{{Path: path}}}, bus.FreightOf(ctx)
		if verb == "write" {
			freight.Leaves = shipment
		} else if freight.Delivered == nil {
			freight.Wants = shipment
		}
		return words{}, nil
	})
	ctx := bus.WithCaller(t.Context(), bus.Caller{Dir: "/project/sub", Project: "/project"})
	for wish, allowed := range map[string]bool{
		"read /project/sub/named": true, "write /project/sub/named": true, "write /project/.tabrail/downloads/a": true,
		"read /project/other": false, "read /project/.tabrail/a": false, "write /project/other": false, "write /project/.tabrail/../other": false,
	} {
		if _, err := bus.Call(ctx, caller, act, words{Text: wish, Path: "named"}); (err == nil) != allowed || !allowed && !fault.Is(err, fault.Forbidden) {
			t.Errorf("%s: %v", wish, err)
		}
	}
}
