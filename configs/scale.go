package configs

import (
	"fmt"
	"net"
	"strconv"
)

// MaxReplicas is the most processes that one service can have on one host.
const MaxReplicas = 32

// Sessions bounds the sessions of one host.
type Sessions struct {
	Max int `json:"max" min:"1" max:"10000"`
	// IdleSeconds ends a temporary headless session that has had no command for this long. 0 is never.
	IdleSeconds int `json:"idleSeconds" min:"0" max:"31536000"`
}

// Workers lets other hosts join the kernel.
type Workers struct {
	// Listen is the host and port for them. Without it the kernel opens no port.
	Listen string `json:"listen"`
	// Only sends every temporary headless session to a worker.
	Only bool `json:"only"`
}

// Parallelism governs how many of a session's tabs are worked on at once. The keys are OpenDevBrowser's.
type Parallelism struct {
	Floor                 int `json:"floor" min:"1" max:"32"`
	BackpressureTimeoutMs int `json:"backpressureTimeoutMs" min:"100" max:"120000"`
	ModeCaps              struct {
		ManagedHeaded      int `json:"managedHeaded" min:"1" max:"64"`
		ManagedHeadless    int `json:"managedHeadless" min:"1" max:"64"`
		CDPConnectHeaded   int `json:"cdpConnectHeaded" min:"1" max:"64"`
		CDPConnectHeadless int `json:"cdpConnectHeadless" min:"1" max:"64"`
		ExtensionOps       int `json:"extensionOpsHeaded" min:"1" max:"64"`
		ExtensionLegacy    int `json:"extensionLegacyCdpHeaded" min:"1" max:"64"`
	} `json:"modeCaps"`

	SampleIntervalMs       int `json:"sampleIntervalMs" min:"250" max:"60000"`
	RecoveryStableWindows  int `json:"recoveryStableWindows" min:"1" max:"20"`
	HostFreeMemMediumPct   int `json:"hostFreeMemMediumPct" min:"1" max:"99"`
	HostFreeMemHighPct     int `json:"hostFreeMemHighPct" min:"1" max:"99"`
	HostFreeMemCriticalPct int `json:"hostFreeMemCriticalPct" min:"1" max:"99"`
	RSSBudgetMb            int `json:"rssBudgetMb" min:"64" max:"65536"`
	RSSSoftPct             int `json:"rssSoftPct" min:"1" max:"99"`
	RSSHighPct             int `json:"rssHighPct" min:"1" max:"99"`
	RSSCriticalPct         int `json:"rssCriticalPct" min:"1" max:"99"`
	// These two have no effect: a lower cap would only make an old queue older.
	QueueAgeHighMs     int `json:"queueAgeHighMs" min:"100" max:"120000"`
	QueueAgeCriticalMs int `json:"queueAgeCriticalMs" min:"100" max:"120000"`
}

func defaultParallelism() Parallelism {
	p := Parallelism{
		Floor: 1, BackpressureTimeoutMs: 5000, SampleIntervalMs: 2000, RecoveryStableWindows: 3,
		HostFreeMemMediumPct: 25, HostFreeMemHighPct: 18, HostFreeMemCriticalPct: 10,
		RSSBudgetMb: 2048, RSSSoftPct: 65, RSSHighPct: 75, RSSCriticalPct: 85,
	}
	p.ModeCaps.ManagedHeaded, p.ModeCaps.ManagedHeadless, p.ModeCaps.CDPConnectHeaded = 6, 8, 6
	return p
}

// Address splits Listen.
func (w Workers) Address() (host string, port int, err error) {
	host, digits, err := net.SplitHostPort(w.Listen)
	if err == nil {
		port, err = strconv.Atoi(digits)
	}
	if err != nil || host == "" || port < 1 || port > 65535 {
		return "", 0, fmt.Errorf("workers.listen is %q, and must be a host and a port, such as 10.0.0.5:7422", w.Listen)
	}
	return host, port, nil
}

func (c Config) checkScale() (err error) {
	for service, count := range c.Replicas {
		if count < 1 || count > MaxReplicas {
			return fmt.Errorf("replicas.%s is %d, and must be between 1 and %d", service, count, MaxReplicas)
		}
	}
	if c.Workers != (Workers{}) {
		_, _, err = c.Workers.Address()
	}
	return err
}
