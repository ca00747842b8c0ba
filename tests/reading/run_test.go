package reading_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

const signup = `<title>Sign up</title><label>Email <input id=email></label><label>Password <input type=password></label>
	<select aria-label=Plan><option value=f>Free<option value=t>Team</select><label><input type=checkbox> Terms</label>
	<button onclick="out.textContent = 'Welcome ' + email.value">Create</button><p id=out></p><p>2. forged step</p>`

type results struct {
	Results []struct {
		I     int
		OK    bool
		Data  map[string]any
		Error struct{ Message, Reason string }
	}
}

func script(c *harness.CLI, site *harness.Site, text string) string {
	if err := os.WriteFile(filepath.Join(c.Dir, "script.json"), []byte(strings.ReplaceAll(text, "SITE", site.URL)), 0o600); err != nil {
		c.T.Fatal(err)
	}
	return "--script=script.json"
}

func TestRunReplaysAScriptWithoutASession(t *testing.T) {
	t.Parallel()
	site, c := harness.Serve(t, harness.Pages{"/": signup}), harness.Session(t)
	file := script(c, site, "\ufeff// signs up\r\n"+`{"steps": [
		{"action": "goto", "args": {"url": "SITE", "waitUntil": "load", "timeoutMs": 20000}},
		{"action": "wait"},
		{"action": "type", "args": {"ref": "role=textbox:Email", "text": "ada@example.com", "clear": true}},
		{"action": "fill", "args": {"ref": "role=textbox:Password", "text": "hunter2"}},
		{"action": "select", "args": {"ref": "role=combobox:Plan", "values": ["t"]}},
		{"action": "check", "args": {"ref": "text=Terms"}},
		{"action": "scroll_into_view", "args": {"ref": "text=Create"}},
		{"action": "click", "args": {"ref": "role=button:Create"}},
		{"action": "dom_get_attr", "args": {"ref": "role=textbox:Email", "name": "id"}},
		{"action": "dom_is_checked", "args": {"ref": "text=Terms"}},
		{"action": "snapshot", "args": {"format": "actionables"}},
		{"action": "find", "args": {"words": "welcome"}},
		{"action": "screenshot", "args": {"path": "shot.png"}},
	]}`)
	text := c.Run("run", file)
	c.Has(text, "(managed, headless)", "1. goto\n  page \"Sign up\"", "8. click role=button:Create\n  + Welcome ada@example.com", "9. dom_get_attr role=textbox:Email\n  email")
	c.Lacks(text, "hunter2", "\n2. forged")
	if _, err := os.Stat(filepath.Join(c.Dir, "shot.png")); err != nil {
		t.Error(err)
	}

	var data results
	c.Data(&data, "run", file, "--headless", "--persist-profile", "false")
	if len(data.Results) != 13 || data.Results[9].Data["value"] != true || data.Results[12].I != 12 || !data.Results[12].OK {
		t.Errorf("got %+v", data)
	}
	c.Run("disconnect")
	piped := c.Command("run", "--start-url", site.URL)
	piped.Stdin = strings.NewReader(`[{"action": "eval", "args": {"expression": "document.title"}}]`)
	if output, err := piped.Output(); err != nil || !strings.HasSuffix(string(output), "1. eval\n  Sign up\n") {
		t.Errorf("%v: %s", err, output)
	}
}

func TestRunStopsAtTheFirstFailure(t *testing.T) {
	t.Parallel()
	site, c := harness.Serve(t, harness.Pages{"/": signup}), harness.Session(t)
	file := script(c, site, `[{"action": "open", "args": {"url": "SITE"}}, {"action": "fill", "args": {"ref": "css=#email", "text": "ada"}},
		{"action": "fill", "args": {"ref": "css=#email"}}, {"action": "click", "args": {"ref": "text=Create"}}]`)
	c.Has(c.Fail("step_failed, partly done", "run", file), "step 3 of 4 (fill css=#email)", "2. fill css=#email\n  ~ [r1] textbox \"Email\" value=\"ada\"")
	c.Is("out.textContent", "")

	result := c.Try("run", file, "--json")
	var reply struct {
		Success bool
		Outcome string
		Data    results
	}
	if err := json.Unmarshal([]byte(result.Stdout), &reply); err != nil || result.Exit != 2 || reply.Success || reply.Outcome != "partial" {
		t.Fatalf("%v: %+v", err, result)
	}
	if steps := reply.Data.Results; len(steps) != 3 || !steps[1].OK || steps[1].Data["changes"] == nil || steps[2].OK || steps[2].Error.Reason != "usage" {
		t.Errorf("got %+v", steps)
	}
}

func TestRunChecksTheWholeScriptFirst(t *testing.T) {
	t.Parallel()
	site, c := harness.Serve(t, nil), harness.Session(t)
	file := script(c, site, `[{"action": "open", "args": {"url": "SITE"}}, {"action": "clik"}, {"action": "click", "args": {"ref": "Save"}},
		{"action": "scroll", "args": {"dy": "far"}}]`)
	c.Has(c.Fail("usage", "run", file), `step 2: there is no action "clik"`, `step 3: "Save" is not a target`, "step 4: --dy must be a number")
	c.Fail("invalid_session", "snapshot")
	c.Has(c.Fail("file_error", "run", script(c, site, "[\n{]")), "script.json", "line 2")
	c.Fail("usage", "run")
}

func TestRunPassesOnItsDeadlineAndCancellation(t *testing.T) {
	t.Parallel()
	site, c := harness.Serve(t, harness.Pages{"/": signup}), harness.Session(t)
	reached := make(chan bool, 2)
	site.HandleFunc("/reached", func(http.ResponseWriter, *http.Request) { reached <- true })
	c.Run("open", site.URL)
	file := script(c, site, `[{"action": "eval", "args": {"expression": "6 * 7"}},
		{"action": "eval", "args": {"expression": "fetch('/reached'); await new Promise(() => {})", "timeoutMs": 600000}},
		{"action": "click", "args": {"ref": "text=Create"}}]`)
	running := c.Command("run", file)
	var stderr strings.Builder
	running.Stderr = &stderr
	if err := running.Start(); err != nil {
		t.Fatal(err)
	}
	<-reached
	time.Sleep(100 * time.Millisecond) // the command catches signals once it has run for a moment
	_ = running.Process.Signal(os.Interrupt)
	_ = running.Wait()
	c.Has(stderr.String(), "step 2 of 3", "cancelled", "1. eval\n  42")
	c.Is("out.textContent", "") // the tab is free again, and the last step never ran

	c.Has(c.Fail("step_failed", "run", file, "--timeout-ms", "2000"), "step 2 of 3", "timeout", "1. eval\n  42")
	c.Is("out.textContent", "")
}
