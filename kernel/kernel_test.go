package kernel

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/configs"
)

func openSite(t *testing.T) *site {
	at := &site{home: configs.HomeAt(t.TempDir())}
	if err := errors.Join(privateDir(at.home.Run()), at.openBus("test", configs.Workers{}, nil)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(at.broker.close)
	go at.broker.bridge(at.broker.listener)
	return at
}

func join(t *testing.T, at *site, credential bus.Credential, options ...nats.Option) (*bus.Conn, error) {
	conn, err := bus.Connect(credential, append(options, bus.OverSocket(at.home.Socket()))...)
	if err == nil {
		t.Cleanup(conn.Close)
	}
	return conn, err
}

func TestCredentials(t *testing.T) {
	at := openSite(t)
	client, toy := bus.CredentialFor(at.auth.secret, bus.ClientUser), at.auth.issue(configs.Manifest{Name: "toy"}, "toy's own")
	ended := at.auth.issue(configs.Manifest{Name: "toy"}, "an ended process's")
	at.auth.revoke(ended)
	for credential, admitted := range map[bus.Credential]bool{
		client: true, toy.Credential: true, ended.Credential: false, {}: false, {User: "toy"}: false, {User: bus.ClientUser}: false,
		{User: bus.ClientUser, Password: toy.Password}: false, {User: "kernel", Password: client.Password}: false,
		bus.CredentialFor([]byte("another home's"), bus.ClientUser): false,
	} {
		if _, err := join(t, at, credential); (err == nil) != admitted {
			t.Errorf("%v: %v", credential, err)
		}
	}
	if info, err := os.Stat(at.home.Secret()); err != nil || info.Mode().Perm()&0o077 != 0 || at.broker.server.Addr() != nil {
		t.Errorf("others can read the secret, or a port is open: %v", err)
	}
}

func TestAServiceHasOnlyItsManifestsSubjects(t *testing.T) {
	at := openSite(t)
	toy := at.auth.issue(configs.Manifest{Name: "toy", Uses: []string{"snapshot"}, Publish: []string{"news.toy"}, Subscribe: []string{"news.*"}}, "password")
	try := func(what string, subjects map[string]bool, use func(*nats.Conn, string)) {
		for subject, allowed := range subjects {
			conn, err := join(t, at, toy.Credential, nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
			if err != nil {
				t.Fatal(err)
			}
			use(conn.NATS, subject)
			if err := conn.NATS.Flush(); err != nil || errors.Is(conn.NATS.LastError(), nats.ErrPermissionViolation) == allowed {
				t.Errorf("%s %s: %v, %v", what, subject, err, conn.NATS.LastError())
			}
		}
	}
	try("publish", map[string]bool{
		"news.toy": true, "session.any.snapshot": true, "op.session.locate": true, "op.kernel.wake": true,
		"session.any.eval": false, "cdp.any": false, "op.kernel.shutdown": false, "op.session.deposit": false,
		"order.session.0": false, "gone.relay": false, "$KV.sessions.any": false,
	}, func(conn *nats.Conn, subject string) { _ = conn.Publish(subject, nil) })
	try("subscribe", map[string]bool{
		"news.other": true, "op.toy.any": true, "_INBOX.toy.any": true,
		">": false, "_INBOX.>": false, "_INBOX.client.>": false, "session.>": false, "op.relay.lease": false,
	}, func(conn *nats.Conn, subject string) { _, _ = conn.SubscribeSync(subject) })
}

func TestBackOffDoublesUpToItsCeiling(t *testing.T) {
	for crashes, want := range map[int]time.Duration{
		1: 0, 3: 0, 4: 100 * time.Millisecond, 5: 200 * time.Millisecond, 12: 25600 * time.Millisecond, 13: 30 * time.Second, 100_000: 30 * time.Second,
	} {
		if got := pauseAfter(crashes); got != want {
			t.Errorf("after %d crashes: %v, want %v", crashes, got, want)
		}
	}
}
