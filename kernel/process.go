package kernel

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/proc"
	"github.com/tabrail/tabrail/bus/service"
	"github.com/tabrail/tabrail/configs"
)

const crashOutputLimit = 400

// launcher starts a service's process, or finds the one that an earlier kernel started.
type launcher struct {
	home       configs.Home
	program    string
	manifest   configs.Manifest
	credential bus.Credential
}

type process struct {
	id      proc.ID
	adopted bool
	// exited delivers nil after a clean exit.
	exited chan error
}

// processRecord lets the next kernel adopt a process.
type processRecord struct {
	Version int     `json:"version"`
	Process proc.ID `json:"process"`
}

func (l launcher) recordPath() string { return l.home.Run(l.manifest.Name + ".json") }

// adopt returns nil if no process of the service has outlived the last kernel.
func (l launcher) adopt() *process {
	var record processRecord
	if configs.ReadRecord(l.recordPath(), &record) != nil || !record.Process.Alive() {
		return nil
	}
	slog.Info("adopted", "service", l.manifest.Name, "pid", record.Process.PID)
	p := &process{id: record.Process, adopted: true, exited: make(chan error, 1)}
	go func() {
		_ = p.id.Wait(context.Background())
		p.exited <- errors.New("ended after a restart of the kernel")
	}()
	return p
}

// start reports a failure to start like any other exit.
func (l launcher) start() *process {
	p := &process{exited: make(chan error, 1)}
	// A file, since a pipe would break when the kernel ends.
	outputPath := l.home.Log(l.manifest.Name + ".stderr")
	output, err := os.OpenFile(outputPath, os.O_CREATE|os.O_WRONLY|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		p.exited <- err
		return p
	}
	defer output.Close()

	program := l.manifest.Command[0]
	if program == "tabraild" {
		program = l.program
	}
	cmd := exec.CommandContext(context.Background(), program, l.manifest.Command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = l.home.Run(), output, output
	cmd.Env = append(append(os.Environ(), l.home.Env()...),
		service.EnvSocket+"="+l.home.Socket(), service.EnvUser+"="+l.credential.User, service.EnvPassword+"="+l.credential.Password)
	proc.Detach(cmd)
	if err := cmd.Start(); err != nil {
		p.exited <- err
		return p
	}
	p.id = proc.Identify(cmd.Process.Pid)
	if err := configs.WriteRecord(l.recordPath(), processRecord{Version: 1, Process: p.id}); err != nil {
		slog.Warn("the service cannot be adopted after a restart", "service", l.manifest.Name, "error", err)
	}
	go func() {
		err := cmd.Wait()
		if said := firstWords(outputPath); err != nil && said != "" {
			err = fmt.Errorf("%w: %s", err, said)
		}
		p.exited <- err
	}()
	return p
}

// firstWords returns the start of a process's output, where a panic or a fatal error names its cause.
func firstWords(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, crashOutputLimit))
	return string(bytes.Join(bytes.Fields(head), []byte(" ")))
}
