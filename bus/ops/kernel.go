package ops

import "github.com/tabrail/tabrail/bus/proc"

// The built-in services that others call by name.
const (
	KernelService  = "kernel"
	RelayService   = "relay"
	SessionService = "session"
)

// The kernel's operations.
var (
	// Wake makes sure that a service runs. It fails while the service keeps crashing.
	Wake = Define[WakeIn, None](Spec{Name: "wake", Service: KernelService, Scope: Stateless})
	// KernelStatus lists the services.
	KernelStatus = Define[None, KernelState](Spec{Name: "status", Service: KernelService, Scope: Stateless})
	// Shutdown stops every service and then the kernel. It answers before the kernel has ended.
	Shutdown = Define[ShutdownIn, ShutdownOut](Spec{Name: "shutdown", Service: KernelService, Scope: Stateless})
)

// WakeIn names a service.
type WakeIn struct {
	Service string `json:"service" is:"required"`
}

// ShutdownIn is the input of Shutdown.
type ShutdownIn struct {
	// IfIdle refuses while a service holds live state.
	IfIdle bool `json:"ifIdle,omitempty"`
}

// ShutdownOut names the process to wait for.
type ShutdownOut struct {
	Stopping bool    `json:"stopping"`
	Kernel   proc.ID `json:"kernel"`
}

// KernelState is the output of KernelStatus.
type KernelState struct {
	PID         int            `json:"pid"`
	Fingerprint string         `json:"fingerprint"`
	Services    []ServiceState `json:"services"`
}

// Phase is where a service is in its life.
type Phase string

// The phases.
const (
	Idle       Phase = "idle"
	Running    Phase = "running"
	BackingOff Phase = "backoff"
)

// ServiceState describes one supervised process.
type ServiceState struct {
	Name     string `json:"name"`
	PID      int    `json:"pid"`
	State    Phase  `json:"state"`
	Restarts int    `json:"restarts"`
	// LastExit says how the last crash ended, with the end of its output.
	LastExit string `json:"lastExit,omitempty"`
}
