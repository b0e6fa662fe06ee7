package main

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/spf13/cobra"
)

func newRulesCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "rules [PATH...]",
		GroupID: groupOwner,
		Short:   "Show which rule guards what",
		Long:    "Show the brain's rules, of which the first that matches wins, or the rule of each PATH, which need not exist.",
		Example: `  relic-sync rules
  relic-sync rules SESSIONS/2026-04/today.md
  relic-sync rules edit`,
		Args: cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, args []string) error {
			view, err := a.view()
			if err != nil {
				return err
			}
			defer view.Close()
			for _, warning := range profile.Warnings(view.Rules) {
				fmt.Fprintln(a.errOut, "Passed over:", plain.Line(warning))
			}
			if len(args) == 0 {
				return a.printRules(view.Rules)
			}
			return a.printRulesOf(view, args)
		},
	}
	command.AddCommand(&cobra.Command{
		Use:   "edit",
		Short: "Change the profile, overrides and ignore patterns, on every laptop",
		Long: `Change the profile, overrides and ignore patterns in your editor ($VISUAL or $EDITOR).
The result is checked, shown, and committed as your change, so it holds on every laptop.`,
		Example: "  EDITOR=nano relic-sync rules edit",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.editRules(command.Context()) },
	})
	return command
}

func (a *app) printRules(rules *profile.Rules) error {
	fmt.Fprintf(a.out, "Profile: %s. The first pattern that matches wins.\n\n", rules.Profile())
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	overrides := len(profile.Overrides(rules))
	for i, row := range rules.Rows() {
		summary := describeRow(row)
		if i < overrides {
			summary += " (your override)"
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\n", plain.Line(row.Pattern), row.Rule, summary)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if rules.Curates() {
		fmt.Fprintln(a.out, "More than 10 Markdown files deleted within 10 minutes are put back.")
	}
	fmt.Fprintln(a.out, "\nLocal, so neither guarded nor synced:")
	for _, names := range profile.ListLocalNames(rules) {
		fmt.Fprintf(a.out, "  %s: %s\n", names.Reason, strings.Join(names.Patterns, " "))
	}
	if only := profile.Only(rules); only != nil {
		fmt.Fprintln(a.out, "  everything but:", strings.Join(only, " "))
	}
	if owners := profile.OwnerPatterns(rules); len(owners) > 0 {
		fmt.Fprintln(a.out, "Ignored by you:", plain.Line(strings.Join(owners, " ")))
	}
	fmt.Fprintln(a.out, "To change these: relic-sync ignore, relic-sync include, relic-sync rules edit")
	return nil
}

func describeRow(row profile.Row) string {
	fixed := row.Fields.Fixed
	for _, field := range row.Core {
		fixed = append(fixed, string(field))
	}
	switch {
	case row.Pinned:
		return strings.TrimSuffix(row.Rule.Summary(), " or move") + ", but no move or deletion"
	case row.Removable:
		return row.Rule.Summary() + "; may be deleted"
	case row.Rule == profile.Open:
		return row.Rule.Summary() + ", but no deletion"
	case len(fixed) > 0:
		return row.Rule.Summary() + " (fixed: " + strings.Join(fixed, ", ") + ")"
	}
	return row.Rule.Summary()
}

func (a *app) printRulesOf(view *history.View, typed []string) error {
	isFile := func(path string) bool {
		file, _ := view.Files().File(path)
		return file.Exists()
	}
	isDir := func(path string) bool {
		found, _ := view.Files().IsDir(path)
		return found
	}
	for _, argument := range typed {
		path, err := brainPath(view.Store, argument, func(path string) bool { return isFile(path) || isDir(path) })
		if err != nil {
			return err
		}
		if path == "" {
			return a.printRules(view.Rules)
		}
		if isDir(path) || strings.HasSuffix(argument, "/") {
			path += "/*"
		}
		reasons, err := unwritable(view, []brain.Change{{Path: path}})
		if err != nil {
			return err
		}
		reason := reasons[path]
		if reasons == nil { // The folder is away, so only the name can tell.
			reason = view.Rules.Local(path, false)
		}
		if reason != "" {
			fmt.Fprintf(a.out, "%s: local (%s), so never replaced or put back\n", plain.Line(path), reason)
			continue
		}
		row := view.Rules.Row(path)
		fmt.Fprintf(a.out, "%s: %s, by the pattern %s: %s\n", plain.Line(path), row.Rule, plain.Line(row.Pattern), describeRow(row))
	}
	return nil
}

func (a *app) editRules(ctx context.Context) error {
	seen, text, err := a.currentRules()
	if err != nil {
		return err
	}
	return a.runEditor("rules.toml", text, func(edited []byte) error {
		if bytes.Equal(edited, text) {
			fmt.Fprintln(a.out, "Nothing to do: the rules are as they were.")
			return nil
		}
		if _, err := profile.Parse(edited); err != nil {
			return fmt.Errorf("%w\nThe rules were not changed", err)
		}
		return a.amendRules(ctx, "Change the rules", seen, edited)
	})
}

// amendRules saves no unsaved work first, since the new rules may be meant to keep it out.
func (a *app) amendRules(ctx context.Context, subject string, seen brain.File, edited []byte) error {
	view, err := a.view()
	if err != nil {
		return err
	}
	defer view.Close()
	return a.amendFrom(ctx, view, "Change the rules on every laptop?", func(*history.View) (amend.Amendment, error) {
		amendment := amend.Amendment{Subject: subject}
		amendment.Writes = []amend.Write{{Path: brain.RulesPath, Seen: seen, Written: amendment.Content(edited, false)}}
		return amendment, nil
	})
}

// currentRules returns rules.toml, or what it would say if the brain has none.
func (a *app) currentRules() (brain.File, []byte, error) {
	view, err := a.view()
	if err != nil {
		return brain.File{}, nil, err
	}
	defer view.Close()
	file, err := view.Files().File(brain.RulesPath)
	if err != nil || !file.Exists() {
		return file, view.Rules.Encode(), err
	}
	text, err := view.Repo.ReadBlob(file.ID)
	return file, text, err
}
