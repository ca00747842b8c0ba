package relay

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	protobrowser "github.com/chromedp/cdproto/browser"
	proto "github.com/chromedp/cdproto/cdp"

	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/services/relay/internal/launch"
	"github.com/tabrail/tabrail/services/relay/internal/transport"
)

const (
	quitLimit = 8 * time.Second
	// A pipe closes a moment before its process's exit status can be read.
	statusWait = time.Second
)

var (
	errClosing = errors.New("the browser is closing")
	errEnded   = errors.New("the browser has ended")
)

// browser is one connection to a browser, with the sessions that share it.
type browser struct {
	relay     *relay
	dir       string
	transport transport.Transport
	// own is set for the user's own browser, and guarded by mu.
	own *ownBrowser
	// ready is closed once the browser has started, or has failed to.
	ready    chan struct{}
	startErr error
	// ended is closed once nothing of the browser is left. reason then says why.
	ended  chan struct{}
	reason string

	saving  sync.Mutex
	saveDue atomic.Bool

	mu sync.Mutex
	record
	lastID  int64
	pending map[int64]*request
	outbox  [][]byte
	sending bool
	// unhurried are the messages for clients that wait for the next, or for the delay.
	unhurried []letter
	delay     *time.Timer
	// guests are the clients of /cdp, by the subjects of their streams.
	guests   map[string]*guest
	creating int // how many createTarget commands await their reply
	lending  int
	closing  bool
	over     bool
}

func (r *relay) newBrowser(dir string, saved record) *browser {
	b := &browser{
		relay: r, dir: dir, record: saved, lastID: saved.Epoch % epochs * idsPerEpoch,
		ready: make(chan struct{}), ended: make(chan struct{}), pending: map[int64]*request{}, guests: map[string]*guest{},
	}
	if saved.Mode == ops.Extension {
		b.own = newOwnBrowser()
		b.transport = b.own.line
	}
	return b
}

func (b *browser) started(err error) {
	b.startErr = err
	close(b.ready)
}

func (b *browser) temporary() bool { return b.Mode == ops.Managed && b.Profile == "" }

// shared browsers give each session its own context.
func (b *browser) shared() bool { return b.temporary() && b.Headless }

// downloadsDir is empty for a browser that is not tabrail's own, which saves where it always does.
func (b *browser) downloadsDir() string {
	if b.Mode != ops.Managed {
		return ""
	}
	return filepath.Join(b.dir, "downloads")
}

func (b *browser) describe() ops.Browser {
	b.mu.Lock()
	defer b.mu.Unlock()
	return ops.Browser{
		ID: b.ID, Mode: b.Mode, PID: b.Process.PID, Headless: b.Headless, Profile: b.Profile, Device: b.Device, Sessions: b.sessions(),
	}
}

func (b *browser) sessions() []string {
	var names []string
	for _, l := range b.Leases {
		names = append(names, l.Session)
	}
	return names
}

// run carries messages until the connection or the process ends.
func (b *browser) run(exited <-chan string) {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		for {
			message, err := b.transport.Receive()
			if err != nil {
				return
			}
			b.fromBrowser(message)
		}
	}()
	go func() {
		reason := "its connection closed"
		select {
		case reason = <-exited:
		case <-closed:
			if exited != nil {
				select {
				case reason = <-exited:
				case <-time.After(statusWait):
				}
			}
		}
		_ = b.transport.Close()
		b.finish(reason)
	}()
}

// finish tells the sessions, and removes every process and file of the browser.
func (b *browser) finish(reason string) {
	b.mu.Lock()
	b.closing, b.over = true, true
	sessions, leases := b.sessions(), b.Leases
	b.Leases = nil
	if b.own != nil {
		reason = cmp.Or(b.own.ending, reason)
	}
	b.mu.Unlock()
	if b.Mode == ops.Managed {
		ctx, cancel := context.WithTimeout(context.Background(), quitLimit)
		_ = b.Process.Kill(ctx)
		cancel()
	}
	b.reason = reason
	if said := launch.LastWords(b.dir); said != "" {
		b.reason += ": " + said
	}
	b.saving.Lock()
	if b.temporary() {
		launch.Tidy(b.ProfileDir)
		_ = os.RemoveAll(b.ProfileDir)
	}
	_ = os.RemoveAll(b.dir)
	b.saving.Unlock()
	b.relay.forget(b, sessions, reason)
	b.mu.Lock()
	for _, l := range leases {
		b.endLease(l, cdp.BrowserGone(reason))
	}
	b.mu.Unlock()
	close(b.ended)
}

// close ends a managed browser, or lets go of a connected one, and waits for that.
func (b *browser) close() {
	b.mu.Lock()
	b.closing = true
	b.mu.Unlock()
	<-b.ready
	ctx, cancel := context.WithTimeout(context.Background(), quitLimit)
	defer cancel()
	switch {
	case b.startErr != nil:
	case b.own != nil:
		b.takeLeave(ctx)
	case b.Mode != ops.Managed:
		_ = b.transport.Close()
	case b.temporary():
		_ = b.Process.Kill(ctx)
	default:
		// A profile's cookies and storage reach the disk only in an orderly exit.
		b.quit(ctx)
		_ = b.Process.Kill(context.Background())
	}
	<-b.ended
}

func (b *browser) quit(ctx context.Context) {
	_ = b.call(ctx, cdp.With(protobrowser.Close, proto.Empty{}), nil)
	select {
	case <-b.ended:
	case <-ctx.Done():
	}
}
