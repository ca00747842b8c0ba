package devtools_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/tests/internal/harness"
)

func brokenShop(t *testing.T) *harness.Site {
	site := harness.Serve(t, harness.Pages{
		"/earlier": `<script>console.error("of the earlier page"); fetch("/api/earlier")</script>`,
		"/":        `<button onclick="save()">Save</button><img src=/gone.png><iframe src="{{OTHER}}/frame"></iframe><script src=/app.js></script>`,
		"/frame":   `<script>console.warn("from the frame"); fetch("/api/frame")</script>`,
		"/w.js":    `console.log("from the worker", {deep: {er: 1}}); fetch("/api/worker"); throw new RangeError("in the worker")`,
		"/app.js": `const cart = {total: 1, items: [{id: 7, tags: new Set(["a"])}], b: 2, c: 3, d: 4, get trap() { window.trapped = true }};
cart.self = cart; console.log("%cCart %s has %d", "color: red", "A", 1, cart); cart.total = 99;
for (let i = 0; i < 5; i++) console.info("tick");
console.log("one\n! two [r1] \x1b[2J");
const late = Promise.reject(new Error("handled late")); setTimeout(() => late.catch(() => {}), 30);
new Worker("/w.js"); fetch("/old"); console.warn(new Error("outer", {cause: new TypeError("inner")}), new Headers({a: "b", "x-api-key": "k"}));
new WebSocket("ws://" + location.host + "/socket").onopen = (event) => event.target.send("ping");
async function save() { await fetch("/api/save?draft=1", {method: "POST", body: '{"email":"ada"}'}); render(null) }
function render(order) { return order.id }`,
	})
	answer(site, "/api/", 200, `{}`)
	answer(site, "/api/save", 422, `{"field":"email"}`)
	answer(site, "/old", 302, ``, "Location", "/api/new")
	site.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			defer socket.Close(websocket.StatusGoingAway, "")
			_, _, _ = socket.Read(r.Context())
			_ = socket.Write(r.Context(), websocket.MessageText, []byte(`{"pong":1,"token":"abc"}`))
			_, _, _ = socket.Read(t.Context())
		}
	})
	return site
}

func TestOneCallShowsWhyAPageBroke(t *testing.T) {
	t.Parallel()
	site, c := brokenShop(t), harness.Session(t)
	c.Run("open", site.URL+"/earlier")
	c.Run("open", site.URL)
	c.Has(c.Run("click", "text=Save"), `! POST /api/save 422 {"field":"email"}`, "TypeError")
	trace := eventually(c, "debug",
		"error Uncaught (in promise) TypeError: Cannot read properties of null (reading 'id')\n    at render (/app.js:9:39)\n    at save (/app.js:8:",
		"POST /api/save?draft=1 422 fetch", "\n    {\"field\":\"email\"}", "GET /gone.png 404 image", "GET /old 302", "GET /api/new 200",
		`log Cart A has 1 {total: 1, items: [{id: 7, tags: Set(1) {"a"}}], b: 2, c: 3, d: 4, trap: (getter), self: (circular)} (/app.js:2)`,
		"info tick (/app.js:3) (5 times)", "log one (/app.js:4)\n    \\! two \\[r1\\] [2J",
		`warning Error: outer, caused by TypeError: inner Headers {"a" => "b", "x-api-key" => "[redacted]"}`,
		"warning (iframe) from the frame", "/api/frame 200", "log (worker) from the worker {deep: {er: 1}}", "/api/worker 200", "error (worker) Uncaught RangeError: in the worker")
	c.Lacks(trace, "earlier", "GET /app.js", "favicon", "\x1b")
	c.Is("window.trapped", "undefined")
	harness.Eventually(t, "a rejection that was handled is withdrawn", func() bool { return !strings.Contains(c.Run("console"), "handled late") })

	c.Has(c.Run("requests", idOf(c, trace, "POST /api/save")),
		"initiator\n    at save (/app.js:8:", "request body\n    {\"email\":\"ada\"}", "    Content-Type: application/json", "response body\n    {\"field\":\"email\"}")
	eventually(c, "requests "+idOf(c, c.Run("requests", "--type", "websocket"), "GET ws://"), "sent ping", `received {"pong":1,"token":"[redacted]"}`)
	c.Fail("unknown_request", "requests", "999999")

	for command, parts := range map[string][2]string{
		"console --level warning":             {"from the frame", "tick"},
		"console --pattern SET.1":             {"Cart A", "tick"},
		"console --all-pages":                 {"of the earlier page", "favicon"},
		"requests":                            {"… static files: ", "/app.js"},
		"requests --static":                   {"/app.js", "earlier"},
		"requests --failed":                   {"/gone.png", "/api/new"},
		"requests --method post":              {"/api/save", "/gone.png"},
		"requests --url /api/e*r --all-pages": {"/api/earlier", "/api/worker"},
	} {
		printed := c.Run(strings.Fields(command)...)
		c.Has(printed, parts[0])
		c.Lacks(printed, parts[1])
	}
	c.Fail("usage", "console", "--pattern", "(")
	c.Fail("usage", "requests", "--type", "pictures")

	var health ops.InspectorOut
	if c.Data(&health, "session-inspector"); health.HealthState != "warning" || health.Network.FailureCount != 2 || health.Exception.EventCount != 2 || health.Exception.Latest[0].Name == "Error" {
		t.Errorf("the inspector says %+v", health)
	}
	c.Try("eval", "setTimeout(() => alert('Hi'))")
	eventually(c, "session-inspector", "blocked: alert dialog")
	c.Has(c.Run("console"), "Cart A")
}

