package main

import (
	"context"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/spf13/cobra"
)

func newKeyCommand(c *cli) *cobra.Command {
	const example = "  relic-sync key show > brain.key\n  relic-sync init ~/relic/brain --remote ADDRESS --key-file brain.key   # on the next laptop"
	command := &cobra.Command{
		Use: "key", Short: "Show the key of an encrypted remote", Example: example,
		Args: cobra.NoArgs, RunE: needsSubcommand,
	}
	command.AddCommand(&cobra.Command{
		Use:               "show [REMOTE]",
		Short:             "Print the key, to keep a copy or to give it to the next laptop",
		Example:           example,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeRemotes,
		RunE: c.onBrain(func(_ context.Context, b app.Brain, args []string) error {
			key, err := b.Key(optional(args, 0))
			if err == nil {
				fmt.Fprintln(c.out, key)
				fmt.Fprintln(c.errOut, "Whoever has this key and the remote can read the brain. Keep it private, and keep a copy.")
			}
			return err
		}),
	})
	return command
}
