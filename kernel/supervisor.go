package kernel

import (
	"context"
	"sync"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
)

// supervisor holds one unit for each manifest.
type supervisor struct {
	units []*unit
}

func newSupervisor(home configs.Home, program string, conn *bus.Conn, auth *authenticator, manifests []configs.Manifest) *supervisor {
	s := &supervisor{}
	for _, manifest := range manifests {
		s.units = append(s.units, newUnit(launcher{home, program, manifest, auth.credential(manifest.Name)}, conn))
	}
	return s
}

// run returns once ctx has ended and every service has stopped.
func (s *supervisor) run(ctx context.Context) {
	var all sync.WaitGroup
	for _, u := range s.units {
		all.Go(func() { u.run(ctx) })
	}
	all.Wait()
}

func (s *supervisor) wake(name string) error {
	for _, u := range s.units {
		if u.manifest.Name == name {
			return u.wake()
		}
	}
	return fault.New(fault.Unavailable, "there is no service named %q", name).Hint("`tabrail status` lists the services")
}

func (s *supervisor) states() []ops.ServiceState {
	states := make([]ops.ServiceState, len(s.units))
	for i, u := range s.units {
		states[i] = u.snapshot()
	}
	return states
}

func (s *supervisor) busy(ctx context.Context) bool {
	for _, u := range s.units {
		if u.snapshot().State == ops.Idle {
			continue
		}
		// A service that cannot say may have something to lose.
		if answer, err := u.control(ctx, bus.Control{Busy: true}); err != nil || string(answer) != "false" {
			return true
		}
	}
	return false
}
