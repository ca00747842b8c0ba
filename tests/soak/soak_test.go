// Package soak_test keeps many sessions acting while tabrail's own processes are killed, and audits every action.
// Its defaults are the short version; `make soak` runs the long one.
package soak_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/tests/internal/harness"
)

var (
	sessions = flag.Int("sessions", 4, "concurrent sessions")
	actions  = flag.Int("actions", 160, "actions that must succeed, over all sessions")
	kills    = flag.Int("kills", 6, "kills of the kernel or a service")
	seed     = flag.Uint64("seed", 1, "chooses the actions and the victims")
)

func TestMain(m *testing.M) { harness.Main(m) }

const buttons = 50

// The page keeps its own ledger of what reached it, and shows the last entry.
const page = `<label>Field <input style="caret-color: transparent" oninput="this.value && enter(this.value)"></label><p id=last></p>
<script>
var ledger = [], session = location.hash.slice(1);
function enter(entry) { ledger.push(entry); last.textContent = 'got ' + entry + '.'; }
for (let i = 0; i < 50; i++) {
  const button = document.body.appendChild(document.createElement('button'));
  button.textContent = 'B' + i;
  button.onclick = () => enter(session + '-B' + i);
}
</script>`

// attempt is what one command should have entered in the ledger, and what it reported.
type attempt struct {
	entry   string
	Success bool          `json:"success"`
	Message string        `json:"message"`
	Error   string        `json:"error"`
	Reason  fault.Code    `json:"reason"`
	Outcome fault.Outcome `json:"outcome"`
}

type agent struct {
	*harness.CLI
	name, look string
	attempts   []attempt
	// faults counts, over all agents, the answers that no kill explains.
	faults *atomic.Int64
}

func (a *agent) act(random *rand.Rand) bool {
	n := len(a.attempts)
	next := attempt{entry: fmt.Sprintf("%s-B%d", a.name, n%buttons)}
	args := []string{"click", a.Ref(a.look, fmt.Sprintf(`button "B%d"`, n%buttons))}
	if random.IntN(2) == 0 {
		next.entry = fmt.Sprintf("%s-%d", a.name, n)
		args = []string{"fill", a.Ref(a.look, "textbox"), next.entry}
	}
	result := a.Try(append(args, "--json")...)
	wrong := true
	switch err := json.Unmarshal([]byte(result.Stdout), &next); {
	case err != nil:
		a.T.Errorf("%s %v: %v: %s", a.name, args, err, result.Stderr)
	case next.Success && !strings.Contains(next.Message, "got "+next.entry+"."):
		a.T.Errorf("%s %v succeeded, and its answer does not show it:\n%s", a.name, args, next.Message)
	case !next.Success && next.Reason != fault.Interrupted:
		a.T.Errorf("%s %v: %s, %s: %s", a.name, args, next.Reason, next.Outcome, next.Error)
	default:
		wrong = false
	}
	if wrong {
		a.faults.Add(1)
	}
	a.attempts = append(a.attempts, next)
	return next.Success
}

// audit holds the ledger to the attempts: each success once and in order, each refusal never, the rest at most once.
func audit(attempts []attempt, ledger []string) (landed int, err error) {
	for i, attempt := range attempts {
		entered := len(ledger) > 0 && ledger[0] == attempt.entry
		switch {
		case attempt.Success && !entered:
			return 0, fmt.Errorf("action %d, %s, succeeded, and the ledger goes on with %.3q", i, attempt.entry, ledger[:min(3, len(ledger))])
		case attempt.Outcome == fault.NotDone && entered:
			return 0, fmt.Errorf("action %d, %s, was reported as not done, and was done", i, attempt.entry)
		case entered && !attempt.Success:
			landed++
		}
		if entered {
			ledger = ledger[1:]
		}
	}
	if len(ledger) > 0 {
		return 0, fmt.Errorf("the ledger has entries that nobody made: %q", ledger)
	}
	return landed, nil
}

