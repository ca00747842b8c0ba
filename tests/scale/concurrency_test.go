package scale_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

const ledger = `<title>Ledger</title><label>Field <input oninput="this.value && entries.push(this.value)"></label><script>var entries = []</script>`

// gate holds each request to /hold until it is opened.
func gate(site *harness.Site) (entered, open chan struct{}) {
	entered, open = make(chan struct{}, 64), make(chan struct{})
	site.HandleFunc("/hold", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		entered <- struct{}{}
		select {
		case <-open:
		case <-r.Context().Done():
		}
	})
	return entered, open
}

const hold = "(await fetch('/hold', {method: 'POST'})).status"

func TestEightClientsOnEightTabs(t *testing.T) {
	c := harness.Session(t)
	site := harness.Serve(t, harness.Pages{"/": ledger})
	c.Run("launch")
	var clients sync.WaitGroup
	for i := range 8 {
		clients.Go(func() {
			tab := fmt.Sprint("tab", i)
			c.Try("page", tab, "--url", site.URL)
			var want []string
			for n := range 8 {
				want = append(want, fmt.Sprint(tab, "-", n))
				if result := c.Try("fill", "--target-id", tab, "css=input", want[n]); result.Exit != 0 {
					t.Errorf("%s: %s", tab, result.Stderr)
				}
			}
			if got := c.Try("eval", "--target-id", tab, "entries.join()").Stdout; got != strings.Join(want, ",") {
				t.Errorf("%s got %s", tab, got)
			}
		})
	}
	clients.Wait()
}

func TestOverloadIsRefusedAndCanBeRetried(t *testing.T) {
	c := harness.Home(t)
	c.Put("config.jsonc", `{"sessions": {"max": 2}, "parallelism": {"floor": 2, "backpressureTimeoutMs": 200, "modeCaps": {"managedHeadless": 2}}}`)
	site := harness.Serve(t, harness.Pages{"/": ledger})
	entered, open := gate(site)
	c.Run("open", site.URL)
	c.Run("target-new", "--url", site.URL)
	c.Run("target-new", "--url", site.URL)
	var held sync.WaitGroup
	for _, tab := range []string{"t1", "t2"} {
		held.Go(func() { c.Has(c.Try("eval", "--target-id", tab, hold).Stdout, "200") })
		<-entered // so two tabs do work side by side
	}
	c.Has(c.Try("fill", "css=input", "late", "--json").Stdout, `"reason":"parallelism_backpressure"`, `"outcome":"not_done"`, `"retryable":true`)
	c.Has(c.Fail("timeout]", "fill", "--target-id", "t1", "css=input", "early", "--timeout-ms", "300"), "an earlier command on tab t1")
	c.Has(c.Run("targets-list"), "t3")
	c.In("second").Run("open", site.URL)
	c.Has(c.In("third").Fail("parallelism_backpressure", "launch"), "sessions.max")
	close(open)
	held.Wait()
	c.Is("entries.length", "0")
	c.Run("fill", "css=input", "late")
	c.In("second").Run("disconnect")
	c.In("third").Run("launch")
}

func TestReplicasShareSessions(t *testing.T) {
	c := harness.Home(t)
	c.Put("config.jsonc", `{"replicas": {"session": 2}}`)
	site := harness.Serve(t, harness.Pages{"/": ledger})
	entered, open := gate(site)
	names := []string{"ada", "bob", "cyd", "dee"}
	refs := map[string]string{}
	for _, name := range names {
		refs[name] = c.Ref(c.In(name).Run("open", site.URL), "textbox")
	}
	results := make(chan harness.Result, len(names))
	for _, name := range names {
		go func() { results <- c.In(name).Try("eval", hold) }()
		<-entered
	}
	harness.Kill(t, c.Runtime().PIDOf("session.2"))
	c.Has((<-results).Stderr, "interrupted")
	close(open)
	survived := 0
	for range names[1:] {
		if (<-results).Exit == 0 {
			survived++
		}
	}
	if survived == 0 {
		t.Error("the other replica's commands failed too")
	}

	for _, count := range []string{"3", "1"} {
		c.Has(c.Run("services", "scale", "session", count), "service session running")
		for _, name := range names {
			c.In(name).Run("fill", refs[name], name+count)
		}
	}
	c.Lacks(c.Run("services"), "session.2")
	c.Run("services", "restart", "relay")
	for _, name := range names {
		c.In(name).Is("entries.join()", name+"3,"+name+"1")
	}
	c.Fail("usage", "services", "scale", "relay", "2")
	c.Fail("usage", "services", "scale", "session", "0")
	c.Fail("service_unavailable", "services", "restart", "nothing")
	c.Has(c.Run("services", "logs", "relay"), "adopted")
}

func BenchmarkFurtherSession(b *testing.B) {
	c := harness.Session(b)
	site := harness.Serve(b, harness.Pages{"/": ledger})
	c.Run("open", site.URL)
	for name, args := range map[string][]string{"launch": {"launch"}, "open": {"open", site.URL}} {
		b.Run(name, func(b *testing.B) {
			for further := c.In("further"); b.Loop(); {
				further.Run(args...)
				b.StopTimer()
				further.Run("disconnect")
				b.StartTimer()
			}
		})
	}
}
