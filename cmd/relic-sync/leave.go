package main

import "github.com/spf13/cobra"

func newLeaveCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "leave",
		Short: "Stop guarding and syncing a brain; its files and history stay",
		Long: `End the guard, the hooks' answers and the syncing for a brain on this laptop. Other brains and laptops go on as before.

The files and the history stay. relic-sync init takes them up again, with the remotes and keys. It asks first if the folder
has meanwhile lost what the guard protects.`,
		Example: "  relic-sync leave\n  relic-sync --brain ~/work/brain leave",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			laptop, err := c.laptop()
			if err != nil {
				return err
			}
			b, err := laptop.BrainEvenIfLeft()
			if err != nil {
				return err
			}
			plan, err := b.PlanLeave(command.Context())
			return c.carryOut(command.Context(), plan, err)
		},
	}
}
