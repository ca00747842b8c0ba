package mcp

import (
	"context"
	"errors"
	"io"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tabrail/tabrail/bus/brisk"
	"github.com/tabrail/tabrail/bus/client"
	"github.com/tabrail/tabrail/bus/tools"
)

// ServeStdio serves one client, in the session of c, until its input or ctx ends.
func ServeStdio(ctx context.Context, c *client.Client, set tools.Set) error {
	desk := tools.NewDesk(c)
	s := &server{life: ctx, deskOf: func(*sdk.CallToolRequest) (*tools.Desk, error) { return desk, nil }}
	err := s.offer(set, false).Run(ctx, &sdk.IOTransport{Reader: brisk.File(pollable(os.Stdin)), Writer: os.Stdout})
	if errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
