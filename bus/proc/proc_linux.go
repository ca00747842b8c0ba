package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Positions in /proc/PID/stat, counted from the field after the command's name.
const (
	statState   = 0
	statGroup   = 2
	statThreads = 17
	statStart   = 19
)

// stat returns nil for a process that has ended, reaped or not.
func stat(pid string) []string {
	raw, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return nil
	}
	fields := strings.Fields(string(raw[bytes.LastIndexByte(raw, ')')+1:]))
	// The main thread shows as a zombie while the others still hold the process's files and locks.
	if len(fields) <= statStart || fields[statState] == "Z" && fields[statThreads] == "1" {
		return nil
	}
	return fields
}

func startTime(pid int) (start int64, running bool) {
	fields := stat(strconv.Itoa(pid))
	if fields == nil {
		return 0, false
	}
	start, err := strconv.ParseInt(fields[statStart], 10, 64)
	return start, err == nil
}

func groupAlive(group int) bool {
	if syscall.Kill(-group, 0) != nil {
		return false
	}
	// Zombies answer the signal, and in a container nothing may ever reap them.
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if fields := stat(entry.Name()); fields != nil && fields[statGroup] == strconv.Itoa(group) {
			return true
		}
	}
	return false
}
