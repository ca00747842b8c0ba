package brisk

import (
	"io"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The monitor is also what interrupts a goroutine that computes for long. It sleeps only until the next timer,
// so the one that ends a spell bounds how long it is away.
const spell = 25 * time.Millisecond

var inSpell atomic.Bool

func quicken(plain io.ReadWriter) io.ReadWriter {
	holder, ok := plain.(syscall.Conn)
	if !ok {
		return plain
	}
	raw, err := holder.SyscallConn()
	if err != nil {
		return plain
	}
	flags := 0
	if raw.Control(func(fd uintptr) { flags, err = unix.FcntlInt(fd, unix.F_GETFL, 0) }) != nil || err != nil || flags&unix.O_NONBLOCK == 0 {
		return plain // a call that waits must hand its thread over
	}
	return descriptor{plain, raw}
}

type descriptor struct {
	plain io.ReadWriter
	raw   syscall.RawConn
}

// Read leaves the end of the stream and every error to the plain call, which meets them again and words them.
func (d descriptor) Read(buffer []byte) (count int, _ error) {
	_ = d.raw.Read(func(fd uintptr) (done bool) {
		var failure syscall.Errno
		count, failure = transfer(unix.SYS_READ, fd, buffer)
		return failure != unix.EAGAIN
	})
	if count > 0 {
		return count, nil
	}
	return d.plain.Read(buffer)
}

// Write leaves what does not fit at once to the plain call.
func (d descriptor) Write(data []byte) (count int, _ error) {
	_ = d.raw.Write(func(fd uintptr) (done bool) {
		count, _ = transfer(unix.SYS_WRITE, fd, data)
		return true
	})
	if count == len(data) {
		return count, nil
	}
	rest, err := d.plain.Write(data[count:])
	return count + rest, err
}

//nolint:gosec // the system call takes the address of the data
func transfer(call, fd uintptr, data []byte) (int, syscall.Errno) {
	var count uintptr
	var failure syscall.Errno
	if inSpell.Swap(true) {
		count, _, failure = unix.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
	} else {
		time.AfterFunc(spell, func() { inSpell.Store(false) })
		count, _, failure = unix.Syscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
	}
	if failure != 0 {
		return 0, failure
	}
	return int(count), 0
}
