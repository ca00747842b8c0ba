package relay

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/chromedp/cdproto/target"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
	"github.com/tabrail/tabrail/services/internal/choice"
	"github.com/tabrail/tabrail/services/relay/internal/transport"
)

const portLimit = 10 * time.Second

func portURL(port int) string { return fmt.Sprintf("http://127.0.0.1:%d", port) }

// connect opens a connection of its own to a browser that runs with a debugging port.
func (r *relay) connect(ctx context.Context, endpoint ops.Endpoint) (*browser, error) {
	config, err := configs.Load(r.home)
	if err != nil {
		return nil, err
	}
	if endpoint.Profile != "" {
		_, port := r.withPort(endpoint.Profile)
		if port == 0 {
			return nil, fault.New(fault.ConnectFailed, "profile %s is not running with a debugging port", endpoint.Profile).
				Hint("run `tabrail cdp-profile start --profile %s`", endpoint.Profile)
		}
		endpoint.URL = portURL(port)
	}
	socket, url, err := transport.Dial(ctx, endpoint.URL, config.Security.AllowNonLocalCDP)
	if err != nil {
		return nil, err
	}
	id := newID()
	b := r.newBrowser(filepath.Join(r.browsersDir(), id), record{Version: recordVersion, ID: id, Mode: ops.CDPConnect, Endpoint: url, Profile: endpoint.Profile})
	b.transport = socket
	if err := os.Mkdir(b.dir, 0o700); err != nil {
		_ = socket.Close()
		return nil, err
	}
	r.mu.Lock()
	r.browsers = append(r.browsers, b)
	r.mu.Unlock()
	b.run(nil)
	b.started(nil)
	return b, nil
}

// withPort returns the browser that cdp-profile started for a profile, and its port.
func (r *relay) withPort(profile string) (*browser, int) {
	for _, b := range r.all() {
		b.mu.Lock()
		port := b.Port
		b.mu.Unlock()
		if port != 0 && b.Profile == profile {
			return b, port
		}
	}
	return nil, 0
}

func (r *relay) cdpProfile(ctx context.Context, in ops.CDPProfileIn) (out ops.CDPProfileOut, err error) {
	if in.Profile == "default" || in.Profile == "" {
		return out, ops.CDPProfile.Misuse("the default profile holds a headed session's logins, and gets no debugging port; name another")
	}
	out = ops.CDPProfileOut{Profile: ops.ProfileState{Name: in.Profile}, Warnings: []string{}}
	if out.Profile.Path, err = r.profileDir("", in.Profile, ""); err != nil {
		return out, err
	}
	b, port := r.withPort(in.Profile)
	switch {
	case in.Action == "stop" && b != nil:
		b.close()
		b = nil
	case in.Action == "start" && b != nil:
		out.Warnings = append(out.Warnings, "it was running already, so the options given were not used")
	case in.Action == "start":
		if b, port, err = r.startWithPort(ctx, in); err != nil {
			return out, err
		}
	}
	if b != nil {
		out.Profile.Path, out.Profile.Running, out.PID, out.Port = b.ProfileDir, true, b.describe().PID, port
	}
	return out, nil
}

func (r *relay) startWithPort(ctx context.Context, in ops.CDPProfileIn) (*browser, int, error) {
	config, err := configs.Load(r.home)
	if err != nil {
		return nil, 0, err
	}
	page := "about:blank"
	if in.StartURL != "" {
		if page, err = choice.URL(in.StartURL, bus.CallerOf(ctx).Dir); err != nil {
			return nil, 0, err
		}
	}
	// Chrome would take a busy port for no error, and the browser that holds it would answer instead.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(in.CDPPort)))
	if err != nil {
		return nil, 0, fault.New(fault.LaunchFailed, "port %d cannot be used: %v", in.CDPPort, err).Hint("leave out --cdp-port to get a free one")
	}
	address, _ := listener.Addr().(*net.TCPAddr)
	_ = listener.Close()
	spec := choice.Browser(config, bus.CallerOf(ctx).Env, ops.BrowserChoice{
		Headless: in.Headless, Profile: in.Profile, ChromePath: in.ChromePath,
		Flags: append(in.Flags, fmt.Sprintf("--remote-debugging-port=%d", address.Port)),
	})
	b, err := r.managed(ctx, spec, true)
	if err != nil {
		return nil, 0, err
	}
	if err = b.call(ctx, cdp.With(target.CreateTarget, target.CreateTargetParams{URL: page}), nil); err == nil {
		err = awaitPort(ctx, address.Port)
	}
	if err != nil {
		b.close()
		return nil, 0, err
	}
	b.mu.Lock()
	b.Port = address.Port
	b.mu.Unlock()
	b.save()
	return b, address.Port, nil
}

func awaitPort(ctx context.Context, port int) error {
	ctx, cancel := context.WithTimeout(ctx, portLimit)
	defer cancel()
	for {
		socket, _, err := transport.Dial(ctx, portURL(port), false)
		if err == nil {
			return socket.Close()
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(20 * time.Millisecond):
		}
	}
}
