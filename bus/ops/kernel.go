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
	// Restart replaces a service's processes, after reading its manifest again. It answers once the new ones are started.
	Restart = Define[RestartIn, KernelState](Spec{Name: "restart", Service: KernelService, Scope: Stateless})
	// ReopenStore gets JetStream working again after a failed write. It fails while the disk is full.
	ReopenStore = Define[None, None](Spec{Name: "reopen-store", Service: KernelService, Scope: Stateless})
	// Shutdown stops every service and then the kernel. It answers before the kernel has ended.
	Shutdown = Define[ShutdownIn, ShutdownOut](Spec{Name: "shutdown", Service: KernelService, Scope: Stateless})
)

// WakeIn names a service.
type WakeIn struct {
	Service string `json:"service" is:"required"`
}

// RestartIn is the input of Restart.
type RestartIn struct {
	Service string `json:"service" is:"required"`
	// Replicas changes the number of processes, unless it is 0.
	Replicas int `json:"replicas,omitempty" min:"1" max:"32"`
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
	// Workers are the hosts that have joined this kernel.
	Workers []Worker `json:"workers,omitempty"`
	// Problems are what the kernel had to set aside: a damaged store, a plugin that does not load.
	Problems []string `json:"problems,omitempty"`
}

// Worker is another host that runs sessions.
type Worker struct {
	Name    string `json:"name"`
	Address string `json:"address"`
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
	Name string `json:"name"`
	// Replica counts a service's processes from 0.
	Replica  int   `json:"replica"`
	Plugin   bool  `json:"plugin,omitempty"`
	PID      int   `json:"pid"`
	State    Phase `json:"state"`
	Restarts int   `json:"restarts"`
	// LastExit says how the last crash ended, with the end of its output.
	LastExit string `json:"lastExit,omitempty"`
}

// Label names the process, and its log files.
func (s ServiceState) Label() string { return InstanceName(s.Name, s.Replica) }
