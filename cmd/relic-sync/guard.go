package main

import (
	"context"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/spf13/cobra"
)

func newSyncCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "sync",
		Short: "Commit what is in the folder now, and sync with every remote",
		Long: `Judge and commit what is in the folder now, then fetch, merge and push every remote.

It exits 1 if a remote failed; what was committed stays, and is pushed next time.`,
		Example: "  relic-sync sync",
		Args:    cobra.NoArgs,
		RunE: c.onBrain(func(ctx context.Context, b app.Brain, _ []string) error {
			synced, err := b.Sync(ctx)
			if err != nil {
				return err
			}
			summary := "In sync with " + plain.Count(synced.Remotes, "remote", "remotes")
			if synced.Remotes == 0 {
				summary = "Saved in the history; there is no remote to sync with"
			}
			if synced.Held > 0 {
				summary += ", but " + plain.Count(synced.Held, "file is", "files are") + " held back; see: relic-sync secrets list"
			}
			if synced.Unwritten {
				summary += "; not every file could be written here, see: relic-sync status"
			}
			fmt.Fprintln(c.out, summary+".")
			return nil
		}),
	}
}
