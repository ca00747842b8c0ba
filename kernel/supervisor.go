package kernel

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
)

// supervisor keeps a group of processes for each built-in service and each plugin.
type supervisor struct {
	*site
	// life ends when the kernel stops.
	life    context.Context
	builtIn []configs.Manifest
	// changing is held while groups are added, replaced or removed.
	changing sync.Mutex

	mu     sync.Mutex
	groups []*group
	broken map[string]error
}

// group is the replicas of one service.
type group struct {
	manifest configs.Manifest
	units    []*unit
	end      context.CancelCauseFunc
	running  sync.WaitGroup
}

// supervise adopts the processes that have outlived the last kernel, and starts the eager services.
func supervise(ctx context.Context, at *site, builtIn []configs.Manifest, config configs.Config) *supervisor {
	s := &supervisor{site: at, life: ctx, builtIn: builtIn}
	manifests := s.manifests()
	adoptable := map[string][]processRecord{}
	for _, record := range survivors(s.home) {
		// A plugin on TCP knows only the last kernel's port.
		if slices.ContainsFunc(manifests, func(m configs.Manifest) bool { return m.Name == record.Service && !m.TCP }) {
			adoptable[record.Service] = append(adoptable[record.Service], record)
		} else {
			_ = record.Process.Kill(ctx)
		}
	}
	for _, manifest := range manifests {
		replicas, records := config.Replicas[manifest.Name], adoptable[manifest.Name]
		if len(records) > 0 {
			replicas = records[0].Replicas // they share out their work by this number
		}
		s.groups = append(s.groups, s.launch(manifest, replicas, manifest.Eager, records))
	}
	return s
}

// manifests reads the plugins folder anew.
func (s *supervisor) manifests() []configs.Manifest {
	plugins := configs.LoadPlugins(s.home)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.broken = plugins.Broken
	return slices.Concat(s.builtIn, plugins.Manifests)
}

func (s *supervisor) launch(manifest configs.Manifest, replicas int, now bool, records []processRecord) *group {
	if replicas < 1 || manifest.Single {
		replicas = 1
	}
	ctx, end := context.WithCancelCause(s.life)
	g := &group{manifest: manifest, end: end}
	for replica := range replicas {
		u := newUnit(launcher{s.site, manifest, replica, replicas})
		var first *process
		if at := slices.IndexFunc(records, func(r processRecord) bool { return r.Replica == replica }); at >= 0 {
			first = u.adopt(records[at])
		} else if now {
			first = u.start()
		}
		if first != nil {
			u.state.State, u.state.PID = ops.Running, first.id.PID
		}
		g.units = append(g.units, u)
		g.running.Go(func() { u.run(ctx, first) })
	}
	return g
}

func (s *supervisor) all() []*group {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.groups)
}

// find returns nil if there is no such service.
func (s *supervisor) find(name string) *group {
	for _, g := range s.all() {
		if g.manifest.Name == name {
			return g
		}
	}
	return nil
}

// replace puts one group in another's place. Either may be nil. It needs s.changing.
func (s *supervisor) replace(old *group, fresh func() *group) {
	if old != nil {
		old.end(errReplaced)
		old.running.Wait()
	}
	var with []*group
	if fresh != nil && s.life.Err() == nil {
		with = append(with, fresh())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.Index(s.groups, old); at >= 0 {
		s.groups = slices.Replace(s.groups, at, at+1, with...)
	} else {
		s.groups = append(s.groups, with...)
	}
}

// rescan follows the plugins folder: it adds what is new and ends what has gone. It needs s.changing.
func (s *supervisor) rescan() []configs.Manifest {
	manifests := s.manifests()
	for _, g := range s.all() {
		// A slip in editing its manifest does not end a plugin that runs.
		if name := g.manifest.Name; s.whyBroken(name) == nil && !slices.ContainsFunc(manifests, func(m configs.Manifest) bool { return m.Name == name }) {
			s.replace(g, nil)
		}
	}
	for _, manifest := range manifests {
		if s.find(manifest.Name) == nil {
			config, _ := configs.Load(s.home) // its faults are reported by whatever needs more of it
			s.replace(nil, func() *group { return s.launch(manifest, config.Replicas[manifest.Name], manifest.Eager, nil) })
		}
	}
	return manifests
}

func (s *supervisor) refresh() {
	// A restart can take seconds, and has just done the same.
	if s.changing.TryLock() {
		defer s.changing.Unlock()
		s.rescan()
	}
}

func (s *supervisor) whyBroken(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.broken[name]
}

func (s *supervisor) unknown(name string) error {
	return cmp.Or[error](s.whyBroken(name), fault.New(fault.Unavailable, "there is no service named %q", name).Hint("`tabrail services` lists them"))
}

// wake fails only if no process of the service can be had.
func (s *supervisor) wake(name string) (err error) {
	g := s.find(name)
	if g == nil {
		s.changing.Lock()
		s.rescan()
		s.changing.Unlock()
		if g = s.find(name); g == nil {
			return s.unknown(name)
		}
	}
	for i, u := range g.units {
		if failure := u.wake(); failure == nil || i == 0 {
			err = failure
		}
	}
	return err
}

// restart replaces all of a service's processes at once, so that no two of them disagree on how many there are.
func (s *supervisor) restart(name string, replicas int) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	manifests := s.rescan()
	at, old := slices.IndexFunc(manifests, func(m configs.Manifest) bool { return m.Name == name }), s.find(name)
	switch {
	case at < 0 || old == nil:
		return s.unknown(name)
	case replicas > 1 && manifests[at].Single:
		return fault.New(fault.Usage, "the %s service runs as one process on each host", name).Hint("add a worker to get another")
	}
	s.replace(old, func() *group { return s.launch(manifests[at], cmp.Or(replicas, len(old.units)), true, nil) })
	return nil
}

// wait returns once the kernel is stopping and every service has stopped.
func (s *supervisor) wait() {
	<-s.life.Done()
	s.changing.Lock()
	defer s.changing.Unlock()
	for _, g := range s.all() {
		g.running.Wait()
	}
}

func (s *supervisor) units() (units []*unit) {
	for _, g := range s.all() {
		units = append(units, g.units...)
	}
	return units
}

func (s *supervisor) states() (states []ops.ServiceState) {
	for _, u := range s.units() {
		states = append(states, u.snapshot())
	}
	return states
}

func (s *supervisor) problems() (problems []string) {
	config, _ := configs.Load(s.home) // its other faults stop the commands that need it
	for _, name := range slices.Sorted(maps.Keys(config.Replicas)) {
		if g := s.find(name); g == nil || g.manifest.Single && config.Replicas[name] > 1 {
			problems = append(problems, "replicas."+name+" in the config has no effect: no service of that name can have replicas")
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(s.broken)) {
		problems = append(problems, s.broken[name].Error())
	}
	return problems
}

func (s *supervisor) busy(ctx context.Context) bool {
	return slices.ContainsFunc(s.units(), func(u *unit) bool { return u.busy(ctx) })
}
