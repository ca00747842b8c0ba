package kernel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/configs"
)

const brokerStartLimit = 20 * time.Second

// broker is the NATS server, reached through a Unix socket. It opens no TCP port.
type broker struct {
	server   *server.Server
	listener net.Listener
}

func startBroker(home configs.Home, fingerprint string, auth *authenticator) (*broker, error) {
	if err := errors.Join(privateDir(filepath.Dir(home.Socket())), privateDir(home.Store())); err != nil {
		return nil, err
	}
	nats, err := server.NewServer(&server.Options{
		// Clients learn the name as they connect, so telling builds apart costs no round trip.
		ServerName:                 fingerprint,
		DontListen:                 true,
		NoSigs:                     true,
		JetStream:                  true,
		StoreDir:                   home.Store(),
		MaxPayload:                 bus.MaxPayload,
		MaxPending:                 2 * bus.MaxMessage,
		CustomClientAuthentication: auth,
	})
	if err != nil {
		return nil, err
	}
	log := &brokerLog{}
	nats.SetLogger(log, false, false)
	nats.Start()
	if log.fatal != nil || !nats.ReadyForConnections(brokerStartLimit) {
		nats.Shutdown()
		return nil, errors.Join(fmt.Errorf("the bus did not start on the store in %s", home.Store()), log.fatal)
	}
	_ = os.Remove(home.Socket()) // a killed kernel's; the lock shows that none runs
	listener, err := new(net.ListenConfig).Listen(context.Background(), "unix", home.Socket())
	if err != nil {
		nats.Shutdown()
		return nil, err
	}
	return &broker{server: nats, listener: listener}, nil
}

func (b *broker) accept() error {
	for {
		outer, err := b.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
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
