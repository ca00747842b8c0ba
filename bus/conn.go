package bus

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"log/slog"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tabrail/tabrail/bus/brisk"
)

// ClientUser is the bus user of the command line and other front ends. A service's user is its name.
const ClientUser = "client"

const reconnectWait = 50 * time.Millisecond

// Credential lets one user onto the bus.
type Credential struct{ User, Password string }

// CredentialFor derives a user's credential from the home's secret, so it outlasts any one kernel.
func CredentialFor(secret []byte, user string) Credential {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(user))
	return Credential{User: user, Password: hex.EncodeToString(mac.Sum(nil))}
}

// Conn is a connection to the bus.
type Conn struct {
	NATS *nats.Conn

	mu       sync.Mutex
	watchers map[*watcher]struct{}
}

// Loss is why messages may have gone astray.
type Loss struct {
	// Bus is set if this connection broke. Otherwise a process of the watched service has ended.
	Bus bool
	// Worker names the host that was lost with that process.
	Worker string
}

type watcher struct {
	service string
	notify  func(Loss)
}

type unixDialer string

func (path unixDialer) Dial(_, _ string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(context.Background(), "unix", string(path))
	if err != nil {
		return nil, err
	}
	return brisk.Conn(conn), nil
}

// OverSocket reaches the kernel through its Unix socket.
func OverSocket(path string) nats.Option { return nats.SetCustomDialer(unixDialer(path)) }

// Connect joins the bus. The connection rides out a restart of the kernel unless an option says otherwise.
func Connect(credential Credential, options ...nats.Option) (*Conn, error) {
	c := &Conn{watchers: map[*watcher]struct{}{}}
	nc, err := nats.Connect("nats://127.0.0.1", append([]nats.Option{
		nats.Name(credential.User),
		nats.UserInfo(credential.User, credential.Password),
		nats.CustomInboxPrefix(InboxPrefix(credential.User)),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(reconnectWait),
		nats.ReconnectJitter(0, 0),
		// An action held back during an outage would run long after its caller was told that it failed.
		nats.ReconnectBufSize(-1),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { c.announce("", Loss{Bus: true}) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			slog.Warn("the bus reports an error", "error", err)
			if errors.Is(err, nats.ErrSlowConsumer) { // messages were dropped, as in an outage
				c.announce("", Loss{Bus: true})
			}
		}),
	}, options...)...)
	if err != nil {
		return nil, err
	}
	c.NATS = nc
	if _, err := nc.Subscribe(GoneSubject("*"), func(msg *nats.Msg) {
		c.announce(strings.TrimPrefix(msg.Subject, GoneSubject("")), Loss{Worker: string(msg.Data)})
	}); err != nil {
		nc.Close()
		return nil, err
	}
	return c, nil
}

// Close leaves the bus.
func (c *Conn) Close() { c.NATS.Close() }

// Watch calls notify, which must not block, whenever messages to or from the service may have been lost.
func (c *Conn) Watch(service string, notify func(Loss)) (stop func()) {
	w := &watcher{service, notify}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.watchers[w] = struct{}{}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.watchers, w)
	}
}

func (c *Conn) announce(service string, loss Loss) {
	c.mu.Lock()
	var affected []*watcher
	for w := range c.watchers {
		if loss.Bus || w.service == service {
			affected = append(affected, w)
		}
	}
	c.mu.Unlock()
	for _, w := range affected {
		w.notify(loss)
	}
}
