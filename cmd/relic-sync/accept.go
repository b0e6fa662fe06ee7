package main

import (
	"context"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/spf13/cobra"
)

func newAcceptCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "accept ID...",
		Short: "Overrule the guard, and make a rejected change after all",
		Long: `Make a rejected change after all, on every laptop. What has changed since the rejection stays.

Find the id with relic-sync rejected.`,
		Example:           "  relic-sync accept 1a2b3c4d",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: c.completeRejections,
		RunE: c.change(func(ctx context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanAccept(ctx, args)
		}),
	}
}
