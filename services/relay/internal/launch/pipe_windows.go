package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/tabrail/tabrail/services/relay/internal/transport"
)

// connectPipe hands the browser two anonymous pipes. It quits when they close, so it ends with the relay.
func connectPipe(cmd *exec.Cmd, _ string) (transport.Transport, []*os.File, error) {
	browserReads, to, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	from, browserWrites, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, browserReads.Close(), to.Close())
	}
	// os.Pipe's handles are inheritable, and the child gets only those that are listed.
	cmd.SysProcAttr.AdditionalInheritedHandles = []syscall.Handle{syscall.Handle(browserReads.Fd()), syscall.Handle(browserWrites.Fd())}
	cmd.Args = append(cmd.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", browserReads.Fd(), browserWrites.Fd()))
	return transport.Pipe(to, from), []*os.File{browserReads, browserWrites}, nil
}

// Rejoin always fails: an anonymous pipe ends with the process that made it.
func Rejoin(string) (transport.Transport, error) {
	return nil, errors.New("its pipe closed when the relay ended")
}
