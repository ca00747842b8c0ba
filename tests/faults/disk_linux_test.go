package faults_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/tabrail/tabrail/tests/internal/harness"
)

func TestFullDiskLosesNoTab(t *testing.T) {
	store := filepath.Join(t.TempDir(), "store")
	if err := os.Mkdir(store, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Mount("tmpfs", store, "tmpfs", 0, "size=256k"); err != nil {
		t.Skipf("a small disk cannot be mounted: %v", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(store, syscall.MNT_DETACH) })
	c := &harness.CLI{T: t, Home: filepath.Dir(store), Dir: t.TempDir()}
	t.Cleanup(func() { c.Try("serve", "--stop") })
	site := harness.Serve(t, harness.Pages{"/": form})
	look := c.Run("open", site.URL)
	c.Run("fill", c.Ref(look, "textbox"), "kept")

	filler := filepath.Join(store, "filler")
	if os.WriteFile(filler, make([]byte, 1<<20), 0o600) == nil {
		t.Fatal("the disk is not full")
	}
	// The store's last block has room for a few more records.
	var refused harness.Result
	for _, name := range []string{"a", "b", "c", "d", "e", "f", "g", "h"} {
		if refused = c.In(name).Try("launch"); refused.Exit != 0 {
			break
		}
	}
	c.Has(refused.Stderr, "Error [storage_failed]", "disk space")
	c.Has(c.Fail("storage_failed", "doctor"), "FAIL disk")
	c.Has(c.Run("click", c.Ref(look, `button "Count"`)), "clicks 1")
	c.Fail("file_error", "screenshot", "--path", filepath.Join(store, "page.png"))

	if err := os.Remove(filler); err != nil {
		t.Fatal(err)
	}
	c.In("later").Run("open", site.URL)
	kill(c, "session")
	c.Has(c.Run("snapshot"), `value="kept"`)
}
