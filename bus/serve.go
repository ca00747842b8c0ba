package bus

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
)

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
}

// Hooks answer the kernel's questions. Both are optional.
type Hooks struct {
	// Busy reports whether the service holds live state.
	Busy func() bool
	// Shutdown is called when all of tabrail stops.
	Shutdown func()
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

// ServeSession makes this process the one that answers for a session, until the subscription is drained.
func (s *Server) ServeSession(session string) (*nats.Subscription, error) {
	return s.conn.NATS.Subscribe(SessionSubject(session, "*"), func(msg *nats.Msg) { s.accept(msg.Subject, msg.Reply, msg.Data) })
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

// Stop takes no more stateless requests, cancels the running ones, and waits a moment for their answers.
func (s *Server) Stop() {
	_ = s.micro.Stop()
	_ = s.control.Unsubscribe()
	for deadline := time.Now().Add(answerGrace); s.cancelAll() > 0 && time.Now().Before(deadline); {
		<-time.After(time.Millisecond)
	}
	_ = s.conn.NATS.FlushTimeout(answerGrace)
}

func (s *Server) cancelAll() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, cancel := range s.running {
		cancel()
	}
	return len(s.running)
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

func (r Route) serve(ctx context.Context, request Request) (reply Reply) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic", "operation", r.Spec.Name, "cause", cause, "stack", string(debug.Stack()))
			reply = Reply{Error: fault.From(fmt.Errorf("%s hit a bug in tabrail: %v", r.Spec.Name, cause))}
		}
	}()
	out, err := r.run(context.WithValue(ctx, formKey{}, request.Form), request.Input)
	if err == nil && request.Form != AsText {
		reply.Data, err = json.Marshal(out)
	}
	if err != nil {
		failure := fault.From(err)
		// Causes quote the page and the input, so only the code is logged.
		slog.Info("failed", "operation", r.Spec.Name, "session", request.Caller.Session, "code", failure.Code)
		return Reply{Error: failure}
	}
	if bulky, ok := out.(ops.Summariser); ok && request.Form != AsText {
		reply.Text = bulky.Summary()
	} else if texter, ok := out.(ops.Texter); ok {
		reply.Text = texter.Text()
	}
	return reply
}

func (s *Server) answer(replyTo string, reply Reply) {
	body, err := json.Marshal(reply)
	if err == nil && len(body) > MaxMessage {
		tooLarge := fault.New(fault.TooLarge, "the answer is %d bytes, and the limit is %d", len(body), MaxMessage)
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
	case control.Busy:
		_ = msg.Respond(fmt.Append(nil, s.IdleFor() == 0))
	case control.Shutdown && s.hooks.Shutdown != nil:
		_ = msg.Respond(nil)
		s.hooks.Shutdown()
	}
}
