package frontends

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/bus/web"
	"github.com/tabrail/tabrail/tests/internal/harness"
)

func freePort(t *testing.T) string {
	listener, err := web.Listen(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// gate opens a port of its own for the command line's project and session.
func gate(t *testing.T, c *harness.CLI) server {
	port := freePort(t)
	var opened ops.Gate
	c.Data(&opened, "gateway", "start", "--port", port, "--token", "sesame")
	t.Cleanup(func() { c.Try("gateway", "stop", "--port", port) })
	return server{c, opened.URL, "sesame"}
}

// checkDoor tries the requests that every route must refuse.
func checkDoor(s server, path string) {
	s.T.Helper()
	s.post(http.StatusUnauthorized, path, nil, "Authorization", "")
	s.post(http.StatusUnauthorized, path, nil, "Authorization", "Bearer "+s.token+"x")
	s.post(http.StatusUnauthorized, path+"?token="+s.token, nil, "Authorization", "")
	s.post(http.StatusForbidden, path, nil, "Host", "rebound.example")
	for _, origin := range []string{"https://other.example", "null", "http://127.0.0.1:1"} {
		s.post(http.StatusForbidden, path, nil, "Origin", origin)
	}
	huge := `{"text": "` + strings.Repeat("x", web.MaxBody) + `"}`
	for _, body := range []io.Reader{strings.NewReader(huge), io.MultiReader(strings.NewReader(huge))} { // of known length, and chunked
		if status, answer := s.send(http.MethodPost, path, body, "Expect", "100-continue"); status != http.StatusRequestEntityTooLarge {
			s.T.Errorf("an oversized body at %s: %d %.200s", path, status, answer)
		}
	}
}

func TestOperationsOverHTTP(t *testing.T) {
	t.Parallel()
	c := harness.Session(t)
	s := gate(t, c)
	page := s.post(http.StatusOK, "/v1/open", object{"url": shop(t)}, "Accept", "text/plain")
	c.Has(s.post(http.StatusOK, "/v1/fill", object{"ref": c.Ref(page, "textbox"), "text": "Zoë"}), `"success":true`, `"changes":[{`)
	c.Is("who.value", "Zoë")
	c.Has(s.post(http.StatusUnprocessableEntity, "/v1/wait", object{"text": "Never", "timeoutMs": 50}), `"reason":"timeout"`)
	c.Has(s.post(http.StatusBadRequest, "/v1/click", nil), "click needs ref")
	c.Has(s.post(http.StatusBadRequest, "/v1/click", []int{1}), "must be a JSON object")
	c.Has(s.post(http.StatusNotFound, "/v1/snapshot?session=none", nil), `"reason":"invalid_session"`)
	s.post(http.StatusNotFound, "/v1/shutdown", nil)
	c.Has(s.post(http.StatusNotFound, "/v1/status", nil), "GET /status")
	c.Has(s.post(http.StatusBadRequest, "/v1/screenshot?path=q.png", nil), "not read from the query")
	c.Has(s.post(http.StatusBadRequest, "/command?session=other", object{"name": "session.status"}), "not read from the query")
	if status, answer := s.send(http.MethodPost, "/v1/eval", strings.NewReader("\ufeff{\"expression\": \"6 * 7\"}\r\n")); status != http.StatusOK {
		t.Errorf("a body with a byte-order mark: %s", answer)
	}

	var document struct{ Paths map[string]any }
	if _, answer := s.send(http.MethodGet, "/openapi.json", nil); json.Unmarshal([]byte(answer), &document) != nil {
		t.Fatal(answer)
	}
	for _, spec := range ops.All() {
		if (document.Paths["/v1/"+spec.Name] == nil) != spec.Privileged {
			t.Errorf("the document must have %s unless it is privileged", spec.Name)
		}
	}
	for _, path := range []string{"/v1/eval", "/command", "/eval"} {
		checkDoor(s, path)
	}
}

func TestTheConfigOpensAPortThatOutlastsACrash(t *testing.T) {
	t.Parallel()
	c, port := harness.Home(t), freePort(t)
	c.Put("config.jsonc", `{"daemonPort": `+port+`, "daemonToken": "sesame"}`)
	c.Has(c.Run("gateway", "status"), "no port is open")
	c.Has(c.Run("rpc", "kernel.status", "--unsafe-internal"), `"services":`)
	c.Fail("usage", "rpc", "kernel.status")
	c.Has(c.Fail("usage", "rpc", "status"), "`tabrail status --json`")
	s := server{c, "http://127.0.0.1:" + port, "sesame"}
	listens := func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", "127.0.0.1:"+port)
		return err == nil && conn.Close() == nil
	}
	harness.Eventually(t, "the port is open", func() bool { return strings.Contains(c.Run("gateway", "status"), port) })
	harness.Kill(t, c.Runtime().PIDOf(ops.GatewayService))
	harness.Eventually(t, "the port is open again", listens)
	if _, answer := s.send(http.MethodGet, "/status", nil); !strings.Contains(answer, fmt.Sprintf(`"pid":%d`, c.Runtime().PID)) {
		t.Errorf("/status: %s", answer)
	}
	if c.Run("serve", "--stop"); listens() {
		t.Error("the port is still open")
	}
}

func TestOpenDevBrowsersDaemon(t *testing.T) {
	t.Parallel()
	c := harness.Session(t)
	s := gate(t, c)
	command := func(status int, name string, params object) string {
		return s.post(status, "/command", object{"name": name, "params": params})
	}
	session := match(t, command(http.StatusOK, "session.launch", object{"headless": true, "clientId": "me"}), `"sessionId":"(\S+?)"`)
	c.Has(command(http.StatusOK, "nav.goto", object{"sessionId": session, "url": shop(t), "timeoutMs": 20000}), `"ok":true`, `"status":200`)
	c.Has(command(http.StatusOK, "pointer.drag", object{"sessionId": session, "from": object{"x": 1, "y": 1}, "to": object{"x": 5, "y": 5}}), "timingMs")
	c.Has(command(http.StatusBadRequest, "nav.snapshot", nil), `"ok":false`, "needs a sessionId")
	c.Has(c.Run("rpc", "--unsafe-internal", "--name", "dom.getText", "--params", `{"sessionId": "`+session+`", "ref": "css=h1"}`, "--json"), `"name":"dom.getText"`, `"text":"Order tea"`)
	command(http.StatusOK, "session.disconnect", object{"sessionId": session})
	c.Has(command(http.StatusBadRequest, "session.status", object{"sessionId": session}), `"error":"[invalid_session]`)
}

type channel struct {
	t *testing.T
	*websocket.Conn
}

func (s server) channel(t *testing.T) channel {
	socket, _, err := websocket.Dial(t.Context(), s.url+"/ops?token="+s.token, nil) //nolint:bodyclose // the socket is the body
	if err != nil {
		t.Fatal(err)
	}
	socket.SetReadLimit(web.MaxBody)
	t.Cleanup(func() { _ = socket.CloseNow() })
	return channel{t, socket}
}

func (c channel) send(message object) {
	if err := wsjson.Write(c.t.Context(), c.Conn, message); err != nil {
		c.t.Fatal(err)
	}
}

func (c channel) request(session, lease, command string, payload object) {
	c.send(object{"type": "ops_request", "requestId": command, "opsSessionId": session, "leaseId": lease, "command": command, "payload": payload})
}

// next returns the next message, which must hold the parts.
func (c channel) next(parts ...string) string {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), ops.Launch.Timeout)
	defer cancel()
	_, message, err := c.Read(ctx)
	if err != nil {
		c.t.Fatal(err)
	}
	(&harness.CLI{T: c.t}).Has(string(message), parts...)
	return string(message)
}

