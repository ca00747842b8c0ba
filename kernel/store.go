package kernel

import (
	"context"
	"log/slog"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
)

// Left to itself, JetStream would take its limits from what happens to be free when it starts.
const (
	storeDiskLimit   = 1 << 40
	storeMemoryLimit = 64 << 20
)

// reopenStore starts JetStream again after a failed write, which turns it off for good.
func (k *kernel) reopenStore(context.Context, ops.None) (ops.None, error) {
	at := k.supervisor.site
	at.broker.mu.Lock()
	defer at.broker.mu.Unlock()
	if err := configs.CheckRoom(at.home.Store()); err != nil {
		return ops.None{}, err
	}
	nats := at.broker.server
	if nats.JetStreamEnabled() && nats.Healthz(&server.HealthzOptions{}).Error == "" {
		return ops.None{}, nil
	}
	slog.Warn("opening the store again")
	if err := nats.ShutdownJetStream(); err != nil {
		return ops.None{}, err
	}
	config := &server.JetStreamConfig{StoreDir: at.home.Store(), MaxStore: storeDiskLimit, MaxMemory: storeMemoryLimit}
	if at.host != ops.LocalHost {
		config.Domain = at.host
	}
	return ops.None{}, nats.EnableJetStream(config)
}
