package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/spf13/cobra"
)

const nothingHeld = "no credential is held back."

func newSecretsCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "secrets",
		GroupID: groupOwner,
		Short:   "Deal with files that are held back because they have a credential",
		Long: `While any remote is unencrypted, a change that adds a credential stays on this laptop.

Redact the credential or allow it, and the file syncs again.`,
		Example: "  relic-sync secrets list\n  relic-sync secrets redact",
		Args:    cobra.NoArgs,
		RunE:    needsSubcommand,
	}
	var asJSON bool
	list := &cobra.Command{
		Use: "list [PATH...]", Short: "List the held credentials by file, line and kind, never by value",
		Example: "  relic-sync secrets list", ValidArgsFunction: a.completePaths,
		RunE: func(_ *cobra.Command, args []string) error {
			return a.read(func(out io.Writer, view *history.View) error { return listSecrets(out, view, args, asJSON) })
		},
	}
	list.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.AddCommand(list, &cobra.Command{
		Use: "redact [PATH...]", Short: "Replace the held credentials with pointers, so that their files sync",
		Example: "  relic-sync secrets redact\n  relic-sync secrets redact MEMORY.md", ValidArgsFunction: a.completePaths,
		RunE: func(command *cobra.Command, args []string) error { return a.redactSecrets(command.Context(), args) },
	}, &cobra.Command{
		Use: "allow [PATH...]", Short: "Let the held credentials through to the remotes, for good",
		Example: "  relic-sync secrets allow SKILLS/deploy/README.md", ValidArgsFunction: a.completePaths,
		RunE: func(command *cobra.Command, args []string) error { return a.allowSecrets(command.Context(), args) },
	})
	return command
}

// heldSecrets lists the held credentials at or below the typed paths, or all of them.
func heldSecrets(view *history.View, typed []string) ([]history.Secret, error) {
	paths, err := knownPaths(view, typed)
	if err != nil {
		return nil, err
	}
	held, err := view.Repo.HeldSecrets(view.Position, view.Config.AllowedSecrets)
	return slices.DeleteFunc(held, func(secret history.Secret) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return brain.Within(secret.Path, path) })
	}), err
}

func printSecrets(out io.Writer, held []history.Secret) {
	for _, secret := range held {
		fmt.Fprintln(out, plain.Line(secret.String()))
	}
}

func listSecrets(out io.Writer, view *history.View, typed []string, asJSON bool) error {
	held, err := heldSecrets(view, typed)
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(out, append([]history.Secret{}, held...))
	case len(held) == 0:
		fmt.Fprintln(out, "No credential is held back.")
		return nil
	}
	printSecrets(out, held)
	for _, path := range slices.Sorted(maps.Keys(view.Held)) {
		if len(typed) == 0 && !slices.ContainsFunc(held, func(secret history.Secret) bool { return secret.Path == path }) {
			fmt.Fprintln(out, plain.Line(path), "waits too, since it was changed together with a held file")
		}
	}
	fmt.Fprintln(out, "\nReplace them with pointers: relic-sync secrets redact. Or let them through: relic-sync secrets allow")
	return nil
}

func (a *app) redactSecrets(ctx context.Context, typed []string) error {
	return a.amend(ctx, "Replace them?", func(view *history.View) (amend.Amendment, error) {
		held, err := heldSecrets(view, typed)
		if err != nil {
			return amend.Amendment{}, err
		}
		if len(held) == 0 {
			return amend.Amendment{}, owner.Nothing(nothingHeld)
		}
		return owner.Redact(view, held)
	})
}

func (a *app) allowSecrets(ctx context.Context, typed []string) error {
	view, err := a.freshView(ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	chosen, err := heldSecrets(view, typed)
	if err != nil {
		return err
	}
	if len(chosen) == 0 {
		a.printNothing(nothingHeld)
		return nil
	}
	allowed := map[string]bool{}
	for _, secret := range chosen {
		allowed[secret.Fingerprint] = true
	}
	// A credential is allowed wherever it is, so the other files that have it are shown too.
	all, err := heldSecrets(view, nil)
	if err != nil {
		return err
	}
	fmt.Fprintln(a.out, a.paint(bold, "These will go to the remotes unencrypted, and stay in their history for good:"))
	printSecrets(a.out, slices.DeleteFunc(all, func(secret history.Secret) bool { return !allowed[secret.Fingerprint] }))
	if err := a.confirm(ctx, "Let them through?"); err != nil {
		return err
	}
	return a.change(ctx, view, control.Request{Op: control.AllowSecrets, Fingerprints: slices.Sorted(maps.Keys(allowed))})
}
