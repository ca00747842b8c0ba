package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/configs"
	"github.com/tabrail/tabrail/installers/chrome"
)

// finding is the result of one of the doctor's checks.
type finding struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

type checkup struct {
	Checks []finding `json:"checks"`
	// first is the first failure, which decides the exit status.
	first *fault.Error
}

func (c *checkup) add(name, detail string, err error) {
	if err != nil {
		detail = err.Error()
		c.first = cmp.Or(c.first, fault.From(err))
	}
	c.Checks = append(c.Checks, finding{Name: name, OK: err == nil, Detail: detail})
}

func (c *checkup) text() string {
	lines := make([]string, len(c.Checks))
	for i, check := range c.Checks {
		verdict := "ok  "
		if !check.OK {
			verdict = "FAIL"
		}
		lines[i] = fmt.Sprintf("%s %s: %s", verdict, check.Name, check.Detail)
	}
	return strings.Join(lines, "\n")
}

func (call *invocation) doctor() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Check the programs, the config, the browser, the agents, each service and the extension; never starts a kernel",
		Example: examples("doctor", ""),
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return call.run(ops.DefaultTimeout, func(ctx context.Context, home configs.Home) error {
				var c checkup
				c.installation(ctx, home)
				c.agents(home)
				c.login(ctx, home)
				c.runtime(ctx, home)
				if c.first != nil {
					return fault.New(c.first.Code, "a check failed").Explain(c.text())
				}
				return call.output.result(c.text(), c)
			})
		},
	}
}

// otherPrograms are those that built-in services run in, besides tabraild.
func otherPrograms() []string {
	manifests, _ := configs.BuiltInManifests() // they are part of this program
	programs := map[string]bool{}
	for _, manifest := range manifests {
		programs[manifest.Command[0]] = true
	}
	delete(programs, "tabraild")
	return slices.Sorted(maps.Keys(programs))
}

func (c *checkup) installation(ctx context.Context, home configs.Home) {
	daemon, err := client.Daemon()
	if c.add("tabraild", daemon, err); err == nil {
		for _, name := range otherPrograms() {
			path := filepath.Join(filepath.Dir(daemon), name+filepath.Ext(daemon))
			if _, err = os.Stat(path); err != nil {
				err = fault.New(fault.Unavailable, "%s is missing, so its services cannot start", path).Hint("install tabrail's programs with `go install ./cmd/...`")
			}
			c.add(name, path, err)
		}
	}
	config, err := configs.Load(home)
	c.add("config", home.ConfigFile(), err)
	browser, err := chrome.Find(chrome.Search{Program: cmp.Or(os.Getenv("CHROME_PATH"), config.ChromePath), Path: os.Getenv("PATH"), Home: home})
	if err == nil {
		browser, err = checkBrowser(ctx, browser)
	}
	c.add("browser", browser, err)
	plugins := configs.LoadPlugins(home)
	for _, name := range slices.Sorted(maps.Keys(plugins.Broken)) {
		c.add("plugin "+name, "", plugins.Broken[name])
	}
	if info, err := os.Stat(home.Store()); err == nil && info.IsDir() {
		c.add("disk", "writable", configs.CheckRoom(home.Store()))
	}
}

func (c *checkup) runtime(ctx context.Context, home configs.Home) {
	conn, err := client.Dial(home)
	var status daemonStatus
	if err == nil {
		defer conn.Close()
		status, err = statusOf(ctx, conn)
	}
	if err == nil && !status.FingerprintCurrent {
		err = fault.New(fault.OtherBuild, "it is from another build").Hint("run `tabrail serve --stop`")
	}
	c.add("kernel", fmt.Sprintf("process %d, log %s", status.PID, home.Log(ops.KernelService)), err)
	if err != nil {
		conn = nil
	}
	defer c.ownBrowser(ctx, home, conn)
	for _, service := range status.Services {
		detail := string(service.State)
		if service.Restarts > 0 {
			detail += fmt.Sprintf(", restarted %d times, last after: %s", service.Restarts, service.LastExit)
		}
		var err error
		if service.State == ops.BackingOff {
			err = fault.New(fault.Unavailable, "%s", detail).Hint("see `tabrail services logs %s`", service.Name)
		}
		c.add("service "+service.Label(), detail, err)
	}
	for _, worker := range status.Workers {
		c.add("worker "+worker.Name, worker.Address, nil)
	}
	if _, err := os.Lstat(home.DamagedStore()); err == nil {
		c.add("store", "", fault.New(fault.Storage, "a damaged store was moved to %s, and a new one is in use", home.DamagedStore()).Hint("remove the old one"))
	}
}
