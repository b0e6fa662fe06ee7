package main

import (
	"context"
	"fmt"
	"os"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/spf13/cobra"
)

func newConsolidateCommand(c *cli) *cobra.Command {
	var from string
	var compact []byte
	command := &cobra.Command{
		Use:   "consolidate [LEDGER]",
		Short: "Archive MEMORY.md whole, and shorten it",
		Long: fmt.Sprintf(`Copy MEMORY.md to ARCHIVE/, list the copy in ARCHIVE/index.md, and shorten MEMORY.md.

It keeps the preferences, decisions, corrections, the registry and the latest %d entries, word for word, and
never invents a summary. To use a compact version that you or your agent wrote, give it with --from.`, owner.LatestKept),
		Example:           "  relic-sync consolidate\n  relic-sync consolidate --from compact.md",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completePaths,
		PreRunE: func(*cobra.Command, []string) (err error) {
			if from != "" {
				compact, err = readCompact(from)
			}
			return err
		},
		RunE: c.change(func(ctx context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanConsolidate(ctx, optional(args, 0), compact)
		}),
	}
	command.Flags().StringVar(&from, "from", "", "take the compact version from this `file`")
	return command
}

func readCompact(name string) ([]byte, error) {
	path, err := app.Absolute(name)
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
