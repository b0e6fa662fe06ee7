package main

import (
	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/spf13/cobra"
)

func newConnectCommand(c *cli) *cobra.Command {
	var remove bool
	command := &cobra.Command{
		Use:   "connect claude-code|gemini",
		Short: "Have an agent ask the guard before it writes, and sync when it starts",
		Long: `Add relic-sync's hook to the host's settings, for every brain on this machine.

It shows the change and asks first, and keeps every other setting. Run it again
after you move the program.`,
		Example:   "  relic-sync connect claude-code\n  relic-sync connect gemini --remove",
		Args:      cobra.ExactArgs(1),
		ValidArgs: hosts.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			host, err := hosts.Named(args[0])
			if err != nil {
				return usagef("%v", err)
			}
			laptop, err := c.laptop()
			if err != nil {
				return err
			}
			makePlan := laptop.PlanConnect
			if remove {
				makePlan = laptop.PlanDisconnect
			}
			plan, err := makePlan(host)
			return c.carryOut(command.Context(), plan, err)
		},
	}
	command.Flags().BoolVar(&remove, "remove", false, "take the hook out again")
	return command
}