func TestOpsChannel(t *testing.T) {
	t.Parallel()
	c := harness.Session(t)
	s := gate(t, c)
	for url, header := range map[string]http.Header{"/ops": nil, "/ops?token=sesame": {"Origin": {"https://other.example"}}} {
		if _, _, err := websocket.Dial(t.Context(), s.url+url, &websocket.DialOptions{HTTPHeader: header}); err == nil { //nolint:bodyclose // Dial closes it
			t.Errorf("%s with %v was let in", url, header)
		}
	}
	owner := s.channel(t)
	owner.send(object{"type": "ops_hello", "version": "1"})
	owner.next(`"type":"ops_hello_ack"`, `"maxPayloadBytes":`)
	owner.send(object{"type": "ops_ping", "id": "7"})
	owner.next(`"id":"7"`, `"type":"ops_pong"`)
	owner.request("", "", "session.launch", object{"url": shop(t)})
	owner.next(`"event":"ops_session_created"`)
	launched := owner.next(`"type":"ops_response"`)
	session, lease := match(t, launched, `"opsSessionId":"(\S+?)"`), match(t, launched, `"leaseId":"(\S+?)"`)

	for _, letter := range "Ada" { // sent in a row, done in that order
		owner.request(session, "", "interact.type", object{"ref": "css=#who", "text": string(letter)})
	}
	owner.next(`value=\"A\"`)
	owner.next(`value=\"Ad\"`)
	owner.next(`value=\"Ada\"`)
	owner.request(session, "", "page.screenshot", nil)
	owner.next(`"base64":"iVBOR`)
	owner.request(session, "", "storage.getCookies", nil)
	owner.next(`"type":"ops_error"`, `"code":"not_supported"`, `"reason":"forbidden"`)
	owner.request(session, "", "nav.goto", object{"url": "chrome://version"})
	owner.next(`"code":"restricted_url"`)
	owner.send(object{"type": "ops_request", "payload": 5})
	owner.next("payload must be a JSON object")
	owner.request(session, "", "interact.dance", nil)
	owner.next(`"code":"not_supported"`)

	other := s.channel(t)
	other.request(session, "guess", "targets.list", nil)
	other.next(`"code":"not_owner"`)
	other.request(session, lease, "session.disconnect", nil)
	other.next(`"event":"ops_session_reclaimed"`)
	other.next(`"event":"ops_session_closed"`)
	owner.next(`"event":"ops_session_closed"`)
}

