package main

import (
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/spf13/cobra"
)

func newRmCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "rm PATH...",
		GroupID: groupOwner,
		Short:   "Remove files or folders, on every laptop",
		Long: `Remove files or folders, on every laptop. The guard puts back what is deleted in any other way.

The history still has them: relic-sync restore PATH brings them back.`,
		Example:           "  relic-sync rm PROJECTS/dinghy\n  relic-sync rm README.conflict-1a2b3c4.md",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completePaths,
		RunE: func(command *cobra.Command, args []string) error {
			return a.amend(command.Context(), "Remove this, on every laptop?", func(view *history.View) (amend.Amendment, error) {
				paths, err := knownPaths(view, args)
				if err != nil {
					return amend.Amendment{}, err
				}
				return owner.Remove(view, paths)
			})
		},
	}
}
