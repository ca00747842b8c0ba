package ops

import (
	"fmt"
	"time"
)

// CDPProfile runs a browser with a debugging port, for `connect --profile` and for other tools.
var CDPProfile = declare[CDPProfileIn, CDPProfileOut](Spec{
	Name: "cdp-profile", Service: RelayService, Scope: Stateless, Group: Sessions, Acts: true, Privileged: true, Timeout: time.Minute,
	Summary:  "Start, check or stop a browser with a named profile and a loopback debugging port",
	Details:  "Any program on this machine can drive a browser through its debugging port. `launch --profile` opens none.",
	Examples: []string{"start --profile work", "status --profile work", "stop --profile work"},
})

// CDPProfileIn is the input of CDPProfile.
type CDPProfileIn struct {
	Action     string   `json:"action" arg:"1" is:"required" enum:"start,status,stop" help:"what to do"`
	Profile    string   `json:"profile" arg:"2" is:"required" help:"the profile's name"`
	CDPPort    int      `json:"cdpPort,omitempty" flag:"port" min:"1" max:"65535" help:"the debugging port; a free one by default"`
	StartURL   string   `json:"startUrl,omitempty" help:"the first page"`
	Headless   bool     `json:"headless,omitempty" help:"show no window"`
	ChromePath string   `json:"chromePath,omitempty" is:"path,privileged" help:"the browser's program"`
	Flags      []string `json:"flags,omitempty" flag:"flag" is:"privileged" help:"a further Chrome flag; may be repeated"`
}

// CDPProfileOut is the output of CDPProfile.
type CDPProfileOut struct {
	Profile  ProfileState `json:"profile"`
	PID      int          `json:"pid,omitempty"`
	Port     int          `json:"port,omitempty"`
	Warnings []string     `json:"warnings"`
}

// ProfileState describes a named profile.
type ProfileState struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Running bool   `json:"running"`
}

// Text implements Texter.
func (o CDPProfileOut) Text() string {
	state := fmt.Sprintf("profile %s is not running", o.Profile.Name)
	if o.Profile.Running {
		state = fmt.Sprintf("profile %s runs as process %d on 127.0.0.1:%d", o.Profile.Name, o.PID, o.Port)
	}
	return joinLines(state, noteLines(o.Warnings))
}
