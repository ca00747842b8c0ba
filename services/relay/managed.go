package relay

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	protobrowser "github.com/chromedp/cdproto/browser"
	proto "github.com/chromedp/cdproto/cdp"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/cdp"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/lazy"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/installers/chrome"
	"github.com/tabrail/tabrail/services/relay/internal/launch"
)

const launchLimit = 45 * time.Second

var profileName = lazy.Regexp(`^[\pL\pN][\pL\pN ._-]*$`)

func newID() string { return strings.ToLower(rand.Text()[:8]) }

// managed returns a started browser that fits the spec, launching one unless a running one does.
func (r *relay) managed(ctx context.Context, spec ops.LaunchSpec, withPort bool) (*browser, error) {
	for _, flag := range spec.Flags {
		if !strings.HasPrefix(flag, "-") {
			return nil, fault.New(fault.Usage, "%q is not a Chrome flag", flag).Hint("write it with its dashes, as in --flag=--lang=de")
		}
	}
	env := bus.CallerOf(ctx).Env
	program, err := chrome.Find(chrome.Search{Program: spec.Program, Path: env["PATH"], Home: r.home})
	if err != nil {
		return nil, err
	}
	wanted := record{Version: recordVersion, ID: newID(), Mode: ops.Managed, Headless: spec.Headless, Profile: spec.Profile}
	wanted.Key = fmt.Sprintf("%q %t %t %q", program, spec.Headless, withPort, spec.Flags)
	dir := filepath.Join(r.browsersDir(), wanted.ID)
	if wanted.ProfileDir, err = r.profileDir(program, spec.Profile, dir); err != nil {
		return nil, err
	}

	b, fresh := r.findOrAdd(r.newBrowser(dir, wanted))
	if fresh {
		// Other sessions may come to wait for it, so it does not end with this request.
		go b.launch(context.WithoutCancel(ctx), launch.Options{
			Program: program, Headless: spec.Headless, Profile: wanted.ProfileDir, Temporary: spec.Profile == "", Flags: spec.Flags, Env: env, Dir: dir,
		})
	}
	select {
	case <-b.ready:
	case <-ctx.Done():
		go b.closeIfUnused()
		return nil, fault.From(ctx.Err()).With(fault.NotDone)
	}
	if b.startErr == nil && b.Key != wanted.Key {
		return nil, fault.New(fault.ProfileInUse, "profile %s is open in a browser with other options", spec.Profile).
			Hint("`tabrail status` shows its sessions; end them with `tabrail disconnect`, or choose another --profile")
	}
	return b, b.startErr
}

// findOrAdd returns the running browser that has the wanted one's profile or can share its process.
func (r *relay) findOrAdd(wanted *browser) (b *browser, fresh bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := slices.IndexFunc(r.browsers, func(b *browser) bool {
		if wanted.Profile != "" {
			return b.Mode == ops.Managed && b.Profile == wanted.Profile
		}
		return wanted.shared() && b.shared() && b.Key == wanted.Key
	})
	if at >= 0 {
		return r.browsers[at], false
	}
	r.browsers = append(r.browsers, wanted)
	return wanted, true
}

func (r *relay) profileDir(program, name, runDir string) (string, error) {
	if name != "" && (len([]rune(name)) > 64 || !profileName().MatchString(name)) {
		return "", fault.New(fault.Usage, "%q is no profile name", name).Hint("use up to 64 letters, digits, spaces, dots, - and _")
	}
	named, temporary := filepath.Join(r.home.Profiles(), name), filepath.Join(runDir, "profile")
	// A snap cannot see hidden folders in the user's home, nor the real /tmp.
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(program, "/snap/") {
		common := filepath.Join(home, "snap", filepath.Base(program), "common", "tabrail")
		named, temporary = filepath.Join(common, "profiles", name), filepath.Join(common, filepath.Base(runDir))
	}
	if name == "" {
		return temporary, nil
	}
	return named, nil
}

func (b *browser) launch(ctx context.Context, options launch.Options) {
	ctx, cancel := context.WithTimeout(ctx, launchLimit)
	defer cancel()
	failed := func(why any) error {
		return fault.New(fault.LaunchFailed, "%s did not start: %v", options.Program, why).
			Hint("check that it runs by itself, that no other browser has its profile open, and that a headed one has a display")
	}
	var process *launch.Process
	err := errors.Join(os.MkdirAll(b.dir, 0o700), os.MkdirAll(options.Profile, 0o700))
	if err == nil {
		process, err = launch.Start(options)
	}
	if err != nil {
		b.finish(err.Error())
		b.started(failed(err))
		return
	}
	b.mu.Lock()
	b.Process, b.transport = process.ID, process.Transport
	b.mu.Unlock()
	b.save()
	b.run(process.Exited)
	if err := b.call(ctx, cdp.With(protobrowser.GetVersion, proto.Empty{}), nil); err != nil {
		_ = process.ID.Kill(context.WithoutCancel(ctx))
		<-b.ended
		b.started(failed(b.reason))
		return
	}
	slog.Info("launched", "browser", b.ID, "pid", process.ID.PID, "program", options.Program)
	b.started(nil)
}
