package cli_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestANamedProfileKeepsItsLogins(t *testing.T) {
	site, c := harness.Serve(t, twoPages), harness.Home(t)
	write(t, c.Home, "config.jsonc", `{"flags": ["--user-agent=configured"]}`)
	c.Has(c.Run("open", site.URL, "--profile", "work"), "profile work")
	c.Is("document.cookie = 'sid=1; max-age=3600'; localStorage.name = 'Ada'; navigator.userAgent", "configured")
	c.Fail("profile_in_use", "launch", "-s", "other", "--profile", "work", "--flag", "--lang=de")
	c.Run("serve", "--stop")

	c.Run("launch", "--profile", "work", "--start-url", site.URL)
	c.Is("document.cookie + ' ' + localStorage.name", "sid=1 Ada")
	c.Run("eval", "document.cookie = 'sid=2; max-age=3600'")
	c.Run("disconnect")
	c.Run("open", site.URL, "--profile", "work")
	c.Is("document.cookie", "sid=2")
}

func TestConnect(t *testing.T) {
	site, owner, c := harness.Serve(t, twoPages), harness.Session(t), harness.Home(t)
	owner.Fail("usage", "cdp-profile", "start", "--profile", "default")
	owner.Has(owner.Fail("cdp_attach_failed", "connect", "--profile", "debug"), "cdp-profile start")
	owner.Fail("launch_failed", "cdp-profile", "start", "debug", "--cdp-port", site.URL[strings.LastIndex(site.URL, ":")+1:])
	started := call(owner, "cdp-profile", "start", "--profile", "debug", "--start-url", site.URL).has("profile.name=debug", "pid", "warnings=[]")
	port := started.text("port")
	call(owner, "cdp-profile", "status", "debug").has("profile.running=true", "port="+port, "pid="+started.text("pid"))

	call(owner, "connect", "--profile", "debug").has("mode=cdpConnect", "sessionId", "activeTargetId")
	owner.Run("wait", "Next")
	owner.Run("disconnect")

	call(c, "connect", "--host", "localhost", "--cdp-port", port, "--start-url", site.URL+"/two").has("mode=cdpConnect", "title=Two")
	c.Has(c.Run("tabs"), `"One"`, `"Two"`)
	c.Run("serve", "--stop")

	var version struct{ WebSocketDebuggerURL string }
	getJSON(t, "http://127.0.0.1:"+port+"/json/version", &version)
	c.Run("connect", "--ws-endpoint", version.WebSocketDebuggerURL)
	c.Has(c.Run("open", site.URL), `link "Next"`)
	c.Has(c.Run("click", "text=Next"), "Second page")

	call(owner, "cdp-profile", "stop", "debug").has("profile.running=false", "port=<nil>")
	c.Fail("browser_crashed", "snapshot")
	c.Run("disconnect")
	c.Has(c.Fail("cdp_attach_failed", "connect", "--cdp-port", port), "refused")

	port = call(owner, "cdp-profile", "start", "debug").text("port")
	c.Run("connect", "--cdp-port", port)
	c.Run("disconnect", "--close-browser")
	eventually(t, "the browser closes", func() bool { return call(owner, "cdp-profile", "status", "debug").at("profile.running") == false })
}

// 0.0.0.0 is no loopback address, yet leads only to the test's own server.
func TestConnectKeepsToLoopbackUnlessConfigured(t *testing.T) {
	site, c := harness.Serve(t, nil), harness.Home(t)
	var asked atomic.Int32
	site.HandleFunc("/", func(http.ResponseWriter, *http.Request) { asked.Add(1) })
	endpoint := strings.Replace(site.URL, "127.0.0.1", "0.0.0.0", 1)
	if c.Has(c.Fail("forbidden", "connect", endpoint), "allowNonLocalCdp"); asked.Load() != 0 {
		t.Error("the server was asked")
	}
	write(t, c.Home, "config.jsonc", `{"security": {"allowNonLocalCdp": true}}`)
	if c.Fail("cdp_attach_failed", "connect", endpoint); asked.Load() == 0 {
		t.Error("the server was not asked")
	}
}

func TestHeaded(t *testing.T) {
	display := harness.Display(t)
	site, c := harness.Serve(t, harness.Pages{"/": `<input aria-label=Name><button onclick="this.after('Hello ' + this.previousSibling.value)">Greet</button>`}), harness.Home(t)
	c.Env = []string{"TABRAIL_HEADLESS=", "DISPLAY=", "WAYLAND_DISPLAY="}
	c.Fail("invalid_session", "snapshot") // the kernel starts without a display
	c.Env = append(c.Env, "DISPLAY="+display)
	look := c.Run("open", site.URL, "--flag", "--password-store=basic")
	c.Has(look, "(managed, profile default)")
	c.Is("screen.width + ' ' + navigator.userAgent.includes('Headless')", "1400 false")
	c.Run("fill", c.Ref(look, "textbox"), "Ada")
	c.Run("target-new")
	c.Has(c.Run("click", c.Ref(look, "button"), "--target-id", "t1"), "Hello Ada")
	c.Has(read(t, c.Run("screenshot", "--target-id", "t1"))[:4], "PNG")
}

func getJSON(t *testing.T, url string, into any) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(into); err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

func TestTheBrowserCallsNobodyByItself(t *testing.T) {
	t.Parallel()
	c, site := harness.Home(t), harness.Serve(t, harness.Pages{"/": `<form action="/"><input name="q" aria-label="Name"></form>`})
	log := filepath.Join(t.TempDir(), "net.json")
	// Only a browser with a profile exits in order, and finishes its log.
	look := c.Run("open", site.URL, "--profile", "quiet", "--flag=--log-net-log="+log, "--flag=--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	c.Run("type", c.Ref(look, `textbox "Name"`), "Ann", "--submit")
	c.Run("wait", "--until", "networkidle")
	c.Run("serve", "--stop")
	written, err := os.ReadFile(log)
	_, events, _ := strings.Cut(string(written), `"events"`)
	asked := regexp.MustCompile(`"url":"(https?://[^/"]+)`).FindAllStringSubmatch(events, -1)
	if len(asked) == 0 {
		t.Fatalf("the browser logged no request: %v", err)
	}
	for _, request := range asked {
		if request[1] != site.URL {
			t.Fatalf("the browser asked for %s", request[1])
		}
	}
}
