package session

import (
	"cmp"
	"context"
	"net"
	"os"
	"slices"
	"strconv"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
	"github.com/tabrail/tabrail/services/internal/choice"
	"github.com/tabrail/tabrail/services/session/internal/tab"
)

func (s *session) downloadFolders(ctx context.Context, arrivals string) tab.Folders {
	return tab.Folders{Arrivals: arrivals, Kept: bus.CallerOf(ctx).Artifacts("downloads"), Remote: s.host.OnWorker()}
}

// wish is the browser that a caller would like, should the session be new.
type wish struct {
	managed  ops.BrowserChoice
	connect  *ops.Endpoint
	own      ops.PickBrowserIn
	readOnly bool
	// bare sessions get no blank tab.
	bare bool
}

// ensure returns the session with a current tab. It starts the session if there is none, and a browser if its own has ended.
func (s *session) ensure(ctx context.Context, wanted wish) (b *browsing, started bool, notes []string, err error) {
	release, err := s.takeTurn(ctx)
	if err != nil {
		return nil, false, nil, err
	}
	defer release()
	b, err = s.rejoin(ctx)
	saved, _ := s.state()
	switch {
	case fault.Is(err, fault.BrowserGone, fault.SessionExpired, fault.Stopped):
		notes = []string{fault.From(err).Cause + "; this is a new one"}
		fallthrough
	case fault.Is(err, fault.InvalidSession):
		started = true
		b, err = s.start(ctx, wanted, saved)
		if greeting := s.greeting.Swap(nil); greeting != nil {
			notes = append(notes, *greeting)
		}
	case err == nil:
		if wanted.own.Device != "" { // it may be a name
			wanted.own.Device, err = bus.Call(ctx, s.host.Conn, ops.PickBrowser, wanted.own)
		}
		err = cmp.Or(err, wanted.conflict(s.name, saved))
	}
	if err != nil {
		return nil, false, nil, err
	}
	if len(b.tabs.All()) == 0 && !wanted.bare {
		var t *tab.Tab
		if t, err = b.newTab(ctx, nil); err == nil {
			b.tabs.Use(t, "")
		}
	}
	return b, started, notes, err
}

// conflict refuses to pass an existing session off as the one that was asked for.
func (w wish) conflict(name string, saved *record) error {
	given, has := w.managed, saved.Launch
	var differs bool
	switch {
	case w.readOnly && !saved.ReadOnly:
		differs = true
	case w.own.Required:
		differs = saved.Device == "" || w.own.Device != "" && w.own.Device != saved.Device
	case w.connect != nil:
		differs = saved.Connect == nil || *saved.Connect != *w.connect
	case has == nil:
		differs = given.Headless || given.Profile != "" || given.ChromePath != "" || len(given.Flags) > 0 ||
			given.NoExtension && saved.Device != ""
	default:
		temporary := given.PersistProfile != nil && !*given.PersistProfile
		differs = given.Headless && !has.Headless || given.ChromePath != "" && given.ChromePath != has.Program ||
			temporary && has.Profile != "" || !temporary && given.Profile != "" && given.Profile != has.Profile ||
			slices.ContainsFunc(given.Flags, func(flag string) bool { return !slices.Contains(has.Flags, flag) })
	}
	if !differs {
		return nil
	}
	return fault.New(fault.UnsupportedMode, "session %s already runs with another browser or other options", name).
		Hint("name a new session with --session, or end this one with `tabrail disconnect`")
}

// start needs the turn. A session whose browser has ended keeps its kind of browser and its count of refs.
func (s *session) start(ctx context.Context, wanted wish, ended *record) (*browsing, error) {
	config, err := configs.Load(s.host.Home)
	if err != nil {
		return nil, err
	}
	if s.host.OnWorker() { // the caller's browser and display are on another host
		caller := bus.CallerOf(ctx)
		caller.Env = map[string]string{"TABRAIL_HEADLESS": "1", "PATH": os.Getenv("PATH"), "CHROME_PATH": os.Getenv("CHROME_PATH")}
		ctx = bus.WithCaller(ctx, caller)
	}
	fresh := newRecord(config)
	if ended != nil {
		fresh.RefCeiling, fresh.Layout.Opened, fresh.ChallengeMode = ended.RefCeiling, ended.Layout.Opened, ended.ChallengeMode
	}
	if err := s.chooseBrowser(ctx, config, wanted, ended, fresh); err != nil {
		return nil, err
	}
	request := ops.LeaseIn{Launch: fresh.Launch, Connect: fresh.Connect, Device: fresh.Device, ReadOnly: fresh.ReadOnly, Setup: setup(fresh), MaxSessions: config.Sessions.Max}
	lease, err := bus.Call(ctx, s.host.Conn, ops.Lease, request)
	if err != nil {
		return nil, err
	}
	fresh.Downloads = s.downloadFolders(ctx, lease.Downloads)
	if err := s.store.put(ctx, s.name, *fresh); err != nil {
		_ = s.release(context.WithoutCancel(ctx), ops.ReleaseIn{})
		return nil, err
	}
	if ended == nil {
		s.refs.resume(0, fresh.RefCeiling)
	}
	s.reset(fresh)
	s.welcome(ctx, config, fresh)
	return s.rejoin(ctx)
}

