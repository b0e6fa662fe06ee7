package main

import (
	"context"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/spf13/cobra"
)

func newRmCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "rm PATH...",
		Short: "Remove files or folders, on every laptop",
		Long: `Remove files or folders, on every laptop. The guard puts back what is deleted in any other way.

The history still has them: relic-sync restore PATH brings them back.`,
		Example:           "  relic-sync rm PROJECTS/dinghy\n  relic-sync rm README.conflict-1a2b3c4.md",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: c.completePaths,
		RunE: c.change(func(ctx context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanRemove(ctx, args)
		}),
	}
}
