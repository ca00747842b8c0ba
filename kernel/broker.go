package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/brisk"
	"github.com/tabrail/tabrail/configs"
)

const brokerStartLimit = 20 * time.Second

// broker is the NATS server, reached through a Unix socket. It opens a TCP port only for workers and plugins that need one.
type broker struct {
	server   *server.Server
	listener net.Listener
	// problems are what it had to set aside in order to start.
	problems []string

	mu  sync.Mutex
	tcp net.Listener
}

func brokerOptions(home configs.Home, fingerprint string, auth *authenticator) *server.Options {
	return &server.Options{
		// Clients learn the name as they connect, so telling builds apart costs no round trip.
		ServerName:         fingerprint,
		DontListen:         true,
		NoSigs:             true,
		JetStream:          true,
		StoreDir:           home.Store(),
		JetStreamMaxStore:  storeDiskLimit,
		JetStreamMaxMemory: storeMemoryLimit,
		// Each command is a connection, and the server would keep a record of the last 10,000.
		MaxClosedClients:           1,
		MaxPayload:                 bus.MaxPayload,
		MaxPending:                 2 * bus.MaxMessage,
		CustomClientAuthentication: auth,
	}
}

func startBroker(home configs.Home, options *server.Options) (*broker, error) {
	if err := privateDir(filepath.Dir(home.Socket())); err != nil {
		return nil, err
	}
	b := &broker{}
	var err error
	if b.server, err = startServer(options); errors.Is(err, errStore) && configs.CheckRoom(filepath.Dir(home.Store())) == nil {
		// The store holds only what running sessions can put back, so starting matters more than keeping it in use.
		aside := home.DamagedStore()
		if errors.Join(os.RemoveAll(aside), os.Rename(home.Store(), aside)) == nil {
			b.problems = []string{fmt.Sprintf("%v; it was moved to %s, which can be removed", err, aside)}
			b.server, err = startServer(options)
		}
	}
	if err != nil {
		return nil, err
	}
	_ = os.Remove(home.Socket()) // a killed kernel's; the lock shows that none runs
	if b.listener, err = new(net.ListenConfig).Listen(context.Background(), "unix", home.Socket()); err != nil {
		b.server.Shutdown()
		return nil, err
	}
	return b, nil
}

var errStore = errors.New("the store cannot be used")

func startServer(options *server.Options) (*server.Server, error) {
	if err := privateDir(options.StoreDir); err != nil {
		return nil, fmt.Errorf("%w: %w", errStore, err)
	}
	nats, err := server.NewServer(options.Clone())
	if err != nil {
		return nil, err
	}
	log := &brokerLog{}
	nats.SetLogger(log, false, false)
	nats.Start()
	if log.fatal == nil && nats.ReadyForConnections(brokerStartLimit) {
		return nats, nil
	}
	err = cmp.Or(log.fatal, errors.New("the bus did not start in time"))
	if !nats.JetStreamEnabled() || strings.Contains(err.Error(), "JetStream") {
		err = fmt.Errorf("%w: %w", errStore, err)
	}
	nats.Shutdown()
	return nil, err
}

// loopback returns the address of the port for plugins, which it opens on first use.
func (b *broker) loopback() (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.tcp == nil {
		listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		b.tcp = listener
		go b.bridge(listener)
	}
	return b.tcp.Addr().String(), nil
}

// bridge joins each connection to the server, until the listener is closed.
func (b *broker) bridge(listener net.Listener) {
	for {
		outer, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// Running out of descriptors passes; ending the kernel would close every browser.
			slog.Warn("accepting a connection", "error", err)
			<-time.After(50 * time.Millisecond)
			continue
		}
		inner, err := b.server.InProcessConn()
		if err != nil {
			_ = outer.Close()
			continue
		}
		outer = brisk.Conn(outer)
		go pump(outer, inner)
		go pump(inner, outer)
	}
}

func pump(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.Close()
}

func (b *broker) stopAccepting() { _ = b.listener.Close() }

func (b *broker) close() {
	b.stopAccepting()
	b.mu.Lock()
	if b.tcp != nil {
		_ = b.tcp.Close()
	}
	b.mu.Unlock()
	b.server.Shutdown()
	b.server.WaitForShutdown()
}

// brokerLog keeps the server's warnings, and its fatal error instead of exiting.
type brokerLog struct{ fatal error }

func (*brokerLog) Noticef(string, ...any)            {}
func (*brokerLog) Debugf(string, ...any)             {}
func (*brokerLog) Tracef(string, ...any)             {}
func (*brokerLog) Warnf(format string, args ...any)  { slog.Warn(fmt.Sprintf(format, args...)) }
func (*brokerLog) Errorf(format string, args ...any) { slog.Error(fmt.Sprintf(format, args...)) }
func (l *brokerLog) Fatalf(format string, args ...any) {
	l.fatal = fmt.Errorf(format, args...)
	slog.Error(l.fatal.Error())
}
