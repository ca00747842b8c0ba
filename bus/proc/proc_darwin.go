package proc

import "golang.org/x/sys/unix"

const zombie = 5 // SZOMB in sys/proc.h

func startTime(pid int) (start int64, running bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || info.Proc.P_stat == zombie {
		return 0, false
	}
	return info.Proc.P_starttime.Nano(), true
}

func groupAlive(group int) bool {
	return unix.Kill(-group, 0) == nil
}
