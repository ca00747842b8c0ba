package kernel

import (
	"context"
	"log/slog"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
)

// A worker is a kernel of its own, with its own relay, sessions and store, joined to the hub as a NATS leaf node.
// Only the calls to its sessions, their answers and their files cross the link.

const (
	linkCheck = 100 * time.Millisecond
	// A link that misses this many pings is dead.
	linkPing    = 2 * time.Second
	missedPings = 3
	rejoinPause = 250 * time.Millisecond
	// Authentication and TLS each get this many seconds.
	handshakeSeconds = 5
)

// Join says how a worker reaches its hub.
type Join struct {
	// Hub is a host and a port.
	Hub        string
	Name       string
	Credential WorkerCredential
}

func linkOptions() server.LeafNodeOpts {
	return server.LeafNodeOpts{PingInterval: linkPing, MaxPingsOut: missedPings, ReconnectInterval: rejoinPause}
}

func (j *Join) configure(options *server.Options) error {
	trust, err := j.Credential.trust()
	if err != nil {
		return err
	}
	options.ServerName += "@" + j.Name
	options.JetStreamDomain = j.Name
	options.LeafNode = linkOptions()
	options.LeafNode.Remotes = []*server.RemoteLeafOpts{{
		URLs: []*url.URL{{Scheme: "tls", Host: j.Hub, User: url.UserPassword(j.Name, j.Credential.Password)}},
		TLS:  true, TLSConfig: trust, TLSHandshakeFirst: true, TLSTimeout: handshakeSeconds, IgnoreDiscoveredServers: true,
	}}
	return nil
}

// hub admits workers.
type hub struct {
	password string

	mu     sync.Mutex
	server *server.Server
}

func (h *hub) configure(home configs.Home, workers configs.Workers, options *server.Options) (err error) {
	identity, err := hubIdentity(home)
	if err != nil {
		return err
	}
	h.password = identity.credential.Password
	leaf := linkOptions()
	leaf.TLSConfig, leaf.TLSHandshakeFirst, leaf.TLSTimeout, leaf.AuthTimeout = identity.tls, true, handshakeSeconds, handshakeSeconds
	leaf.NoAdvertise, leaf.IsolateLeafnodeInterest = true, true
	leaf.Host, leaf.Port, err = workers.Address()
	options.LeafNode = leaf
	return err
}

func (h *hub) serveOn(running *server.Server) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.server = running
}

func (h *hub) admit(client server.ClientAuthentication) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	name := client.GetOpts().Username
	if h.server == nil || CheckWorkerName(name) != nil || !presents(client, bus.Credential{User: name, Password: h.password}) {
		return false
	}
	if slices.ContainsFunc(workersOf(h.server), func(w ops.Worker) bool { return w.Name == name }) {
		slog.Warn("refused a second worker of one name", "worker", name, "from", client.RemoteAddress())
		return false
	}
	client.RegisterUser(&server.User{Username: name, Permissions: &server.Permissions{
		// It answers, and asks nothing.
		Publish: &server.SubjectPermission{Allow: []string{bus.InboxPrefix(">"), bus.GoneSubject(ops.SessionService)}},
		Subscribe: &server.SubjectPermission{Allow: []string{
			bus.SessionSubject("*", "*"), bus.AddressSubject(name, ops.SessionService, "*", "*"), bus.ControlSubject(ops.SessionService),
			"$JS." + name + ".API.>", "$JS.FC.>", "$O." + ops.FileBucket(name) + ".>",
		}},
	}})
	return true
}

// links returns the leaf connections by their ids, each under the name of the host at its other end.
func links(running *server.Server) map[uint64]ops.Worker {
	found := map[uint64]ops.Worker{}
	if leaves, err := running.Leafz(nil); err == nil {
		for _, leaf := range leaves.Leafs {
			_, name, _ := strings.Cut(leaf.Name, "@")
			found[leaf.ID] = ops.Worker{Name: name, Address: net.JoinHostPort(leaf.IP, strconv.Itoa(leaf.Port))}
		}
	}
	return found
}

func workersOf(running *server.Server) []ops.Worker {
	workers := slices.SortedFunc(maps.Values(links(running)), func(a, b ops.Worker) int { return strings.Compare(a.Name, b.Name) })
	return slices.DeleteFunc(workers, func(w ops.Worker) bool { return w.Name == "" }) // a worker's own link to its hub
}

// watchLinks announces each link that breaks, to the calls and sessions that depend on it.
func watchLinks(ctx context.Context, running *server.Server, conn *bus.Conn) {
	ticker := time.NewTicker(linkCheck)
	defer ticker.Stop()
	var known map[uint64]ops.Worker
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now := links(running)
		for id, other := range known {
			if _, still := now[id]; still {
				continue
			}
			slog.Warn("lost a link", "worker", other.Name, "address", other.Address)
			if other.Name == "" {
				_ = conn.NATS.Publish(bus.GoneSubject(bus.Hub), nil)
			} else {
				_ = conn.NATS.Publish(bus.GoneSubject(ops.SessionService), []byte(other.Name))
			}
		}
		for id, other := range now {
			if _, before := known[id]; !before {
				slog.Info("linked", "worker", other.Name, "address", other.Address)
			}
		}
		known = now
	}
}
