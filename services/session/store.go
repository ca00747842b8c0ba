package session

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/session/internal/tab"
)

const (
	bucket        = "sessions"
	recordVersion = 1
	storeLimit    = 3 * time.Second
)

// record is what a session is rebuilt from. Its tabs live in the browser, and its refs in the pages.
type record struct {
	Version int      `json:"version"`
	Mode    ops.Mode `json:"mode"`
	// Launch or Connect says how to get the browser again, should it end.
	Launch  *ops.LaunchSpec `json:"launch,omitempty"`
	Connect *ops.Endpoint   `json:"connect,omitempty"`
	// RefCeiling is above every ref number that the session has given out.
	RefCeiling int         `json:"refCeiling"`
	Budget     int         `json:"budget"`
	Layout     tab.Layout  `json:"layout"`
	Downloads  tab.Folders `json:"downloads"`
}

// store keeps records in JetStream, where they outlast this process and the kernel.
type store struct {
	conn *bus.Conn

	mu sync.Mutex
	kv jetstream.KeyValue
}

func (s *store) use(ctx context.Context, work func(context.Context, jetstream.KeyValue) error) error {
	ctx, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	s.mu.Lock()
	var err error
	if s.kv == nil {
		var js jetstream.JetStream
		if js, err = jetstream.New(s.conn.NATS); err == nil {
			s.kv, err = js.CreateOrUpdateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucket})
		}
	}
	kv := s.kv
	s.mu.Unlock()
	if err == nil {
		err = work(ctx, kv)
	}
	if err == nil {
		return nil
	}
	s.mu.Lock()
	s.kv = nil // the next kernel may have no such bucket
	s.mu.Unlock()
	return fault.New(fault.Storage, "the session store failed: %v", err).Hint("check the free disk space, and run `tabrail doctor`")
}

// get returns nil if there is no such session.
func (s *store) get(ctx context.Context, name string) (saved *record, err error) {
	err = s.use(ctx, func(ctx context.Context, kv jetstream.KeyValue) error {
		entry, err := kv.Get(ctx, name)
		if errors.Is(err, jetstream.ErrKeyNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		return json.Unmarshal(entry.Value(), &saved)
	})
	return saved, err
}

func (s *store) put(ctx context.Context, name string, saved record) error {
	return s.use(ctx, func(ctx context.Context, kv jetstream.KeyValue) error {
		value, err := json.Marshal(saved)
		if err == nil {
			_, err = kv.Put(ctx, name, value)
		}
		return err
	})
}

func (s *store) remove(ctx context.Context, name string) error {
	return s.use(ctx, func(ctx context.Context, kv jetstream.KeyValue) error { return kv.Purge(ctx, name) })
}

// clear forgets every session, when their browsers are being closed.
func (s *store) clear() {
	ctx, cancel := context.WithTimeout(context.Background(), storeLimit)
	defer cancel()
	if js, err := jetstream.New(s.conn.NATS); err == nil {
		_ = js.DeleteKeyValue(ctx, bucket) // one that is left only explains that its browser has ended
	}
}
