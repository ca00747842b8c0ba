package bus

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
)

// A process that stops lets its running requests go on for this long.
const finishLimit = time.Second

// Route joins an operation to its handler.
type Route struct {
	Spec *ops.Spec
	run  func(ctx context.Context, input []byte) (any, error)
}

// Handle makes a route. The handler gets validated input, and a context with the caller and its deadline.
func Handle[In, Out any](op ops.Op[In, Out], handler func(context.Context, In) (Out, error)) Route {
	return Route{op.Spec, func(ctx context.Context, input []byte) (any, error) {
		in, err := op.Decode(input, CallerOf(ctx).Dir)
		if err != nil {
			return nil, err
		}
		return handler(ctx, in)
	}}
}

// Around returns the route with a function that runs in its handler's place, and is given the means to run that.
func (r Route) Around(wrap func(ctx context.Context, spec *ops.Spec, input json.RawMessage, run func(context.Context) (any, error)) (any, error)) Route {
	return Route{r.Spec, func(ctx context.Context, input []byte) (any, error) {
		return wrap(ctx, r.Spec, input, func(ctx context.Context) (any, error) { return r.run(ctx, input) })
	}}
}

// Locally is Conn.Do for an operation that one of the routes can answer in this process.
func Locally(ctx context.Context, routes []Route, spec *ops.Spec, input json.RawMessage, form Form) (Reply, error) {
	if err := CallerOf(ctx).Admit(spec, input); err != nil {
		return Reply{}, err
	}
	route := routes[slices.IndexFunc(routes, func(r Route) bool { return r.Spec == spec })]
	reply := route.answer(ctx, Request{Form: form, Input: input})
	if reply.Error != nil {
		return reply, reply.Error
	}
	return reply, nil
}

// Server runs a service's handlers, each request in its own goroutine.
type Server struct {
	conn    *Conn
	micro   micro.Service
	control *nats.Subscription
	hooks   Hooks
	routes  map[string]Route

	mu       sync.Mutex
	running  map[string]context.CancelFunc
	lastUsed time.Time
	// intake are the subscriptions, beside micro's, that bring requests.
	intake []*nats.Subscription
}

// Hooks answer the kernel's questions. Both are needed for ServeAs.
type Hooks struct {
	// Busy reports whether the service holds live state.
	Busy func() bool
	// End is called when this process is to stop, alone or with all of tabrail.
	End func(shutdown bool)
}

