//go:build unix

package launch

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/tabrail/tabrail/bus/brisk"
	"github.com/tabrail/tabrail/services/relay/internal/transport"
)

const (
	toBrowser   = "to-browser"
	fromBrowser = "from-browser"
)

// connectPipe gives the browser two FIFOs, opened for reading and writing. Holding both ends of each, it never
// sees its pipe close, so it outlives a crash of the relay with no debugging port.
func connectPipe(cmd *exec.Cmd, dir string) (transport.Transport, []*os.File, error) {
	var err error
	for _, name := range []string{toBrowser, fromBrowser} {
		var end *os.File
		if err = syscall.Mkfifo(filepath.Join(dir, name), 0o600); err == nil {
			end, err = openFIFO(filepath.Join(dir, name), syscall.O_RDWR, false)
		}
		if err != nil {
			break
		}
		cmd.ExtraFiles = append(cmd.ExtraFiles, end)
	}
	var pipe transport.Transport
	if err == nil {
		pipe, err = openPipe(dir)
	}
	if err != nil {
		for _, end := range cmd.ExtraFiles {
			_ = end.Close()
		}
	}
	return pipe, cmd.ExtraFiles, err
}

// Rejoin opens the pipe of a browser that an earlier relay started. The first message received may be torn.
func Rejoin(dir string) (transport.Transport, error) {
	pipe, err := openPipe(dir)
	if err != nil {
		return nil, err
	}
	// A lone NUL ends the message that the last relay may have been writing.
	if err := pipe.Send(nil); err != nil {
		return nil, errors.Join(err, pipe.Close())
	}
	return pipe, nil
}

func openPipe(dir string) (transport.Transport, error) {
	polled := runtime.GOOS == "linux" // kqueue misses the closing of a FIFO
	to, err := openFIFO(filepath.Join(dir, toBrowser), syscall.O_WRONLY, polled)
	if err != nil {
		return nil, err
	}
	from, err := openFIFO(filepath.Join(dir, fromBrowser), syscall.O_RDONLY, polled)
	if err != nil {
		return nil, errors.Join(err, to.Close())
	}
	return transport.Pipe(brisk.File(to), brisk.File(from)), nil
}

// openFIFO fails, rather than waits, if nobody holds the other end.
func openFIFO(path string, mode int, polled bool) (*os.File, error) {
	fd, err := syscall.Open(path, mode|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	if err := syscall.SetNonblock(fd, polled); err != nil {
		return nil, errors.Join(err, syscall.Close(fd))
	}
	return os.NewFile(uintptr(fd), path), nil
}
