// Package session is the service that sees and operates pages: snapshots, refs and actions.
package session

import (
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/bus/service"
	"github.com/tabrail/tabrail/services/session/internal/script"
)

// A session that has ended keeps its subject this long, for the requests that are on their way.
const vacancyLimit = time.Minute

type sessions struct {
	host  *service.Host
	store *store
	stop  context.CancelFunc

	mu    sync.Mutex
	slots map[string]*slot
}

// slot is a session's name that this process answers for.
type slot struct {
	*session
	subscription *nats.Subscription
	lastUsed     time.Time
}

// Start returns the service. Sessions that an earlier process held are rebuilt when they are first used.
func Start(host *service.Host) (service.Service, error) {
	ctx, stop := context.WithCancel(context.Background())
	s := &sessions{host: host, store: &store{conn: host.Conn}, stop: stop, slots: map[string]*slot{}}
	// The first open needs these, and has a browser to wait for anyway.
	go func() { script.Hooks(); script.Early(); script.API() }()
	go s.sweep(ctx)
	return s, nil
}

func (s *sessions) Busy() bool {
	s.mu.Lock()
	for _, slot := range s.slots {
		if slot.exists() {
			s.mu.Unlock()
			return true
		}
	}
	s.mu.Unlock()
	return false
}

func (s *sessions) Close(ending service.Ending) {
	s.stop()
	if ending == service.Shutdown {
		s.store.clear()
	}
}

func (s *sessions) locate(ctx context.Context, in ops.LocateIn) (ops.None, error) {
	name := bus.CallerOf(ctx).Session
	if !in.Create {
		if saved, err := s.store.get(ctx, name); err != nil {
			return ops.None{}, err
		} else if saved == nil {
			return ops.None{}, noSession(name)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := s.slotOf(name); err != nil {
		return ops.None{}, err
	}
	return ops.None{}, nil
}

// slotOf needs s.mu.
func (s *sessions) slotOf(name string) (*slot, error) {
	if s.slots[name] == nil {
		subscription, err := s.host.Server().ServeSession(name)
		if err != nil {
			return nil, err
		}
		s.slots[name] = &slot{session: newSession(name, s.host, s.store), subscription: subscription}
	}
	s.slots[name].lastUsed = time.Now()
	return s.slots[name], nil
}

// of returns the caller's session, which need not exist yet.
func (s *sessions) of(ctx context.Context) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	slot, err := s.slotOf(bus.CallerOf(ctx).Session)
	if err != nil {
		return nil, err
	}
	return slot.session, nil
}

func (s *sessions) sweep(ctx context.Context) {
	ticker := time.NewTicker(vacancyLimit)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s.mu.Lock()
		for name, slot := range s.slots {
			if !slot.exists() && time.Since(slot.lastUsed) > vacancyLimit {
				_ = slot.subscription.Drain()
				delete(s.slots, name)
			}
		}
		s.mu.Unlock()
	}
}
