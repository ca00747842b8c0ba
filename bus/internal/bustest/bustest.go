// Package bustest runs a real NATS server, without a kernel, for the tests of the bus.
package bustest

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/tabrail/tabrail/bus"
)

// Start returns a way to join a bus that lasts as long as the test.
func Start(t *testing.T) (join func() *bus.Conn) {
	broker, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true, MaxPayload: bus.MaxPayload})
	if err != nil {
		t.Fatal(err)
	}
	broker.Start()
	t.Cleanup(func() {
		broker.Shutdown()
		broker.WaitForShutdown()
	})
	return func() *bus.Conn {
		conn, err := bus.Connect(bus.Credential{User: "test"}, nats.InProcessServer(broker))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(conn.Close)
		return conn
	}
}

// Serve offers routes until the test ends, and returns once they can be called.
func Serve(t *testing.T, conn *bus.Conn, service string, routes ...bus.Route) {
	running, err := bus.Serve(conn, service, bus.Hooks{}, routes...)
	if err == nil {
		err = conn.NATS.Flush()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(running.Stop)
}