func TestAuditFindsEachFault(t *testing.T) {
	attempts := []attempt{{entry: "a", Success: true}, {entry: "b", Outcome: fault.Unknown}, {entry: "c", Outcome: fault.NotDone}, {entry: "d", Success: true}}
	for ledger, sound := range map[string]bool{"a d": true, "a b d": true, "a b": false, "a a d": false, "a b b d": false, "a c d": false, "a d x": false, "d a": false} {
		if _, err := audit(attempts, strings.Fields(ledger)); (err == nil) != sound {
			t.Errorf("%s: %v", ledger, err)
		}
	}
}

func TestSoak(t *testing.T) {
	home := harness.Home(t)
	home.Put("config.jsonc", `{"replicas": {"session": 2}}`)
	site := harness.Serve(t, harness.Pages{"/": page})
	var done, faults atomic.Int64
	// One fault fails the test, and the run goes on to show how rare it is.
	hopeless := func() bool { return faults.Load() > 50 }
	agents := make([]*agent, *sessions)
	for i := range agents {
		name := fmt.Sprint("s", i)
		agents[i] = &agent{CLI: home.In(name), name: name, faults: &faults, look: home.In(name).Run("open", site.URL+"/#"+name)}
	}
	began := time.Now()
	var working sync.WaitGroup
	defer working.Wait()
	defer faults.Add(100) // so that the agents stop if the test does
	for i, a := range agents {
		working.Go(func() {
			for random := rand.New(rand.NewPCG(*seed, uint64(i))); done.Load() < int64(*actions) && !hopeless(); {
				if a.act(random) {
					done.Add(1)
				}
			}
		})
	}
	reach := func(count int) {
		for done.Load() < int64(count) && !hopeless() {
			<-time.After(5 * time.Millisecond)
		}
	}

	// A kill also resets its victim's memory, so the kills fill the first half, and memory is watched in the second.
	random, killed := rand.New(rand.NewPCG(*seed, 1<<32)), map[string]int{}
	for i := 0; i < *kills && !hopeless(); i++ {
		reach((i + 1) * *actions / 2 / *kills)
		victim, pid := []string{"kernel", "relay", "session", "session.2"}[random.IntN(4)], 0
		harness.Eventually(t, victim+" runs", func() bool {
			var status struct{ Data harness.Runtime }
			_ = json.Unmarshal([]byte(home.Try("services", "--json").Stdout), &status)
			pid = status.Data.PIDOf(victim)
			return pid != 0
		})
		harness.Kill(t, pid)
		if killed[victim]++; (i+1)%10 == 0 {
			t.Logf("%d kills and %d actions after %v", i+1, done.Load(), time.Since(began).Round(time.Second))
		}
	}
	var own, browser []int
	for tenth := 6; tenth <= 10; tenth++ {
		reach(tenth * *actions / 10)
		home.Run("services") // the last victim may have been the kernel
		state := home.Runtime()
		pid := state.Browsers[0].PID
		own, browser = append(own, harness.MemoryMB(state.PIDs()...)), append(browser, harness.MemoryMB(append(harness.Descendants(pid), pid)...))
	}
	working.Wait()

	outcomes, landed := map[fault.Outcome]int{}, 0
	for _, a := range agents {
		var ledger []string
		if err := json.Unmarshal([]byte(a.Run("eval", "ledger")), &ledger); err != nil {
			t.Fatal(err)
		}
		count, err := audit(a.attempts, ledger)
		if landed += count; err != nil {
			t.Errorf("%s: %v", a.name, err)
		}
		for _, attempt := range slices.DeleteFunc(a.attempts, func(a attempt) bool { return a.Success }) {
			outcomes[attempt.Outcome]++
		}
	}
	t.Logf("%d sessions, %d verified actions in %v; kills %v", *sessions, done.Load(), time.Since(began).Round(time.Second), killed)
	t.Logf("failures by outcome %v, of which %d had reached the page", outcomes, landed)
	t.Logf("MB at 60%% to 100%% of the actions: tabrail %v, browser %v", own, browser)
	if growth := own[len(own)-1] - own[0]; growth > max(8, own[0]/8) {
		t.Errorf("tabrail's memory grew by %d MB", growth)
	}
}
