package main

import (
	"fmt"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/spf13/cobra"
)

func newSyncCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "sync",
		GroupID: groupEveryday,
		Short:   "Commit what is in the folder now, and sync with every remote",
		Long: `Judge and commit what is in the folder now, then fetch, merge and push every remote.

It exits 1 if a remote failed; what was committed stays, and is pushed next time.`,
		Example: "  relic-sync sync",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			store, err := a.store()
			if err != nil {
				return err
			}
			if err := a.do(command.Context(), store, control.Request{Op: control.Sync}); err != nil {
				return err
			}
			view, err := history.OpenView(store)
			if err != nil {
				return err
			}
			defer view.Close()
			summary := "In sync with " + plain.Count(len(view.Config.Remotes), "remote", "remotes")
			if len(view.Config.Remotes) == 0 {
				summary = "Saved in the history; there is no remote to sync with"
			}
			if held := len(view.Held); held > 0 {
				summary += ", but " + plain.Count(held, "file is", "files are") + " held back; see: relic-sync secrets list"
			}
			if view.Folder != view.Current && len(store.Notes().Problems) > 0 {
				summary += "; not every file could be written here, see: relic-sync status"
			}
			fmt.Fprintln(a.out, summary+".")
			return nil
		},
	}
}
