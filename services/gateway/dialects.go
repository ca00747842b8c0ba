package gateway

import (
	"encoding/json"
	"net/http"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/bus/tools"
	"github.com/tabrail/tabrail/bus/web"
)

// The routes of OpenDevBrowser's daemon, and of obo's server.

func refuseAsDaemon(w http.ResponseWriter, failure *fault.Error) {
	status := web.Status(failure)
	if failure.Code != fault.Unauthorized && failure.Code != fault.Forbidden && failure.Code != fault.TooLarge {
		status = http.StatusBadRequest
	}
	web.Send(w, status, map[string]any{
		"ok": false, "error": "[" + string(failure.Code) + "] " + tools.ForAgents(failure).Error(), "reason": failure.Code, "outcome": failure.Outcome,
	})
}

func (f *front) status(w http.ResponseWriter, r *http.Request) error {
	kernel, err := client.Call(r.Context(), f.client, ops.KernelStatus, ops.None{})
	if err != nil {
		return err
	}
	browsers, err := client.Call(r.Context(), f.client, ops.Browsers, ops.None{})
	if err != nil {
		return err
	}
	sessions := []string{}
	for _, browser := range browsers {
		sessions = append(sessions, browser.Sessions...)
	}
	web.Send(w, http.StatusOK, map[string]any{
		"ok": true, "pid": kernel.PID, "version": bus.Version, "fingerprint": kernel.Fingerprint, "port": f.Port, "sessions": sessions,
		"hub": map[string]any{"instanceId": kernel.Fingerprint}, "relay": map[string]any{"running": true, "port": f.Port}, "binding": nil,
		"services": kernel.Services,
	})
	return nil
}

// sharedDesk has no session of its own, so each call must name one.
func (f *front) sharedDesk() *tools.Desk {
	nameless, _ := f.client.In("")
	return tools.NewDesk(nameless)
}

func (f *front) command(w http.ResponseWriter, r *http.Request) error {
	if err := onlyInQuery(r); err != nil {
		return err
	}
	body, err := bodyOf(r)
	if err != nil {
		return err
	}
	var name string
	var params ops.Object
	if json.Unmarshal(body["name"], &name) != nil || body["params"] != nil && json.Unmarshal(body["params"], &params) != nil {
		return fault.New(fault.Usage, `the body must be like {"name": "nav.goto", "params": {"sessionId": "…", "url": "…"}}`)
	}
	data, err := f.sharedDesk().Command(r.Context(), name, params)
	if err == nil {
		web.Send(w, http.StatusOK, map[string]any{"ok": true, "data": data})
	}
	return err
}

func refuseAsObo(w http.ResponseWriter, failure *fault.Error) {
	web.Send(w, web.Status(failure), tools.OboFailure(failure))
}

func (f *front) obo(command tools.OboCommand) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		body, err := bodyOf(r)
		if err != nil {
			return err
		}
		for name, values := range r.URL.Query() {
			if body[name] = json.RawMessage(values[0]); name == "session" || !json.Valid(body[name]) {
				body[name] = json.RawMessage(ops.Compact(values[0]))
			}
		}
		c, err := f.clientOf(r, body, tools.OboSession)
		if err != nil {
			return err
		}
		answer, err := command.Run(r.Context(), tools.NewDesk(c), body)
		if err == nil {
			web.Send(w, http.StatusOK, answer)
		}
		return err
	}
}
