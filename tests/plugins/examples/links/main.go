// Command links is a tabrail plugin that lists the addresses that a page links to.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/tabrail/tabrail/bus"
	"github.com/tabrail/tabrail/bus/ops"
	"github.com/tabrail/tabrail/bus/service"
)

type input struct {
	Contains string `json:"contains"`
	Scope    string `json:"scope"`
}

type link struct {
	URL      string `json:"url"`
	External bool   `json:"external"`
}

type output struct {
	Links []link `json:"links"`
}

// Text is what the command prints without --json.
func (o output) Text() string {
	lines := []string{fmt.Sprintf("%d links", len(o.Links))}
	for _, l := range o.Links {
		lines = append(lines, l.URL)
	}
	return strings.Join(lines, "\n")
}

const script = `[...new Set([...document.links].map((a) => a.href).filter((url) => /^https?:\/\/\S+$/.test(url)))]
	.map((url) => ({ url, external: !url.startsWith(location.origin + '/') }))`

func list(ctx context.Context, conn *bus.Conn, in input) (output, error) {
	// The context carries the caller, so the script runs in the caller's session.
	result, err := bus.Call(ctx, conn, ops.Eval, ops.EvalIn{Expression: script})
	var all []link
	if err == nil {
		err = json.Unmarshal(result.Value, &all)
	}
	out := output{Links: []link{}}
	for _, l := range all {
		if strings.Contains(l.URL, in.Contains) && (in.Scope == "all" || l.External == (in.Scope == "external")) {
			out.Links = append(out.Links, l)
		}
	}
	return out, err
}

func main() {
	err := service.Run(func(host *service.Host) (service.Service, error) {
		op := ops.Define[input, output](ops.Spec{Name: "links", Service: "links", Scope: ops.Stateless})
		return service.Stateless{bus.Handle(op, func(ctx context.Context, in input) (output, error) { return list(ctx, host.Conn, in) })}, nil
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
