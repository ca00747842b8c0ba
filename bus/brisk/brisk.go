// Package brisk reads and writes local sockets and pipes without waking the Go runtime's monitor thread.
//
// An ordinary system call wakes that thread, which then polls every 20 µs until the process is idle again.
// In a process that only passes a message on, that is a quarter of the work.
package brisk

import (
	"io"
	"net"
	"os"
)

type conn struct {
	net.Conn
	quick io.ReadWriter
}

func (c conn) Read(buffer []byte) (int, error) { return c.quick.Read(buffer) }
func (c conn) Write(data []byte) (int, error)  { return c.quick.Write(data) }

// Conn returns a connection that behaves as the given one does.
func Conn(plain net.Conn) net.Conn { return conn{plain, quicken(plain)} }

// File returns a pipe that behaves as the given one does.
func File(plain *os.File) io.ReadWriteCloser {
	return struct {
		io.ReadWriter
		io.Closer
	}{quicken(plain), plain}
}
