package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
)

const (
	// A service sees the same deadline and knows better what it cut short, so its answer is worth a moment.
	answerGrace = 500 * time.Millisecond
	probeWait   = 400 * time.Millisecond
	// A service that has not subscribed this long after it was started is not going to.
	startPatience = 10 * time.Second
)

// errNobody means that the request reached no process, so it is safe to send it again.
var errNobody = errors.New("nobody serves the subject")

// Call runs an operation for the caller in ctx and returns its typed output.
func Call[In, Out any](ctx context.Context, c *Conn, op ops.Op[In, Out], in In) (Out, error) {
	var out Out
	input, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	reply, err := c.Do(ctx, op.Spec, input, AsData)
	if err != nil || reply.Data == nil {
		return out, err
	}
	return out, json.Unmarshal(reply.Data, &out)
}

// Do runs an operation on JSON input, first waking its service or locating its session if it must.
// A request that may have reached a service is never sent twice.
func (c *Conn) Do(ctx context.Context, spec *ops.Spec, input json.RawMessage, form Form) (Reply, error) {
	if _, set := ctx.Deadline(); !set {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, spec.Timeout)
		defer cancel()
	}
	began := time.Now()
	for attempt := 0; ; attempt++ {
		reply, err := c.request(ctx, spec, input, form)
		if !errors.Is(err, errNobody) {
			return reply, err
		}
		if err := c.summon(ctx, spec); err != nil {
			return Reply{}, fault.From(err).With(fault.NotDone)
		}
		if time.Since(began) > startPatience {
			return Reply{}, fault.New(fault.Unavailable, "the %s service does not answer %s", spec.Service, spec.Name).Hint("run `tabrail doctor`")
		}
		select {
		case <-ctx.Done():
			return Reply{}, fault.From(ctx.Err()).With(fault.NotDone)
		case <-time.After(time.Duration(min(attempt, 20)) * time.Millisecond):
		}
	}
}

// summon gets somebody to serve the operation's subject.
func (c *Conn) summon(ctx context.Context, spec *ops.Spec) (err error) {
	switch {
	case spec.Scope != ops.Stateless:
		_, err = Call(ctx, c, ops.Locate, ops.LocateIn{Create: spec.Scope == ops.StartsSession})
	case spec.Service != ops.KernelService:
		_, err = Call(ctx, c, ops.Wake, ops.WakeIn{Service: spec.Service})
	}
	if fault.Is(err, fault.Interrupted) && c.NATS.IsConnected() {
		return nil // summoning changes nothing, so the next round can do it again
	}
	return err
}

func (c *Conn) request(ctx context.Context, spec *ops.Spec, input json.RawMessage, form Form) (Reply, error) {
	deadline, _ := ctx.Deadline()
	inbox := c.NATS.NewInbox()
	request := Request{ID: inbox, TimeoutMs: max(1, time.Until(deadline).Milliseconds()), Form: form, Caller: CallerOf(ctx), Input: input}
	body, err := json.Marshal(request)
	if err != nil {
		return Reply{}, err
	}
	if len(body) > MaxPayload {
		return Reply{}, fault.New(fault.TooLarge, "the input is %d bytes, and the limit is %d", len(body), MaxPayload).Hint("send it in parts")
	}

	answers, losses := make(chan []byte, 1), make(chan Loss, 4)
	defer c.Watch(spec.Service, func(loss Loss) { offer(losses, loss) })()
	sub, err := c.Listen(inbox, func(answer []byte) { offer(answers, answer) })
	if err == nil {
		defer func() { _ = sub.Unsubscribe() }()
		err = c.NATS.PublishRequest(subjectOf(spec, request.Caller.Session), inbox, body)
	}
	if err != nil {
		return Reply{}, fault.New(fault.Interrupted, "the kernel has ended").Hint("run the command again")
	}
	answer, err := c.await(ctx, spec, request.ID, answers, losses)
	if err != nil {
		failure := fault.From(err)
		if !spec.Acts {
			failure = failure.With(fault.NotDone)
		}
		return Reply{}, failure
	}
	return decodeReply(answer)
}

func (c *Conn) await(ctx context.Context, spec *ops.Spec, id string, answers <-chan []byte, losses <-chan Loss) ([]byte, error) {
	done := ctx.Done()
	var giveUp <-chan time.Time
	for {
		select {
		case answer := <-answers:
			return answer, nil
		case <-giveUp:
			return nil, ctx.Err()
		case <-done:
			if errors.Is(ctx.Err(), context.Canceled) {
				_ = c.NATS.Publish(ControlSubject(spec.Service), Control{Cancel: id}.Encode())
			}
			done, giveUp = nil, time.After(answerGrace)
		case loss := <-losses:
			who := "the kernel"
			if loss == ProcessLost {
				// The process that ended may have been another instance of the service.
				if _, err := c.NATS.Request(ControlSubject(spec.Service), Control{Probe: id}.Encode(), probeWait); err == nil {
					continue
				}
				who = "the " + spec.Service + " service"
			}
			if len(answers) == 0 {
				return nil, fault.New(fault.Interrupted, "%s ended during %s", who, spec.Name).
					Hint("look at the page before you repeat an action").With(fault.Unknown)
			}
		}
	}
}

func decodeReply(answer []byte) (Reply, error) {
	var reply Reply
	if answer == nil {
		return reply, errNobody
	}
	if err := json.Unmarshal(answer, &reply); err != nil {
		return reply, fmt.Errorf("the service's answer is not a reply: %w", err)
	}
	if reply.Error != nil {
		return reply, reply.Error
	}
	return reply, nil
}

// Encode returns the message's body.
func (c Control) Encode() []byte {
	body, _ := json.Marshal(c) // strings and booleans always encode
	return body
}

func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}
