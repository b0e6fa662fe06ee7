package main

import (
	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/spf13/cobra"
)

func newRunCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "run [FOLDER]",
		Short: "Guard, commit and sync the brain until stopped",
		Long: `Guard, commit and sync the brain until stopped with Ctrl-C, printing a line for each commit and rejection.

A folder that is not set up is adopted first; an empty or missing one gets a starter brain.
"relic-sync service install" runs this in the background at every login.`,
		Example: "  relic-sync run ./brain",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			_, folder, err := c.brainFolder(args)
			if err != nil {
				return err
			}
			return app.Serve(command.Context(), folder, c.out)
		},
	}
}
