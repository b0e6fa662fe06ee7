package main

import (
	"context"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/spf13/cobra"
)

func newUndoCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "undo COMMIT",
		Short: "Take back one change, and keep the later ones",
		Long: `Take back one change and keep the later ones, on every laptop, as a new commit that can itself be undone.

Find the commit with relic-sync log, or with relic-sync why.`,
		Example:           "  relic-sync undo 1a2b3c4",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.completeCommits,
		RunE: c.change(func(ctx context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanUndo(ctx, args[0])
		}),
	}
}
