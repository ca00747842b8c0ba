package governor

import (
	"fmt"
	"os"
	"strings"

	"github.com/tabrail/tabrail/configs"
)

// Pressure is how short memory is.
type Pressure int

// The pressures.
const (
	Calm Pressure = iota
	Medium
	High
	Critical
)

// Memory is one measurement.
type Memory struct {
	// FreePct is the share of the host's memory that is available.
	FreePct int
	// ResidentMb is what this process holds.
	ResidentMb int
}

// Measure reads Linux's figures. Where there are none, memory is never short.
func Measure() Memory {
	memory := Memory{FreePct: 100, ResidentMb: kilobytes("/proc/self/status", "VmRSS:") >> 10}
	if total, free := kilobytes("/proc/meminfo", "MemTotal:"), kilobytes("/proc/meminfo", "MemAvailable:"); total > 0 && free > 0 {
		memory.FreePct = 100 * free / total
	}
	return memory
}

func kilobytes(path, key string) (value int) {
	content, _ := os.ReadFile(path)
	_, rest, _ := strings.Cut(string(content), key)
	_, _ = fmt.Sscan(rest, &value)
	return value
}

// Pressure rates the measurement by the worse of its two figures.
func (m Memory) Pressure(rules configs.Parallelism) Pressure {
	used := 100 * m.ResidentMb / rules.RSSBudgetMb
	switch {
	case m.FreePct <= rules.HostFreeMemCriticalPct || used >= rules.RSSCriticalPct:
		return Critical
	case m.FreePct <= rules.HostFreeMemHighPct || used >= rules.RSSHighPct:
		return High
	case m.FreePct <= rules.HostFreeMemMediumPct || used >= rules.RSSSoftPct:
		return Medium
	}
	return Calm
}
