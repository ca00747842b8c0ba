package configs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
)

const (
	manifestName = "plugin.jsonc"
	maxManifest  = 1 << 20
)

// Plugins is the content of the home's plugins folder, the only place from which plugins load.
type Plugins struct {
	Manifests []Manifest
	// Broken says why each of the other folders does not load, by its name.
	Broken map[string]error
}

// LoadPlugins reads every manifest. One that is wrong takes no other with it.
func LoadPlugins(home Home) Plugins {
	plugins := Plugins{Broken: map[string]error{}}
	entries, _ := os.ReadDir(home.Plugins())
	for _, entry := range entries {
		dir := filepath.Join(home.Plugins(), entry.Name())
		if info, err := os.Stat(dir); err != nil || !info.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		manifest, err := readManifest(dir)
		if err == nil {
			err = plugins.check(manifest)
		}
		if err != nil {
			plugins.Broken[entry.Name()] = fault.New(fault.BadConfig, "%s: %v", filepath.Join(dir, manifestName), err).Hint("correct it, or remove the folder")
			continue
		}
		plugins.Manifests = append(plugins.Manifests, manifest)
	}
	return plugins
}

// Operations returns what the plugins add to the catalog, for any front end to offer.
func (p Plugins) Operations() (specs []*ops.Spec) {
	for _, manifest := range p.Manifests {
		for _, declared := range manifest.Operations {
			specs = append(specs, declared.Spec(manifest.Name))
		}
	}
	return specs
}

// Catalog returns a way to find an operation, built in or a plugin's, which is nil if there is none.
// The plugins are read once, and only if a name is not built in.
func Catalog(home Home) (lookup func(name string) *ops.Spec) {
	added := sync.OnceValue(func() []*ops.Spec { return LoadPlugins(home).Operations() })
	return func(name string) *ops.Spec {
		if spec := ops.Lookup(name); spec != nil {
			return spec
		}
		if at := slices.IndexFunc(added(), func(spec *ops.Spec) bool { return spec.Name == name }); at >= 0 {
			return added()[at]
		}
		return nil
	}
}

func readManifest(dir string) (Manifest, error) {
	manifest, path := Manifest{Name: filepath.Base(dir), Dir: dir}, filepath.Join(dir, manifestName)
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return manifest, errors.New("there is no such file")
	case err == nil && (!info.Mode().IsRegular() || info.Size() > maxManifest):
		return manifest, fmt.Errorf("it must be a file of at most %d MiB", maxManifest>>20)
	}
	raw, err := os.ReadFile(path)
	if err == nil {
		err = Decode(raw, &manifest)
	}
	return manifest, err
}

func (p Plugins) check(m Manifest) error {
	_, notBuiltIn := fs.Stat(builtIn, "manifests/"+m.Name+".jsonc")
	switch {
	case m.Version == 0:
		return errors.New(`it needs "version": 1`)
	case m.Name != filepath.Base(m.Dir):
		return fmt.Errorf("its name is %q, and must be that of its folder", m.Name)
	case notBuiltIn == nil || slices.Contains([]string{ops.KernelService, "client", "hub"}, m.Name):
		return fmt.Errorf("the name %s is tabrail's own", m.Name)
	case len(m.Command) == 0 || m.Command[0] == "":
		return errors.New(`it needs a "command", such as ["node", "index.js"]`)
	}
	for _, name := range m.Uses {
		if ops.Lookup(name) == nil {
			return fmt.Errorf("it uses %q, which is no operation of tabrail's", name)
		}
	}
	for _, subject := range slices.Concat(m.Publish, m.Subscribe) {
		if slices.Contains(strings.Split(subject, "."), "") || strings.ContainsAny(subject, " \t\r\n") {
			return fmt.Errorf("%q is no NATS subject", subject)
		}
	}
	known := p.Operations()
	for _, declared := range m.Operations {
		if err := declared.Check(); err != nil {
			return err
		}
		if at := slices.IndexFunc(known, func(other *ops.Spec) bool { return other.Name == declared.Name }); at >= 0 {
			return fmt.Errorf("plugin %s has an operation named %s already", known[at].Service, declared.Name)
		}
		known = append(known, declared.Spec(m.Name))
	}
	return ops.CheckName(m.Name)
}
