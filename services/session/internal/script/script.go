// Package script holds the JavaScript that runs in pages. `make scripts` bundles the modules in js/ into built/,
// since doing that at run time would cost each start 45 ms and the service megabytes.
package script

import (
	_ "embed"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/tabrail/tabrail/services/internal/layer"
)

// World is the name of the isolated world.
const World = layer.World

// Heartbeat is the function by which a long walk says that it is tabrail that keeps the page busy.
const Heartbeat = "tabrailHeartbeat"

var (
	// Early runs in the isolated world as each document starts.
	//go:embed built/early.js
	Early string
	// Hooks runs in the page's own world as each document starts.
	//go:embed built/hooks.js
	Hooks string
	//go:embed built/plain.js
	plain string
	//go:embed built/api.js
	api string
)

// ToPlain is a function that makes its receiver fit for JSON.
func ToPlain() string { return "function(){" + plain + "return m.toPlain(this)}" }

// running is where js/api.js puts its object. Unlike a name, a symbol cannot be shadowed by a page's elements and frames.
const running = "globalThis[Symbol.for('tabrail.api')]"

// starter is named for its code, since a browser may outlive the build that gave it that.
var starter = sync.OnceValue(func() string {
	return fmt.Sprintf("globalThis[Symbol.for('tabrail.start.%x')]", crc32.ChecksumIEEE([]byte(api)))
})

// Dormant is the walker and the actions, in a form that can lie in every document and costs next to nothing until woken.
func Dormant() string { return starter() + "=function(){" + api + "};0" }

// Wake is a function that starts Dormant unless it runs, and returns the object to call. Without Dormant it returns nothing.
func Wake() string {
	return fmt.Sprintf("function(){if(%[1]s?.home!==document)%[2]s?.();if(%[1]s?.home===document)return %[1]s}", running, starter())
}