// Serve offers the stateless routes to a queue group, and keeps the others for ServeSession.
func Serve(conn *Conn, service string, hooks Hooks, routes ...Route) (*Server, error) {
	s := &Server{conn: conn, hooks: hooks, routes: map[string]Route{}, running: map[string]context.CancelFunc{}, lastUsed: time.Now()}
	for _, route := range routes {
		s.routes[route.Spec.Name] = route
	}
	var err error
	s.control, err = conn.NATS.Subscribe(ControlSubject(service), s.onControl)
	if err != nil {
		return nil, err
	}
	s.micro, err = micro.AddService(conn.NATS, micro.Config{Name: service, Version: Version})
	if err != nil {
		return nil, err
	}
	for _, route := range routes {
		if route.Spec.Scope != ops.Stateless {
			continue
		}
		endpoint := micro.HandlerFunc(func(request micro.Request) { s.accept(request.Subject(), request.Reply(), request.Data()) })
		if err := s.micro.AddEndpoint(route.Spec.Name, endpoint, micro.WithEndpointSubject(OpSubject(service, route.Spec.Name))); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// ServeAs makes this process take the kernel's orders for a replica, and the operations addressed to it or its host.
func (s *Server) ServeAs(host string, replica int) error {
	service, number := s.micro.Info().Name, strconv.Itoa(replica)
	for _, who := range []string{number, ops.AnyReplica} {
		if _, err := s.take(AddressSubject(host, service, who, "*")); err != nil {
			return err
		}
	}
	_, err := s.conn.NATS.Subscribe(OrderSubject(service, number), s.onOrder)
	return err
}

// ServeSession makes this process the one that answers for a session, until the subscription is drained.
func (s *Server) ServeSession(session string) (*nats.Subscription, error) {
	return s.take(SessionSubject(session, "*"))
}

// take joins a queue group, so that a request runs once even while a subject changes hands.
func (s *Server) take(subject string) (*nats.Subscription, error) {
	sub, err := s.conn.NATS.QueueSubscribe(subject, micro.DefaultQueueGroup, func(msg *nats.Msg) { s.accept(msg.Subject, msg.Reply, msg.Data) })
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.intake = append(slices.DeleteFunc(s.intake, func(old *nats.Subscription) bool { return !old.IsValid() }), sub)
	}
	return sub, err
}

// IdleFor returns how long the service has had neither requests nor live state.
func (s *Server) IdleFor() time.Duration {
	busy := s.hooks.Busy != nil && s.hooks.Busy()
	s.mu.Lock()
	defer s.mu.Unlock()
	if busy || len(s.running) > 0 {
		s.lastUsed = time.Now()
		return 0
	}
	return time.Since(s.lastUsed)
}

// Stop takes no more requests, gives the running ones a moment to finish, and cancels the rest.
func (s *Server) Stop() {
	_ = s.micro.Stop()
	s.mu.Lock()
	for _, sub := range s.intake {
		_ = sub.Drain()
	}
	s.mu.Unlock()
	_ = s.conn.NATS.FlushTimeout(answerGrace)
	for began := time.Now(); s.unfinished(time.Since(began) > finishLimit) && time.Since(began) < finishLimit+answerGrace; {
		<-time.After(time.Millisecond)
	}
	_ = s.control.Unsubscribe()
	_ = s.conn.NATS.FlushTimeout(answerGrace)
}

func (s *Server) unfinished(cancelThem bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, cancel := range s.running {
		if cancelThem {
			cancel()
		}
	}
	return len(s.running) > 0 || slices.ContainsFunc(s.intake, (*nats.Subscription).IsValid) && s.conn.NATS.IsConnected()
}

func (s *Server) accept(subject, replyTo string, body []byte) {
	var request Request
	route, known := s.routes[subject[strings.LastIndexByte(subject, '.')+1:]]
	if err := json.Unmarshal(body, &request); err != nil || !known {
		s.answer(replyTo, Reply{Error: fault.New(fault.Usage, "%s got no request that it understands", subject)})
		return
	}
	timeout := route.Spec.Timeout
	if request.TimeoutMs > 0 {
		timeout = time.Duration(request.TimeoutMs) * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(WithCaller(context.Background(), request.Caller), timeout)
	s.mu.Lock()
	s.running[request.ID] = cancel
	s.mu.Unlock()
	go func() {
		defer cancel()
		s.answer(replyTo, route.serve(ctx, request))
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, request.ID)
		s.lastUsed = time.Now()
	}()
}

func (r Route) serve(ctx context.Context, request Request) Reply {
	reply := r.answer(ctx, request)
	if reply.Error != nil { // causes quote the page and the input, so only the code is logged
		slog.Info("failed", "operation", r.Spec.Name, "session", request.Caller.Session, "code", reply.Error.Code)
	}
	return reply
}

func (r Route) answer(ctx context.Context, request Request) (reply Reply) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic", "operation", r.Spec.Name, "cause", cause, "stack", string(debug.Stack()))
			reply = Reply{Error: fault.From(fmt.Errorf("%s hit a bug in tabrail: %v", r.Spec.Name, cause))}
		}
	}()
	ctx = context.WithValue(ctx, formKey{}, request.Form)
	freight := &Freight{Delivered: request.Files}
	defer func() { reply.Wants, reply.Leaves = freight.Wants, freight.Leaves }()
	out, err := r.run(context.WithValue(ctx, freightKey{}, freight), request.Input)
	if err == nil && request.Form != AsText {
		reply.Data, err = json.Marshal(out)
	}
	if err != nil {
		return Reply{Error: fault.From(err)}
	}
	if bulky, ok := out.(ops.Summariser); ok && request.Form != AsText && request.Form != AsBoth {
		reply.Text = bulky.Summary()
	} else if texter, ok := out.(ops.Texter); ok {
		reply.Text = texter.Text()
	}
	return reply
}

func (s *Server) answer(replyTo string, reply Reply) {
	var body []byte
	var err error
	size := len(reply.Data) + len(reply.Text)
	if size <= MaxMessage { // encoding more would take seconds, for nothing
		body, err = json.Marshal(reply)
		size = len(body)
	}
	if size > MaxMessage {
		tooLarge := fault.New(fault.TooLarge, "the answer is %d bytes, and the limit is %d", size, MaxMessage)
		body, err = json.Marshal(Reply{Error: tooLarge.Hint("ask for less").With(fault.Unknown)})
	}
	if err == nil {
		err = s.conn.Send(replyTo, body)
	}
	if err != nil {
		slog.Warn("answer lost", "error", err)
	}
}

func (s *Server) onControl(msg *nats.Msg) {
	var control Control
	if json.Unmarshal(msg.Data, &control) != nil {
		return
	}
	s.mu.Lock()
	cancel, working := s.running[control.Cancel+control.Probe]
	s.mu.Unlock()
	switch {
	case control.Cancel != "" && working:
		cancel()
	case control.Probe != "" && working:
		_ = msg.Respond(nil)
	}
}

func (s *Server) onOrder(msg *nats.Msg) {
	var order Order
	switch err := json.Unmarshal(msg.Data, &order); {
	case err != nil:
	case order.Busy:
		_ = msg.Respond(fmt.Append(nil, s.IdleFor() == 0))
	case order.Shutdown || order.Leave:
		_ = msg.Respond(nil)
		s.hooks.End(order.Shutdown)
	}
}
