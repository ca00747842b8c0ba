package script

import (
	"flag"
	"os"
	"testing"

	"github.com/tabrail/tabrail/services/internal/bundle"
)

var update = flag.Bool("update", false, "rewrite the bundles")

func TestBundlesAreCurrent(t *testing.T) {
	for entry, exportAs := range map[string]string{"api.js": "", "early.js": "", "hooks.js": "", "plain.js": "m"} {
		wanted := "// Generated from ../js by \"make scripts\". DO NOT EDIT.\n" + bundle.Script(entry, exportAs, os.DirFS("js"))
		if *update {
			if err := os.WriteFile("built/"+entry, []byte(wanted), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if built, err := os.ReadFile("built/" + entry); err != nil || string(built) != wanted {
			t.Errorf("built/%s is not what js/ gives (%v); run `make scripts`", entry, err)
		}
	}
}
