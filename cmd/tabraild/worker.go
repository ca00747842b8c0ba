package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tabrail/tabrail/configs"
	"github.com/tabrail/tabrail/kernel"
)

func parseJoin(args []string) (*kernel.Join, error) {
	hostname, _ := os.Hostname()
	hostname, _, _ = strings.Cut(strings.ToLower(hostname), ".")
	join, flags := &kernel.Join{}, pflag.NewFlagSet("tabraild worker", pflag.ExitOnError)
	flags.StringVar(&join.Hub, "join", "", "the host and port in the kernel's workers.listen")
	flags.StringVar(&join.Name, "name", hostname, "this worker's name, which no other may have")
	path := flags.String("credential", "", "a file with the output of 'tabraild credential' on the kernel's host")
	_ = flags.Parse(args) // it exits on an error
	if _, _, err := net.SplitHostPort(join.Hub); err != nil || *path == "" || flags.NArg() > 0 {
		return nil, errors.New("usage: tabraild worker --join HOST:PORT --credential FILE [--name NAME]")
	}
	err := kernel.CheckWorkerName(join.Name)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another with --name", err)
	}
	join.Credential, err = kernel.ReadCredential(*path)
	return join, err
}

func printCredential() error {
	home, err := configs.FindHome()
	if err != nil {
		return err
	}
	credential, err := kernel.IssueCredential(home)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(credential) //nolint:gosec // printing it is the job
}
