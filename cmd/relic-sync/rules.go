package main

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/spf13/cobra"
)

func newRulesCommand(c *cli) *cobra.Command {
	command := &cobra.Command{
		Use:   "rules [PATH...]",
		Short: "Show which rule guards what",
		Long:  "Show the brain's rules, of which the first that matches wins, or the rule of each PATH, which need not exist.",
		Example: `  relic-sync rules
  relic-sync rules SESSIONS/2026-04/today.md
  relic-sync rules pin SOUL.md 'I am Wren.'
  relic-sync rules edit`,
		Args: cobra.ArbitraryArgs,
		RunE: c.onBrain(c.showRules),
	}
	command.AddCommand(&cobra.Command{
		Use:   "edit",
		Short: "Change the profile, overrides, ignore patterns and pins, on every laptop",
		Long: `Change the profile, overrides, ignore patterns and pins in your editor ($VISUAL or $EDITOR).
The result is checked, shown, and committed as your change, so it holds on every laptop.`,
		Example: "  EDITOR=nano relic-sync rules edit",
		Args:    cobra.NoArgs,
		RunE:    c.onBrain(c.editRules),
	}, newPinCommand(c), newUnpinCommand(c))
	return command
}

func (c *cli) showRules(_ context.Context, b app.Brain, paths []string) error {
	rules, err := b.Rules()
	if err != nil {
		return err
	}
	for _, warning := range profile.Warnings(rules) {
		fmt.Fprintln(c.errOut, "Passed over:", plain.Line(warning))
	}
	if len(paths) == 0 {
		return c.printRules(rules)
	}
	for _, typed := range paths {
		switch of, err := b.RuleOf(typed); {
		case err != nil:
			return err
		case of.Path == "":
			return c.printRules(rules)
		case of.Local != "":
			fmt.Fprintf(c.out, "%s: local (%s), so never replaced or put back\n", plain.Line(of.Path), of.Local)
		default:
			fmt.Fprintf(c.out, "%s: %s, by the pattern %s: %s\n", plain.Line(of.Path), of.Row.Rule, plain.Line(of.Row.Pattern), describeRow(of.Row))
			for _, words := range profile.PinnedIn(rules, of.Path) {
				fmt.Fprintf(c.out, "  pinned: \"%s\"\n", plain.Line(words))
			}
		}
	}
	return nil
}

func (c *cli) printRules(rules *profile.Rules) error {
	fmt.Fprintf(c.out, "Profile: %s. The first pattern that matches wins.\n\n", rules.Profile())
	table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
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
		fmt.Fprintln(c.out, "More than 10 Markdown files deleted within 10 minutes are put back.")
	}
	fmt.Fprintln(c.out, "\nLocal, so neither guarded nor synced:")
	for _, names := range profile.ListLocalNames(rules) {
		fmt.Fprintf(c.out, "  %s: %s\n", names.Reason, strings.Join(names.Patterns, " "))
	}
	if only := profile.Only(rules); only != nil {
		fmt.Fprintln(c.out, "  everything but:", strings.Join(only, " "))
	}
	if owners := profile.OwnerPatterns(rules); len(owners) > 0 {
		fmt.Fprintln(c.out, "Ignored by you:", plain.Line(strings.Join(owners, " ")))
	}
	fmt.Fprintln(c.out, "To change these: relic-sync ignore, relic-sync include, relic-sync rules edit")
	c.printPins(profile.Pins(rules))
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

func (c *cli) editRules(ctx context.Context, b app.Brain, _ []string) error {
	draft, err := b.RulesDraft()
	if err != nil {
		return err
	}
	return c.runEditor(draft.Path, draft.Text, func(edited []byte) error {
		plan, err := b.PlanRules(draft, edited)
		return c.carryOut(ctx, plan, err)
	})
}

const patternHelp = `A PATTERN is a path in the brain, and may have wildcards; put those in quotes. With no slash it matches at any depth.`

func newIgnoreCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "ignore PATTERN...",
		Short: "Stop syncing files, and leave them on every disk",
		Long: `Make files local, on every laptop: they are no longer synced, guarded or put back, and are deleted nowhere.
What the history already has of them stays there.

` + patternHelp,
		Example: "  relic-sync ignore PROJECTS/cache.json\n  relic-sync ignore '*.bak' build",
		Args:    cobra.MinimumNArgs(1),
		RunE: c.change(func(_ context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanPatterns(app.Patterns{Ignore: args})
		}),
	}
}

func newIncludeCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "include PATTERN...",
		Short: "Sync files that would stay on this laptop",
		Long: `Sync local files after all, on every laptop. relic-sync status lists them.

` + patternHelp + `
A credential file, database, lock or log is included only by a pattern that names its kind, such as .env or '*.log'.`,
		Example: "  relic-sync include config.yaml\n  relic-sync include 'PROJECTS/survey/*.log'",
		Args:    cobra.MinimumNArgs(1),
		RunE: c.change(func(_ context.Context, b app.Brain, args []string) (app.Plan, error) {
			return b.PlanPatterns(app.Patterns{Include: args})
		}),
	}
}
