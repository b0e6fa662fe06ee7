package main

import (
	"context"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/spf13/cobra"
)

func newPruneCommand(c *cli) *cobra.Command {
	var age string
	var cutoff time.Time
	command := &cobra.Command{
		Use:   "prune --older-than AGE",
		Short: "Remove old sessions from the folder, on every laptop",
		Long: `Remove the sessions, and any other log files, whose names have a date older than AGE, on every laptop.

The history still has them, here and on the remotes: this frees no space there, and hides nothing.
Unless you prune, sessions stay forever.`,
		Example: "  relic-sync prune --older-than 1y",
		Args:    cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error {
			now, ok := time.Now(), false
			// This also keeps 3m, which is minutes, from passing for 3mo.
			if cutoff, ok = when.Ago(age, now); !ok || cutoff.After(now.AddDate(0, 0, -1)) {
				return usagef("--older-than takes an age of a day or more, such as 1y, 6mo, 3mo or 30d, not %q", age)
			}
			return nil
		},
		RunE: c.change(func(ctx context.Context, b app.Brain, _ []string) (app.Plan, error) {
			return b.PlanPrune(ctx, cutoff)
		}),
	}
	command.Flags().StringVar(&age, "older-than", "", "the `AGE` past which a session goes: 1y, 6mo, 3mo, 30d")
	_ = command.MarkFlagRequired("older-than")
	offer(command, "older-than", "1y", "6mo", "3mo")
	return command
}
