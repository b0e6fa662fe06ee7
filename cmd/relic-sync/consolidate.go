package main

import (
	"fmt"
	"os"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/spf13/cobra"
)

func newConsolidateCommand(a *app) *cobra.Command {
	var from string
	command := &cobra.Command{
		Use:     "consolidate [LEDGER]",
		GroupID: groupOwner,
		Short:   "Archive MEMORY.md whole, and shorten it",
		Long: fmt.Sprintf(`Copy MEMORY.md to ARCHIVE/, list the copy in ARCHIVE/index.md, and shorten MEMORY.md.

It keeps the preferences, decisions, corrections, the registry and the latest %d entries, word for word, and
never invents a summary. To use a compact version that you or your agent wrote, give it with --from.`, owner.LatestKept),
		Example:           "  relic-sync consolidate\n  relic-sync consolidate --from compact.md",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completePaths,
		RunE: func(command *cobra.Command, args []string) (err error) {
			var compact []byte
			if command.Flags().Changed("from") {
				if compact, err = readCompact(from); err != nil {
					return err
				}
			}
			return a.amend(command.Context(), "Consolidate it, on every laptop?", func(view *history.View) (amend.Amendment, error) {
				ledger, err := owner.Ledger(view)
				if len(args) > 0 {
					ledger, _, err = knownFile(view, args[0])
				}
				if err != nil {
					return amend.Amendment{}, err
				}
				return owner.Consolidate(view, ledger, compact, time.Now())
			})
		},
	}
	command.Flags().StringVar(&from, "from", "", "take the compact version from this `file`")
	return command
}

func readCompact(name string) ([]byte, error) {
	path, err := absolute(name)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > brain.MaxFileSize {
		return nil, fmt.Errorf("%s is over %d MiB, so it is no compact version; check the file's name", name, brain.MaxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; check the file's name", err)
	}
	return data, nil
}
