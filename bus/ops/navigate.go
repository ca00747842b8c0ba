package ops

// The operations that change the page.
var (
	Open = declare[OpenIn, ActionOut](Spec{
		Name: "open", Scope: StartsSession, Group: Navigate,
		Summary: "Open a URL and print the first look at it",
		Details: "Starts the kernel, a session and a browser as needed. A URL without a scheme gets https, or http on\n" +
			"loopback; a path to a file opens that file. The browser options count only for a new session.",
		Examples: []string{"localhost:3000/signup", "https://example.com --headless", "./report.html"},
	})
	Goto = declare[GotoIn, ActionOut](Spec{
		Name: "goto", Group: Navigate,
		Summary:  "Like open, but in an existing session, and waits for the load event",
		Examples: []string{"--url https://example.com --wait-until networkidle"},
	})
	Back    = declare[Tab, ActionOut](Spec{Name: "back", Group: Navigate, Summary: "Go back and print the first look", Examples: []string{""}})
	Forward = declare[Tab, ActionOut](Spec{Name: "forward", Group: Navigate, Summary: "Go forward and print the first look", Examples: []string{""}})
	Reload  = declare[Tab, ActionOut](Spec{Name: "reload", Group: Navigate, Summary: "Reload and print the first look", Examples: []string{""}})
	Wait    = declare[WaitIn, ActionOut](Spec{
		Name: "wait", Group: Navigate,
		Summary:  "Wait for text, a URL, an element or a load state, and print what changed",
		Details:  "With several conditions, all must hold. With none, it waits for the load event.",
		Examples: []string{`--text "Order placed"`, "--gone Loading", `--url "*/checkout*"`, "--ref r7 --state hidden", "--until networkidle"},
	})
)

// The load states, in the order in which a page reaches them.
const (
	DOMContentLoaded = "domcontentloaded"
	Load             = "load"
	NetworkIdle      = "networkidle"
)

// Tab picks the tab that an operation works on.
type Tab struct {
	TargetID string `json:"targetId,omitempty" help:"the tab, by id or name; the current one by default"`
}

// TabID returns the chosen tab, or nothing for the current one.
func (t Tab) TabID() string { return t.TargetID }

// OpenIn is the input of Open.
type OpenIn struct {
	URL       string `json:"url" arg:"1" is:"required" help:"the address"`
	WaitUntil string `json:"waitUntil,omitempty" enum:"domcontentloaded,load,networkidle" help:"fail unless the page reaches this state"`
	BrowserChoice
	ChallengeChoice
	Tab
}

// GotoIn is the input of Goto.
type GotoIn struct {
	URL       string `json:"url" arg:"1" is:"required" help:"the address"`
	WaitUntil string `json:"waitUntil,omitempty" enum:"domcontentloaded,load,networkidle" default:"load" help:"the state to wait for"`
	ChallengeChoice
	Tab
}

// WaitIn is the input of Wait.
type WaitIn struct {
	Text  string `json:"text,omitempty" arg:"1" is:"filled" help:"until this text is visible"`
	Gone  string `json:"gone,omitempty" is:"filled" help:"until this text is no longer visible"`
	URL   string `json:"url,omitempty" is:"filled" help:"until the URL matches; * stands for anything"`
	Ref   string `json:"ref,omitempty" is:"filled" help:"until this element is in --state"`
	State string `json:"state,omitempty" enum:"attached,visible,hidden,enabled" default:"attached" help:"the state of --ref"`
	Until string `json:"until,omitempty" enum:"domcontentloaded,load,networkidle" help:"until the page reaches this state"`
	ChallengeChoice
	Tab
}
