package configs

import (
	"embed"
	"fmt"
	"io/fs"

	"github.com/tabrail/tabrail/bus/ops"
)

//go:embed manifests/*.jsonc
var builtIn embed.FS

// Manifest tells the kernel how to run a service and what the service may do on the bus.
type Manifest struct {
	Version int    `json:"version" min:"1" max:"1"`
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Command is the program and its arguments. The program "tabraild" is the kernel's own binary.
	Command []string `json:"command"`
	// Eager services start with the kernel; the others on first use.
	Eager bool `json:"eager"`
	// Single services cannot have replicas.
	Single bool `json:"single"`
	// TCP offers the bus on a loopback port, for a NATS client that cannot use a Unix socket.
	TCP bool `json:"tcp"`
	// Operations are those that a plugin adds to the catalog.
	Operations []ops.Declaration `json:"operations"`
	// Uses names the catalog's operations that the service calls.
	Uses []string `json:"uses"`
	// Publish and Subscribe are the subjects that it needs beyond those of its own operations.
	Publish   []string `json:"publish"`
	Subscribe []string `json:"subscribe"`

	// Dir is the folder of a plugin, and empty for a built-in service.
	Dir string `json:"-"`
}

// BuiltInManifests returns the services that ship with tabrail.
func BuiltInManifests() ([]Manifest, error) {
	paths, err := fs.Glob(builtIn, "manifests/*.jsonc")
	if err != nil {
		return nil, err
	}
	manifests := make([]Manifest, len(paths))
	for i, path := range paths {
		raw, err := builtIn.ReadFile(path)
		if err == nil {
			err = Decode(raw, &manifests[i])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return manifests, nil
}
