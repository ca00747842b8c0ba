package faults_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestDamagedStoreLosesNoTab(t *testing.T) {
	c := harness.Home(t)
	site := harness.Serve(t, harness.Pages{"/": form})
	look := c.Run("open", site.URL)
	c.Run("fill", c.Ref(look, "textbox"), "kept")
	store := filepath.Join(c.Home, "store")
	scramble := func() {
		if err := filepath.WalkDir(store, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				c.Put(strings.TrimPrefix(path, c.Home), strings.Repeat("\xff\x00rubbish", 300))
			}
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}

	c.Put("run/secret", "rubbish")
	c.Has(c.Run("snapshot"), `value="kept"`)

	// The session service still knows the record, and puts it back.
	kill(c, "kernel")
	scramble()
	c.Has(c.Run("snapshot"), `value="kept"`)
	kill(c, "session")
	c.Has(c.Run("targets-list"), "t1 ")

	for _, damage := range []func(){scramble, func() {
		if err := os.RemoveAll(store); err != nil {
			t.Fatal(err)
		}
		c.Put("store", "a file where a folder should be")
	}} {
		kill(c, victims["all"]...)
		damage()
		c.Has(c.Fail("storage_failed", "snapshot"), "its tabs are as they were")
		c.Has(c.Run("snapshot"), "["+c.Ref(look, "textbox")+`] textbox "Note" value="kept"`)
	}
	c.Has(c.Fail("storage_failed", "doctor"), "store.damaged")
}

func TestIdleSessionSaysThatItExpired(t *testing.T) {
	t.Parallel()
	c := harness.Home(t)
	c.Put("config.jsonc", `{"sessions": {"idleSeconds": 1}}`)
	site := harness.Serve(t, harness.Pages{"/": form})
	count := c.Ref(c.Run("open", site.URL), `button "Count"`)
	kill(c, "session") // its successor must find the session by itself
	harness.Eventually(t, "the browser has gone", func() bool { return len(leftovers(c)) == 0 })
	c.Has(c.Fail("session_expired", "snapshot"), "after 1s without a command")
	c.Put("config.jsonc", `{}`)
	c.Has(c.Run("open", site.URL), "expired", "this is a new one")
	c.Fail("stale_ref", "click", count)
}
