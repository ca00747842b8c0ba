// Package script holds the JavaScript that runs in pages, and bundles its modules when first asked.
package script

import (
	"embed"
	"fmt"
	"hash/crc32"
	"io/fs"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/tabrail/tabrail/services/internal/bundle"
	"github.com/tabrail/tabrail/services/internal/layer"
)

//go:embed js/*.js
var sources embed.FS

// World is the name of the isolated world.
const World = layer.World

// Heartbeat is the function by which a long walk says that it is tabrail that keeps the page busy.
const Heartbeat = "tabrailHeartbeat"

// Dormant is a script that can lie in every document's isolated world, and costs next to nothing until it is needed.
type Dormant struct {
	Source string
	// Wake is a function that starts the script unless it runs, and returns the object to call. Without the source it returns nothing.
	Wake string
}

// The scripts. Each is bundled once.
var (
	// API is the walker and the actions.
	API = sync.OnceValue(func() Dormant {
		defer func() { go release() }()
		code := bundled("api.js", "")
		// A browser may outlive the build that gave it the source.
		start := fmt.Sprint("globalThis.tabrailStart", crc32.ChecksumIEEE([]byte(code)))
		return Dormant{
			Source: start + "=function(){" + code + "};0",
			Wake:   "function(){if(globalThis.tabrail?.home!==document)" + start + "?.();if(globalThis.tabrail?.home===document)return tabrail}",
		}
	})
	// Early runs in the isolated world as each document starts.
	Early = sync.OnceValue(func() string { return bundled("early.js", "") })
	// Hooks runs in the page's own world as each document starts.
	Hooks = sync.OnceValue(func() string { return bundled("hooks.js", "") })
	// ToPlain is a function that makes its receiver fit for JSON.
	ToPlain = sync.OnceValue(func() string { return "function(){" + bundled("plain.js", "m") + "return m.toPlain(this)}" })
)

// release hands back the memory that the bundler has pooled.
func release() {
	runtime.GC() // a pool lets go at the second collection
	debug.FreeOSMemory()
}

func bundled(entry, exportAs string) string {
	folder, _ := fs.Sub(sources, "js") // the name is valid
	return bundle.Script(entry, exportAs, folder)
}
