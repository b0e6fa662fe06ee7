package main

import (
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/app/snapshot"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/spf13/cobra"
)

func newUndoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "undo COMMIT",
		GroupID: groupOwner,
		Short:   "Take back one change, and keep the later ones",
		Long: `Take back one change and keep the later ones, on every laptop, as a new commit that can itself be undone.

Find the commit with relic-sync log, or with relic-sync why.`,
		Example:           "  relic-sync undo 1a2b3c4",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeCommits,
		RunE: func(command *cobra.Command, args []string) error {
			return a.amend(command.Context(), "Take it back, on every laptop?", func(view *history.View) (amend.Amendment, error) {
				commit, err := snapshot.Commit(view, args[0])
				if err != nil {
					return amend.Amendment{}, err
				}
				return a.withNotes(owner.Undo(view, commit))
			})
		},
	}
}
