package main

import (
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/spf13/cobra"
)

func newAcceptCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "accept ID...",
		GroupID: groupOwner,
		Short:   "Overrule the guard, and make a rejected change after all",
		Long: `Make a rejected change after all, on every laptop. What has changed since the rejection stays.

Find the id with relic-sync rejected.`,
		Example:           "  relic-sync accept 1a2b3c4d",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeRejections,
		RunE: func(command *cobra.Command, args []string) error {
			return a.amend(command.Context(), "Accept it, on every laptop?", func(view *history.View) (amend.Amendment, error) {
				rejections, err := findRejections(view, args)
				if err != nil {
					return amend.Amendment{}, err
				}
				return owner.Accept(view, rejections)
			})
		},
	}
}
