package gateway

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/bus/tools"
	"github.com/tabrail/tabrail/bus/web"
	"github.com/tabrail/tabrail/configs"
)

// front answers the requests of one port.
type front struct {
	settings
	client *client.Client
	routes *http.ServeMux
	// refusals word a failure for each family of routes, by its pattern.
	refusals map[string]refusal
	life     context.Context
	end      context.CancelFunc
}

type refusal func(http.ResponseWriter, *fault.Error)

func newFront(given settings, c *client.Client) *front {
	f := &front{settings: given, client: c, routes: http.NewServeMux(), refusals: map[string]refusal{}}
	f.life, f.end = context.WithCancel(context.Background())
	f.route("POST /v1/{operation}", refuse, f.operation)
	f.route("GET /v1/openapi.json", refuse, f.openAPI)
	f.route("GET /openapi.json", refuse, f.openAPI)
	f.route("GET /status", refuseAsDaemon, f.status)
	f.route("POST /command", refuseAsDaemon, f.command)
	f.route("GET /ops", refuseAsDaemon, f.socket(opsChannel))
	f.route("GET /canvas", refuseAsDaemon, f.socket(canvasChannel))
	for _, command := range tools.OboCommands() {
		if command.Name == "status" {
			continue // /status has its fields too
		}
		if f.route("POST /"+command.Name, refuseAsObo, f.obo(command)); command.ReadOnly {
			f.route("GET /"+command.Name, refuseAsObo, f.obo(command))
		}
	}
	f.route("/", refuse, func(w http.ResponseWriter, r *http.Request) error {
		failure := fault.New(fault.Usage, "there is no route %s %.100q", r.Method, r.URL.Path).Hint("POST /v1/OPERATION; GET /openapi.json lists them")
		web.Send(w, http.StatusNotFound, bus.Failed(failure))
		return nil
	})
	return f
}

func (f *front) route(pattern string, refuse refusal, handle func(http.ResponseWriter, *http.Request) error) {
	f.refusals[pattern] = refuse
	f.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			refuse(w, fault.From(err))
		}
	})
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if failure := web.Check(f.Token, w, r); failure != nil {
		if _, pattern := f.routes.Handler(r); f.refusals[pattern] != nil {
			f.refusals[pattern](w, failure)
		} else {
			refuse(w, failure)
		}
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(f.life, cancel)()
	f.routes.ServeHTTP(w, r.WithContext(ctx))
}

func refuse(w http.ResponseWriter, failure *fault.Error) {
	web.Send(w, web.Status(failure), bus.Failed(failure))
}

// bodyOf reads a request's JSON object. No body is an empty one.
func bodyOf(r *http.Request) (ops.Object, error) {
	raw, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, web.ErrTooLarge
	}
	if err == nil {
		raw, err = configs.Text(raw)
	}
	var body ops.Object
	if err == nil && len(bytes.TrimSpace(raw)) > 0 {
		err = json.Unmarshal(raw, &body)
	}
	if _, otherValue := errors.AsType[*json.UnmarshalTypeError](err); otherValue {
		return nil, fault.New(fault.Usage, "the body must be a JSON object in { }")
	} else if err != nil {
		return nil, fault.New(fault.Usage, "the body is not JSON: %v", err).Hint(`send an object such as {"url": "https://example.com"}`)
	}
	if body == nil {
		body = ops.Object{}
	}
	return body, nil
}

// onlyInQuery refuses any other name in a request's query, where it would have no effect.
func onlyInQuery(r *http.Request, taken ...string) error {
	for name := range r.URL.Query() {
		if !slices.Contains(taken, name) {
			return fault.New(fault.Usage, "%.60q is not read from the query", name).Hint("put it in the JSON body")
		}
	}
	return nil
}

// clientOf returns the client in the session that a request names, or else in the usual one.
func (f *front) clientOf(r *http.Request, body ops.Object, usual string) (*client.Client, error) {
	inBody, err := client.TakeSession(body)
	if err != nil {
		return nil, err
	}
	return f.client.In(cmp.Or(inBody, r.URL.Query().Get("session"), r.Header.Get(web.SessionHeader), usual))
}

func (f *front) operation(w http.ResponseWriter, r *http.Request) error {
	spec, err := f.client.Lookup(r.PathValue("operation"))
	if err != nil {
		web.Send(w, http.StatusNotFound, bus.Failed(fault.From(err).Hint("GET /openapi.json lists them, and GET /status describes the runtime")))
		return nil
	}
	if err := onlyInQuery(r, "session"); err != nil {
		return err
	}
	body, err := bodyOf(r)
	if err != nil {
		return err
	}
	c, err := f.clientOf(r, body, f.Caller.Session)
	if err != nil {
		return err
	}
	if !strings.HasPrefix(r.Header.Get("Accept"), "text/plain") {
		reply, err := c.Send(r.Context(), spec, body, bus.AsData)
		if err != nil {
			return tools.ForAgents(fault.From(err))
		}
		web.Send(w, http.StatusOK, bus.Succeeded(reply.Text, reply.Data))
		return nil
	}
	reply, err := c.Send(r.Context(), spec, body, bus.AsText)
	if err != nil {
		web.SendText(w, web.Status(fault.From(err)), tools.ForAgents(fault.From(err)).Report())
	} else {
		web.SendText(w, http.StatusOK, reply.Text)
	}
	return nil
}
