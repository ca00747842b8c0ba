// Package launch starts a managed browser on a debugging pipe, and ends it.
package launch

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tabrail/tabrail/bus/proc"
	"github.com/tabrail/tabrail/services/relay/internal/transport"
)

// Options describe one run of a browser.
type Options struct {
	Program  string
	Headless bool
	// Profile is the user data folder. A temporary one may be thrown away.
	Profile   string
	Temporary bool
	Flags     []string
	// Env overrides this process's environment.
	Env map[string]string
	// Dir is an existing folder for the pipe and the browser's output.
	Dir string
}

// Process is a started browser.
type Process struct {
	ID        proc.ID
	Transport transport.Transport
	// Exited says how it ended.
	Exited <-chan string
}

// Start runs the browser. It is not ready until it has answered a command.
func Start(options Options) (*Process, error) {
	output, err := os.OpenFile(outputPath(options.Dir), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd := exec.CommandContext(context.Background(), options.Program, flags(options)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.Env = options.Dir, output, output, environment(options.Env)
	proc.Detach(cmd)
	pipe, browserEnds, err := connectPipe(cmd, options.Dir)
	if err != nil {
		return nil, err
	}
	err = cmd.Start()
	for _, end := range browserEnds {
		_ = end.Close()
	}
	if err != nil {
		return nil, errors.Join(err, pipe.Close())
	}
	id := proc.Identify(cmd.Process.Pid)
	exited := make(chan string, 1)
	go func() {
		_ = cmd.Wait()
		exited <- cmd.ProcessState.String()
	}()
	return &Process{ID: id, Transport: pipe, Exited: exited}, nil
}

func environment(overrides map[string]string) []string {
	// The display is the caller's, even if the caller has none.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "DISPLAY=") || strings.HasPrefix(entry, "WAYLAND_DISPLAY=")
	})
	for name, value := range overrides {
		env = append(env, name+"="+value)
	}
	return env
}

func outputPath(dir string) string { return filepath.Join(dir, "browser.log") }

// LastWords returns the end of what the browser printed.
func LastWords(dir string) string {
	const limit = 400
	output, _ := os.ReadFile(outputPath(dir))
	return strings.Join(strings.Fields(strings.ToValidUTF8(string(output[max(0, len(output)-limit):]), "")), " ")
}

// Tidy removes what a killed browser leaves outside its profile: the folder of its singleton socket.
func Tidy(profile string) {
	if socket, err := os.Readlink(filepath.Join(profile, "SingletonSocket")); err == nil {
		_ = os.Remove(socket)
		_ = os.Remove(filepath.Join(filepath.Dir(socket), "SingletonCookie"))
		_ = os.Remove(filepath.Dir(socket))
	}
}
