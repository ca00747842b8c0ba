package ops

import "strings"

// GatewayService serves the catalog over HTTP.
const GatewayService = "gateway"

// CanvasPeerSubject is answered while a client is connected to a gateway's /canvas.
const CanvasPeerSubject = "peer.canvas"

// The gateway's operations. They are not in the catalog, so no agent and no script can open a port or widen its limits.
var (
	// OpenGate opens a port for the caller, or gives one that is open the caller's token, project and limits.
	OpenGate = Define[GateIn, Gates](Spec{Name: "open-gate", Service: GatewayService, Scope: Stateless})
	// CloseGate closes one port, or all of them for port 0.
	CloseGate = Define[CloseGateIn, Gates](Spec{Name: "close-gate", Service: GatewayService, Scope: Stateless})
	// ListGates describes the open ports.
	ListGates = Define[None, Gates](Spec{Name: "list-gates", Service: GatewayService, Scope: Stateless})
)

// GateIn is the input of OpenGate.
type GateIn struct {
	Port int `json:"port" min:"0" max:"65535"`
	// Usual takes a free port if that one is taken, and is the same gate each time.
	Usual bool `json:"usual,omitempty"`
	// IfClosed leaves a port that is open as it is.
	IfClosed bool `json:"ifClosed,omitempty"`
	// Holder names a process that closes the port when it ends, and so cannot have one that is open already.
	Holder      string `json:"holder,omitempty"`
	Token       string `json:"token" is:"required,filled"`
	TokenSource string `json:"tokenSource"`
}

// CloseGateIn is the input of CloseGate.
type CloseGateIn struct {
	Port int `json:"port,omitempty"`
	// Holder spares a port that someone else has opened again.
	Holder string `json:"holder,omitempty"`
}

// Gate describes an open port.
type Gate struct {
	URL         string   `json:"url"`
	Port        int      `json:"port"`
	TokenSource string   `json:"tokenSource"`
	Session     string   `json:"session"`
	Project     string   `json:"project"`
	Allow       []string `json:"allow,omitempty"`
}

// Gates are the ports that an operation is about.
type Gates struct {
	Gates []Gate `json:"gates"`
}

// Text implements Texter.
func (g Gate) Text() string {
	text := "the gateway serves " + g.URL + " for " + g.Project + "; the bearer token is in " + g.TokenSource
	if len(g.Allow) > 0 {
		text += "; it allows " + strings.Join(g.Allow, ", ")
	}
	return text
}
