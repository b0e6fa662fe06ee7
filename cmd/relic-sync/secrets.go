package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/spf13/cobra"
)

func newSecretsCommand(c *cli) *cobra.Command {
	command := &cobra.Command{
		Use:   "secrets",
		Short: "Deal with files that are held back because they have a credential",
		Long: `While any remote is unencrypted, a change that adds a credential stays on this laptop.

Redact the credential or allow it, and the file syncs again.`,
		Example: "  relic-sync secrets list\n  relic-sync secrets redact",
		Args:    cobra.NoArgs,
		RunE:    needsSubcommand,
	}
	var asJSON bool
	list := &cobra.Command{
		Use: "list [PATH...]", Short: "List the held credentials by file, line and kind, never by value",
		Example: "  relic-sync secrets list", ValidArgsFunction: c.completePaths,
		RunE: c.read(func(b app.Brain, args []string) error { return c.listSecrets(b, args, asJSON) }),
	}
	list.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.AddCommand(list, &cobra.Command{
		Use: "redact [PATH...]", Short: "Replace the held credentials with pointers, so that their files sync",
		Example: "  relic-sync secrets redact\n  relic-sync secrets redact MEMORY.md", ValidArgsFunction: c.completePaths,
		RunE: c.change(func(ctx context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanRedact(ctx, args)
		}),
	}, &cobra.Command{
		Use: "allow [PATH...]", Short: "Let the held credentials through to the remotes, for good",
		Example: "  relic-sync secrets allow SKILLS/deploy/README.md", ValidArgsFunction: c.completePaths,
		RunE: c.change(func(ctx context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanAllow(ctx, args)
		}),
	})
	return command
}

func (c *cli) printSecrets(held []app.Secret) {
	for _, secret := range held {
		fmt.Fprintln(c.out, plain.Line(secret.String()))
	}
}

func (c *cli) listSecrets(b app.Brain, typed []string, asJSON bool) error {
	held, waiting, err := b.Secrets(typed)
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(c.out, append([]app.Secret{}, held...))
	case len(held) == 0:
		fmt.Fprintln(c.out, "No credential is held back.")
		return nil
	}
	c.printSecrets(held)
	for _, path := range waiting {
		fmt.Fprintln(c.out, plain.Line(path), "waits too, since it was changed together with a held file")
	}
	if slices.ContainsFunc(held, app.Secret.IsRefused) {
		fmt.Fprintln(c.out, "\nA file that git hosts refuse syncs again once it is mended or removed.")
	}
	fmt.Fprintln(c.out, "\nReplace them with pointers: relic-sync secrets redact. Or let them through: relic-sync secrets allow")
	return nil
}
