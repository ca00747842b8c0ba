package bus

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/bus/ops"
)

// Freight is the files that go with one request to a worker. Their content travels through its object store.
type Freight struct {
	// Delivered are the caller's files that the request came with.
	Delivered []ops.File
	// A handler that sets Wants fails without doing anything, and is called again with those files.
	// Leaves are written on the caller's host before the caller sees the answer.
	Wants, Leaves *ops.Shipment
}

type freightKey struct{}

// FreightOf returns the freight of the request that a handler runs for.
func FreightOf(ctx context.Context) *Freight {
	freight, _ := ctx.Value(freightKey{}).(*Freight)
	return freight
}

// ship moves the files that a worker's reply names, and returns the final reply.
func (c *Conn) ship(ctx context.Context, spec *ops.Spec, request Request, reply Reply) (_ Reply, err error) {
	caller := CallerOf(ctx)
	named := namedPaths(spec, request.Input, caller.Dir)
	artifacts := filepath.Join(caller.Project, ".tabrail") + string(filepath.Separator)
	// A worker is trusted with pages, not with this host's disk.
	move := func(shipment *ops.Shipment, mayAdd bool, call func() error) error {
		for _, file := range shipment.Files {
			isArtifact := mayAdd && caller.Project != "" && strings.HasPrefix(filepath.Clean(file.Path), artifacts)
			if !isArtifact && !slices.Contains(named, file.Path) {
				return fault.New(fault.Forbidden, "worker %s asked for %q, which the command did not name", shipment.Worker, file.Path).Hint("check that worker")
			}
		}
		return call()
	}
	if wanted := reply.Wants; wanted != nil {
		if err := move(wanted, false, func() error {
			deposited, err := Call(ctx, c, ops.Deposit, *wanted)
			request.Files = deposited.Files
			return err
		}); err != nil {
			return Reply{}, fault.From(err).With(fault.NotDone)
		}
		if reply, err = c.deliver(ctx, spec, request); err != nil && reply.Error == nil {
			return reply, err
		}
	}
	if left := reply.Leaves; left != nil {
		if err := move(left, true, func() error {
			_, err := Call(ctx, c, ops.Collect, *left)
			return err
		}); err != nil && spec.OnlyReads() {
			return Reply{}, fault.From(err).With(fault.NotDone)
		} else if err != nil {
			return Reply{}, fault.From(err).With(fault.Partial).Explain(spec.Name + " was done, and only the file is missing")
		}
	}
	if reply.Error != nil {
		return reply, reply.Error
	}
	return reply, nil
}

// namedPaths returns the values of an input's path parameters.
func namedPaths(spec *ops.Spec, input json.RawMessage, dir string) (paths []string) {
	var values map[string]json.RawMessage
	if complete, err := spec.Complete(input, dir); err != nil || json.Unmarshal(complete, &values) != nil {
		return nil
	}
	for _, param := range spec.Params() {
		var one string
		var several []string
		switch {
		case !param.Path:
		case json.Unmarshal(values[param.Name], &one) == nil:
			paths = append(paths, one)
		case json.Unmarshal(values[param.Name], &several) == nil:
			paths = append(paths, several...)
		}
	}
	return paths
}
