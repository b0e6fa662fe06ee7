package main

import (
	"context"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/spf13/cobra"
)

const patternHelp = `A PATTERN is a path in the brain, and may have wildcards; put those in quotes. With no slash it matches at any depth.`

func newIgnoreCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "ignore PATTERN...",
		Short: "Stop syncing files, and leave them on every disk",
		Long: `Make files local, on every laptop: they are no longer synced, guarded or put back, and are deleted nowhere.
What the history already has of them stays there.

` + patternHelp,
		Example: "  relic-sync ignore PROJECTS/cache.json\n  relic-sync ignore '*.bak' build",
		Args:    cobra.MinimumNArgs(1),
		RunE: c.change(func(_ context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanPatterns(app.Patterns{Ignore: args})
		}),
	}
}

func newIncludeCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "include PATTERN...",
		Short: "Sync files that would stay on this laptop",
		Long: `Sync local files after all, on every laptop. relic-sync status lists them.

` + patternHelp + `
A credential file, database, lock or log is included only by a pattern that names its kind, such as .env or '*.log'.`,
		Example: "  relic-sync include config.yaml\n  relic-sync include 'PROJECTS/survey/*.log'",
		Args:    cobra.MinimumNArgs(1),
		RunE: c.change(func(_ context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanPatterns(app.Patterns{Include: args})
		}),
	}
}