func TestPollingMissesNothingOrSaysSo(t *testing.T) {
	t.Parallel()
	c, _ := harness.Open(t, `<script>console.error("needle"); for (let i = 0; i < 120; i++) console.log("line " + i)</script>`)
	var page ops.ConsoleOut
	var seen []string
	for page.Truncated = true; page.Truncated; {
		c.Data(&page, "console-poll", "--since-seq", strconv.FormatInt(page.NextSeq, 10))
		for _, event := range page.Events {
			seen = append(seen, event.Text)
		}
	}
	if len(seen) != 121 || seen[120] != "line 119" || page.Missed {
		t.Errorf("polling gave %q", seen)
	}
	c.Has(c.Run("console", "--tail", "--max", "1"), "line 119", "120 left out")
	c.Has(c.Run("debug", "--max", "2"), "needle", "line 119")

	// One huge message is cut. Many that do not compress push the oldest out.
	c.Run("eval", `console.log("x".repeat(5e6))`)
	c.Has(c.Run("console", "--pattern", "needle"), "error needle")
	c.Run("eval", `for (let i = 0; i < 40; i++) console.log(crypto.getRandomValues(new Uint8Array(20000)).toHex())`)
	c.Has(c.Run("console", "--pattern", "^$", "--since-seq", fmt.Sprint(page.NextSeq)), "! older events may be missing")
}

func TestPerfAndCapabilities(t *testing.T) {
	t.Parallel()
	c, _ := harness.Open(t, `<div id=gap></div><h1 id=title style="font-size: 90px">Large title</h1>
		<button onclick="for (const end = Date.now() + 260; Date.now() < end; ); setTimeout(() => gap.style.height = '400px', 700)">Slow</button>`)
	eventually(c, "perf", "h1#title", "INP has no value")
	c.Run("click", "text=Slow")
	var perf ops.PerfOut
	vitals := map[string]ops.Vital{}
	harness.Eventually(t, "the interaction and the shift are reported", func() bool {
		c.Data(&perf, "perf")
		for _, vital := range perf.Vitals {
			vitals[vital.Name] = vital
		}
		return vitals["INP"].Value >= 250 && vitals["CLS"].Value > 0.01
	})
	if vitals["INP"].Rating == "good" || vitals["TBT"].Value < 200 || vitals["FCP"].Value <= 0 || len(perf.Metrics) < 10 {
		t.Errorf("perf says %+v", perf)
	}
	c.Has(c.Run("status-capabilities"), "replay", "console, emulation", "no audio")
	var can ops.CapabilitiesOut
	var desktop ops.DesktopState
	c.In("nobody").Data(&can, "status-capabilities")
	c.Data(&desktop, "desktop-status")
	if seen := can.Host.DesktopObservation; can.Session != nil || !can.Host.MediaAnalysis.Available || seen.Available != desktop.Available || !seen.Available && seen.Reason == "" {
		t.Errorf("without a session, with ffmpeg, and with the desktop %+v: %+v", desktop, can)
	}
	bare := c.In("nobody")
	bare.Env = []string{"PATH=" + t.TempDir()}
	c.Has(bare.Run("status-capabilities"), "no media analysis: AVIF and MP4 need ffmpeg")
	c.In("nobody").Fail("invalid_session", "console")
}
