package main

import (
	"fmt"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/spf13/cobra"
)

func newPruneCommand(a *app) *cobra.Command {
	var age string
	command := &cobra.Command{
		Use:     "prune --older-than AGE",
		GroupID: groupOwner,
		Short:   "Remove old sessions from the folder, on every laptop",
		Long: `Remove the sessions, and any other log files, whose names have a date older than AGE, on every laptop.

The history still has them, here and on the remotes: this frees no space there, and hides nothing.
Unless you prune, sessions stay forever.`,
		Example: "  relic-sync prune --older-than 1y",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			now := time.Now()
			cutoff, ok := when.Ago(age, now)
			// This also keeps 3m, which is minutes, from passing for 3mo.
			if !ok || cutoff.After(now.AddDate(0, 0, -1)) {
				return usagef("--older-than takes an age of a day or more, such as 1y, 6mo, 3mo or 30d, not %q", age)
			}
			return a.amend(command.Context(), "Remove them, on every laptop?", func(view *history.View) (amend.Amendment, error) {
				amendment, undated, err := owner.Prune(view, cutoff)
				if undated > 0 {
					fmt.Fprintln(a.out, plain.Count(undated, "log file has no date in its name, and stays.", "log files have no date in their names, and stay."))
				}
				if err == nil {
					fmt.Fprintln(a.out, "The history still has pruned files, here and on the remotes; relic-sync restore PATH brings one back.")
				}
				return amendment, err
			})
		},
	}
	command.Flags().StringVar(&age, "older-than", "", "the `AGE` past which a session goes: 1y, 6mo, 3mo, 30d")
	_ = command.MarkFlagRequired("older-than")
	_ = command.RegisterFlagCompletionFunc("older-than", cobra.FixedCompletions([]string{"1y", "6mo", "3mo"}, cobra.ShellCompDirectiveNoFileComp))
	return command
}
