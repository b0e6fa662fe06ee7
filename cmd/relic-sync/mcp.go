package main

import (
	"context"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/front/mcp"
	"github.com/spf13/cobra"
)

func newMCPCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Let any agent search and add to the brains (the host runs this)",
		Long: `Serve the Model Context Protocol on standard input and output, for every brain on this machine.

The tools are status, search, read, history and remember. None overrules the guard,
or shows a local file or a credential. With --brain, they reach only that brain.`,
		Example: "  claude mcp add --scope user relic-sync -- relic-sync mcp",
		Args:    cobra.NoArgs,
		RunE: c.onLaptop(func(ctx context.Context, laptop app.Laptop, _ []string) error {
			return mcp.Serve(ctx, laptop, c.in, c.out)
		}),
	}
}
