// Package script holds the JavaScript that runs in pages, and bundles its modules when first asked.
package script

import (
	"embed"
	"fmt"
	"path"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

//go:embed js/*.js
var sources embed.FS

// World is the name of the isolated world.
const World = "tabrail"

// Heartbeat is the function by which a long walk says that it is tabrail that keeps the page busy.
const Heartbeat = "tabrailHeartbeat"

// The scripts. Each is bundled once.
var (
	// API is a function that installs the walker and the actions in an isolated world, unless they
	// are there already, and returns the object to call. V8 keeps the code of a function across pages, and not that of an expression.
	API = sync.OnceValue(func() string {
		return "function(){if(globalThis.tabrail?.home!==document){" + bundle("api.js", "") + "}return tabrail}"
	})
	// Early runs in the isolated world as each document starts.
	Early = sync.OnceValue(func() string { return bundle("early.js", "") })
	// Hooks runs in the page's own world as each document starts.
	Hooks = sync.OnceValue(func() string { return bundle("hooks.js", "") })
	// ToPlain is a function that makes its receiver fit for JSON.
	ToPlain = sync.OnceValue(func() string { return "function(){" + bundle("plain.js", "m") + "return m.toPlain(this)}" })
)

// Prepare bundles the scripts that every session needs, and hands back the memory that the bundler has pooled.
func Prepare() {
	Hooks()
	Early()
	API()
	runtime.GC() // a pool lets go at the second collection
	debug.FreeOSMemory()
}

// bundle panics on an error, which only a broken build can have.
func bundle(entry, exportAs string) string {
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{entry}, Bundle: true, Format: api.FormatIIFE, GlobalName: exportAs, MinifyWhitespace: true, MinifySyntax: true,
		Plugins: []api.Plugin{{Name: "embedded", Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: "."}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
				return api.OnResolveResult{Path: path.Base(args.Path), Namespace: "embedded"}, nil
			})
			build.OnLoad(api.OnLoadOptions{Filter: "."}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
				source, err := sources.ReadFile("js/" + args.Path)
				return api.OnLoadResult{Contents: new(string(source))}, err
			})
		}}},
	})
	if len(result.Errors) > 0 {
		panic(fmt.Sprint(api.FormatMessages(result.Errors, api.FormatMessagesOptions{})))
	}
	return string(result.OutputFiles[0].Contents)
}
