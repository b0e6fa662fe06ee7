package main

import (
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
		RunE: func(command *cobra.Command, _ []string) error {
			laptop, err := c.laptop()
			if err != nil {
				return err
			}
			return mcp.Serve(command.Context(), laptop, c.in, c.out)
		},
	}
}