// chooseBrowser fills in how a new session gets its browser.
func (s *session) chooseBrowser(ctx context.Context, config configs.Config, wanted wish, ended, fresh *record) (err error) {
	fresh.ReadOnly = wanted.readOnly || ended != nil && ended.ReadOnly
	if ended != nil && wanted.conflict(s.name, ended) == nil {
		if fresh.Mode, fresh.Launch, fresh.Connect = ended.Mode, ended.Launch, ended.Connect; ended.Device == "" {
			return nil
		}
		wanted.own = ops.PickBrowserIn{Device: ended.Device, Required: true, WaitMs: max(wanted.own.WaitMs, restartPatienceMs)}
	}
	switch fresh.Device, err = s.pickOwn(ctx, config, wanted); {
	case fault.Is(err, fault.NoExtension) && fresh.Mode == ops.Extension:
		return fault.From(err).Hint("session %s was in your own browser; start that again, or end the session with `tabrail disconnect`", s.name)
	case fresh.Device != "":
		fresh.Mode = ops.Extension
	case wanted.connect != nil:
		fresh.Mode, fresh.Connect = ops.CDPConnect, wanted.connect
	default:
		fresh.Mode, fresh.Launch = ops.Managed, new(choice.Browser(config, bus.CallerOf(ctx).Env, wanted.managed))
	}
	return err
}

func (s *session) launch(ctx context.Context, in ops.LaunchIn) (ops.SessionOut, error) {
	wanted := wish{managed: in.BrowserChoice, readOnly: in.ReadOnly, own: ops.PickBrowserIn{Device: in.Browser}}
	wanted.own.Required = in.ExtensionOnly || in.WaitForExtension || in.Browser != "" || in.GoogleAuthIntent == "user-owned"
	if in.WaitForExtension {
		wanted.own.WaitMs = in.WaitTimeoutMs
	}
	if wanted.own.Required && asksForManaged(in.BrowserChoice) {
		return ops.SessionOut{}, fault.New(fault.UnsupportedMode, "the flags ask both for your own browser and for a managed one").Hint("leave out one kind")
	}
	out, err := s.begin(ctx, wanted, in.StartURL, in.ExtensionLegacy)
	return out, cmp.Or(err, s.keepMode(ctx, in.ChallengeMode))
}

func (s *session) connect(ctx context.Context, in ops.ConnectIn) (ops.SessionOut, error) {
	endpoint := ops.Endpoint{URL: in.WSEndpoint, Profile: in.Profile}
	if in.WSEndpoint != "" && in.Profile != "" {
		return ops.SessionOut{}, ops.Connect.Misuse("give --ws-endpoint or --profile, not both")
	}
	if endpoint == (ops.Endpoint{}) {
		endpoint.URL = "http://" + net.JoinHostPort(in.Host, strconv.Itoa(in.CDPPort))
	}
	return s.begin(ctx, wish{connect: &endpoint}, in.StartURL, in.ExtensionLegacy)
}

func (s *session) begin(ctx context.Context, wanted wish, startURL string, withEndpoint bool) (out ops.SessionOut, err error) {
	if startURL != "" {
		if startURL, err = choice.URL(startURL, bus.CallerOf(ctx).Dir); err != nil {
			return out, err
		}
	}
	b, started, notes, err := s.ensure(ctx, wanted)
	if err != nil {
		return out, err
	}
	if !started {
		notes = append(notes, ops.WasRunning)
	}
	var look ops.ActionOut
	switch {
	case startURL == "":
	case wanted.connect != nil: // the tabs that were there are somebody's
		var opened ops.TabOut
		opened, err = newTarget(ctx, b, ops.TargetNewIn{URL: startURL})
		look = opened.ActionOut
	default:
		look, err = b.visit(ctx, "", startURL, "")
	}
	if err != nil {
		return out, fault.From(err).With(fault.Partial).Explain("the session is running")
	}
	if out, err = status(ctx, b, ops.None{}); look.Content != "" {
		out.Content = look.Content
	}
	out.Warnings = append(append(out.Warnings, notes...), look.Notes...)
	if withEndpoint && err == nil {
		var endpoint ops.CDPURLOut
		endpoint, err = bus.Call(ctx, s.host.Conn, ops.OpenEndpoint, ops.None{})
		out.WSEndpoint = endpoint.WSEndpoint
	}
	return out, err
}

func status(ctx context.Context, b *browsing, _ ops.None) (ops.SessionOut, error) {
	out := b.describe()
	if t, err := b.tabs.Find(""); err == nil {
		place := b.placeOf(ctx, t)
		out.ActiveTargetID, out.URL, out.Title, out.Content = t.ID, place.Address(), place.Title, place.Header()
		if obstacle := t.State().Obstacle(); obstacle != nil {
			out.Warnings = append(out.Warnings, obstacle.Error())
		}
	}
	return out, nil
}

func (b *browsing) describe() ops.SessionOut {
	return ops.SessionOut{SessionID: b.session.name, Mode: b.mode, Headless: b.headless, Profile: b.profile, ReadOnly: b.readOnly, Warnings: []string{}}
}

func (s *session) disconnect(ctx context.Context, in ops.DisconnectIn) (ops.Done, error) {
	release, err := s.takeTurn(ctx)
	if err != nil {
		return ops.Done{}, err
	}
	defer release()
	if _, err := s.load(ctx); err != nil {
		return ops.Done{}, err
	}
	if err := s.release(ctx, ops.ReleaseIn(in)); err != nil {
		return ops.Done{}, err
	}
	s.saving.Lock()
	defer s.saving.Unlock()
	s.reset(nil)
	return ops.Done{Message: "session " + s.name + " has ended"}, s.store.remove(ctx, s.name)
}

// release gives back the session's tabs, and the files that they may have been reading.
func (s *session) release(ctx context.Context, in ops.ReleaseIn) error {
	if _, err := bus.Call(ctx, s.host.Conn, ops.Release, in); err != nil {
		return err
	}
	return os.RemoveAll(s.uploadsDir())
}
