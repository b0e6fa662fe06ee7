package main

import (
	"context"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/spf13/cobra"
)

func newRemoteCommand(c *cli) *cobra.Command {
	command := &cobra.Command{
		Use:     "remote",
		Short:   "Add, move, remove and list the places that the brain syncs with",
		Example: "  relic-sync remote add usb /media/usb/brain.git\n  relic-sync remote list",
		Args:    cobra.NoArgs,
		RunE:    c.onBrain(c.listRemotes),
	}
	command.AddCommand(newRemoteAddCommand(c), newRemoteSetURLCommand(c), newRemoteRemoveCommand(c), newRemoteWithholdCommand(c), &cobra.Command{
		Use:     "list",
		Short:   "List the remotes",
		Example: "  relic-sync remote list",
		Args:    cobra.NoArgs,
		RunE:    c.onBrain(c.listRemotes),
	})
	return command
}

func newRemoteAddCommand(c *cli) *cobra.Command {
	var flags connectionFlags
	command := &cobra.Command{
		Use:   "add NAME ADDRESS",
		Short: "Sync with one more remote",
		Long: `Sync with one more remote, starting now. A brain that is already there is united with this one.

Repeat the command with the same name and address to give the remote a new token.`,
		Example: `  relic-sync remote add usb /media/usb/brain.git
  relic-sync remote add github https://github.com/you/brain.git --token-file token.txt --encrypt`,
		Args:    cobra.ExactArgs(2),
		PreRunE: func(_ *cobra.Command, args []string) error { return app.CheckRemoteName(args[0]) },
		RunE: c.onBrain(func(ctx context.Context, b app.Brain, args []string) error {
			return c.connect(ctx, b, args[0], args[1], flags)
		}),
	}
	flags.addTo(command)
	return command
}

func newRemoteSetURLCommand(c *cli) *cobra.Command {
	flags := connectionFlags{moved: true}
	command := &cobra.Command{
		Use:   "set-url NAME ADDRESS",
		Short: "Follow a remote that has moved",
		Long: `Give a remote its new address, and sync. Run it on each laptop.

The address must hold this brain, or be an empty repository; otherwise nothing is changed.
An encrypted remote keeps its key. A token is kept only if the server is the same.`,
		Example:           "  relic-sync remote set-url origin git@github.com:you/renamed.git\n  relic-sync remote set-url usb /media/stick/brain.git",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: c.completeRemotes,
		RunE: c.onBrain(func(ctx context.Context, b app.Brain, args []string) error {
			return c.connect(ctx, b, args[0], args[1], flags)
		}),
	}
	flags.addAccessTo(command)
	return command
}

func (c *cli) connect(ctx context.Context, b app.Brain, name, address string, flags connectionFlags) error {
	connection, err := c.connection(name, address, flags)
	if err == nil {
		err = c.join(ctx, &connection, func() error { return b.AddRemote(ctx, connection) })
	}
	if err == nil {
		fmt.Fprintf(c.out, "In sync with %s.\n", connection.Name)
	}
	return err
}

func newRemoteRemoveCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:               "remove NAME",
		Short:             "Stop syncing with a remote; what it holds stays there",
		Example:           "  relic-sync remote remove usb",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.completeRemotes,
		RunE: c.onBrain(func(ctx context.Context, b app.Brain, args []string) error {
			err := b.RemoveRemote(ctx, args[0])
			if err == nil {
				fmt.Fprintf(c.out, "No longer syncing with %s.\n", args[0])
			}
			return err
		}),
	}
}

func newRemoteWithholdCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "withhold NAME PATH...",
		Short: "Go on syncing with a remote that has refused a file",
		Long: `A server that refuses one version of a file takes nothing that comes after it, even when the file has been mended.

First mend, remove or ignore the file. This then sends all that was waiting, and the file only as it is now, or not at all if ignored.
No file in the folder changes, and relic-sync rejected shows what was withheld.`,
		Example:           "  relic-sync rm notes/dump.md\n  relic-sync remote withhold origin notes/dump.md",
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: c.completeRemotes,
		RunE: c.onBrain(func(ctx context.Context, b app.Brain, args []string) error {
			err := b.Withhold(ctx, args[0], args[1:])
			if err == nil {
				fmt.Fprintf(c.out, "In sync with %s.\n", args[0])
			}
			return err
		}),
	}
}

func (c *cli) listRemotes(_ context.Context, b app.Brain, _ []string) error {
	remotes, err := b.Remotes()
	if err != nil {
		return err
	}
	if len(remotes) == 0 {
		fmt.Fprintln(c.errOut, "There is no remote. Add one with: relic-sync remote add NAME ADDRESS")
	}
	for _, remote := range remotes {
		line := remote.Name + "\t" + plain.Line(remote.URL)
		if remote.Brain != "" {
			line += "\tas " + plain.Line(remote.Brain)
		}
		if remote.Encrypted() {
			line += "\t(encrypted)"
		}
		fmt.Fprintln(c.out, line)
	}
	return nil
}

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
		RunE: c.onLaptop(func(_ context.Context, laptop app.Laptop, args []string) error {
			key, err := laptop.Key(optional(args, 0))
			if err == nil {
				fmt.Fprintln(c.out, key)
				fmt.Fprintln(c.errOut, "Whoever has this key and the remote can read the brain. Keep it private, and keep a copy.")
			}
			return err
		}),
	})
	return command
}