func TestObo(t *testing.T) {
	t.Parallel()
	c, site := harness.Session(t), shop(t)
	t.Cleanup(func() { c.In("obo").Try("disconnect") })
	c.Env = []string{"OBO_TOKEN=sesame"}
	obo := func(args ...string) string { return c.Run(append([]string{"obo"}, args...)...) }
	c.Has(obo("new", site, "--group", "Research"), `"id":1`, `"title":"Order"`)
	page := obo("snapshot", "1")
	c.Has(page, "document \"Order\"\n  heading", `@\e1`, "snapshotId: ")
	ref := func(words string) string { return match(t, page, words+` (@e\d+)`) }
	obo("type", "1", ref(`"Name"`), "Ada")
	obo("upload", "1", filepath.Base(write(t, filepath.Join(c.Dir, "bill.txt"), "1")))

	s := server{c, serve(t, c, "obo", "server", "--port", freePort(t)), "sesame"}
	c.Has(s.post(http.StatusOK, "/click", object{"tabId": 1, "ref": ref(`"Send"`)}), "Thanks Ada/s/false/bill.txt")
	c.Has(s.post(http.StatusBadRequest, "/click", object{"ref": "@e1"}), `"code":"TAB_ID_REQUIRED"`)
	c.Has(s.post(http.StatusBadRequest, "/screenshot", object{"tabId": 1, "ref": "@e1"}), "screenshot takes no ref")
	c.Has(s.post(http.StatusForbidden, "/upload", object{"tabId": "1", "files": []string{"../other"}}), `"code":"FORBIDDEN"`)
	if _, answer := s.send(http.MethodGet, "/snapshot?tabId=1&interactive=true", nil); !strings.Contains(answer, ref(`"Send"`)) {
		t.Errorf("GET /snapshot: %s", answer)
	}
	c.Has(obo("--url", s.url, "eval", "1", "-b", "ZG9jdW1lbnQudGl0bGU="), `"result":"Order"`)
	c.Has(obo("--url", s.url, "screenshot", "1", "-o", "tab.png"), filepath.Join(c.Dir, "tab.png"))
	if tabs := obo("--url", s.url, "-s", "elsewhere", "tabs"); strings.TrimSpace(tabs) != "[]" {
		t.Errorf("another session has the tabs %s", tabs)
	}
	c.Has(c.Run("gateway", "status"), s.url+" for "+c.Dir+"; the bearer token is in OBO_TOKEN")
	c.Has(obo("extract", "1", "--format", "md"), "Read the [terms](")
	c.Has(c.Fail("usage", "obo", "click", "abc", "@e1"), "`tabrail obo click --help`")
	if result := c.Try("obo", "click", "1"); result.Exit != 1 || !strings.Contains(result.Stderr, `"code":"TARGET_REQUIRED"`) {
		t.Errorf("click without a target: %+v", result)
	}
	if result := c.Try("obo", "--url", s.url, "close", "9"); result.Exit != 2 || !strings.Contains(result.Stderr, `"code":"TAB_NOT_FOUND"`) {
		t.Errorf("closing a tab that is not there: %+v", result)
	}
}

func TestOboServerClosesOnlyItsOwnPort(t *testing.T) {
	t.Parallel()
	c, port := harness.Session(t), freePort(t)
	t.Cleanup(func() { c.Try("gateway", "stop", "--port", port) })
	t.Run("while it serves", func(t *testing.T) {
		serve(t, c, "obo", "server", "--port", port)
		c.Run("gateway", "start", "--port", port, "--token", "sesame")
	})
	c.Has(c.Fail("service_unavailable", "obo", "server", "--port", port, "--token", "other"), "open already", "gateway stop --port "+port)
	server{c, "http://127.0.0.1:" + port, "sesame"}.post(http.StatusOK, "/v1/skill-list", nil)

	own := freePort(t)
	t.Run("alone", func(t *testing.T) { serve(t, c, "obo", "server", "--port", own) })
	c.Lacks(c.Run("gateway", "status"), ":"+own+" ")
}
