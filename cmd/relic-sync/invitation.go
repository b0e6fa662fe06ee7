package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/spf13/cobra"
)

func newInviteCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "invite [REMOTE]",
		Short: "Print the one line that the next laptop needs for join",
		Long: `Print one line with the remote's address and its key, and nothing else on standard output.

It is for the remote that setup was given or, with --brain, for that brain's. It holds no token or ssh key:
the next laptop logs in to the remote's host by itself.`,
		Example:           "  relic-sync invite\n  relic-sync invite --yes | ssh other-laptop relic-sync join --yes",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeRemotes,
		RunE: c.onLaptop(func(ctx context.Context, laptop app.Laptop, args []string) error {
			invitation, err := laptop.Invite(optional(args, 0))
			if err != nil {
				return err
			}
			warning := "The invitation has the remote's address. Whoever can log in there can read all that it holds."
			if invitation.Key != "" {
				warning = "The invitation has the remote's key. Whoever has it and reaches the remote can read all that it holds, for good.\n" +
					"Pass it on as you would a password, and do not show it to an agent."
			}
			fmt.Fprintln(c.errOut, warning)
			if err := c.confirm(ctx, "Print it?"); err != nil {
				return err
			}
			_, err = fmt.Fprintln(c.out, invitation.Line())
			return err
		}),
	}
}

func newJoinCommand(c *cli) *cobra.Command {
	var flags setupFlags
	command := &cobra.Command{
		Use:   "join",
		Short: "Set this laptop up from another's invitation",
		Long: `Read the line that "relic-sync invite" printed on another laptop, and do what setup does with its remote.

It asks for the line, or reads standard input, so that the key stays out of the shell's history.
An invitation to a lone brain brings only that one: into the folder of --brain, or where its kind belongs.`,
		Example: "  relic-sync join\n  relic-sync join --brain ~/relic/brain --yes < invitation.txt",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usagef("join asks for the invitation, or reads standard input, so that it stays out of the shell's history")
			}
			return nil
		},
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			invitation, err := c.readInvitation(ctx)
			if err != nil {
				return err
			}
			remote, err := c.connection("origin", cmp.Or(flags.address, invitation.Address), flags.connectionFlags)
			if remote.Key = invitation.Key; err != nil {
				return err
			}
			if invitation.IsLone {
				return c.joinLone(ctx, &remote, flags)
			}
			return c.setUp(ctx, app.InvitedTo(&remote, flags.skip), flags)
		},
	}
	command.Flags().StringVar(&flags.address, "remote", "", "the remote's `address` on this laptop, if it is not the invitation's")
	flags.addTo(command)
	flags.addSoulTo(command)
	flags.addAccessTo(command)
	return command
}

func (c *cli) readInvitation(ctx context.Context) (app.Invitation, error) {
	if !isTerminal(c.in) {
		piped, err := c.readSmallFile("-")
		if err != nil {
			return app.Invitation{}, err
		}
		return app.ParseInvitation(piped)
	}
	// It reads on, since the shell would run the rest of a line that a mail program has broken, and keep it in its history.
	pasted := ""
	for question := "Paste the invitation (hidden):"; ; question = "The rest of it (Enter to give up):" {
		line, err := c.askHidden(ctx, question)
		if err != nil {
			return app.Invitation{}, err
		}
		pasted += line + "\n"
		if invitation, err := app.ParseInvitation(pasted); err == nil || line == "" {
			return invitation, err
		}
	}
}

func (c *cli) joinLone(ctx context.Context, remote *app.Connection, flags setupFlags) error {
	laptop, err := c.laptop()
	if err != nil {
		return err
	}
	var candidate app.Candidate
	err = c.join(ctx, remote, func() (err error) {
		candidate, err = laptop.PlaceLone(ctx, *remote)
		return err
	})
	if err != nil {
		return err
	}
	c.printCandidate(laptop, candidate)
	c.printSection("Remote", []statusLine{{"", describeRemote(*remote)}})
	if proceed, err := c.agreeToSetUp(ctx, flags); !proceed {
		return err
	}
	return c.settleIn(ctx, laptop, []app.Candidate{candidate}, flags)
}
