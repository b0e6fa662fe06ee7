package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/bundle"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/spf13/cobra"
)

func newExportCommand(c *cli) *cobra.Command {
	var export app.Export
	var level, format string
	command := &cobra.Command{
		Use:   "export OUT",
		Short: "Copy the brain into one .relic file, or into a soul/1 folder",
		Long: `Copy the brain into one .relic file (a zip), or into a soul/1 folder.

  soul      who the AI is, who you are, and its memories
  standard  also its skills and projects
  full      everything, with whole conversations (never in a soul/1 folder)

A credential in any of it stops the export.`,
		Example: `  relic-sync export backup.relic --level full
  relic-sync export march.relic --at 2026-03-31
  relic-sync export ./soul --format soul`,
		Args: cobra.ExactArgs(1),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if export.Level, err = bundle.ParseLevel(level); err != nil {
				return usagef("%v", err)
			}
			if export.AsSoul = format == "soul"; !export.AsSoul && format != "relic" {
				return usagef("--format takes relic or soul, not %q", format)
			}
			export.Out, err = app.LocalPath(args[0])
			return err
		},
		RunE: c.change(func(ctx context.Context, b app.Brain, _ []string) (app.Plan, error) {
			return b.PlanExport(ctx, export)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&level, "level", string(bundle.Standard), "the `LEVEL` to export: soul, standard or full")
	flags.StringVar(&format, "format", "relic", "the `kind` of copy: relic or soul")
	flags.StringVar(&export.At, "at", "", "the brain as it was at `WHEN`: "+when.Examples)
	flags.BoolVar(&export.AllowSecrets, "allow-secrets", false, "export even if a file has a credential")
	offer(command, "level", "soul", "standard", "full")
	offer(command, "format", "relic", "soul")
	return command
}

func newImportCommand(c *cli) *cobra.Command {
	var request app.Import
	var soul string
	command := &cobra.Command{
		Use:   "import IN",
		Short: "Unite a .relic file, a brain folder or a soul/1 bundle with this brain",
		Long: `Unite a .relic file, a brain folder or a soul/1 bundle with this brain.

Whatever either has stays. In a clash your file keeps its name and the other is kept as a copy.
A soul/1 bundle is converted for a Relic brain, and its originals are archived.
Importing the same contents a second time changes nothing.`,
		Example: `  relic-sync import backup.relic
  relic-sync import ~/old-laptop/brain --soul local`,
		Args: cobra.ExactArgs(1),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			request.In = args[0]
			request.Soul, err = parseSide(soul)
			return err
		},
		RunE: c.change(func(ctx context.Context, b app.Brain, _ []string) (app.Plan, error) {
			plan, err := b.PlanImport(ctx, request)
			if !errors.Is(err, brain.OtherSoul) || !c.canAsk() {
				return plan, err
			}
			if request.Soul, err = c.askSide(ctx, err); err != nil {
				return plan, err
			}
			return b.PlanImport(ctx, request)
		}),
	}
	command.Flags().StringVar(&soul, "soul", "", "if IN has another name or mission, keep this `side`'s: local, or remote for IN's")
	command.Flags().BoolVar(&request.Again, "again", false, "unite IN even if it was imported before")
	offer(command, "soul", "local", "remote")
	return command
}

func (c *cli) printTallies(tallies []bundle.Tally) {
	for _, t := range tallies {
		line := fmt.Sprintf("%-12s %s", t.Category+":", plain.Count(t.Items, "item", "items"))
		if t.Items > 0 || t.New > 0 {
			line += fmt.Sprintf(", %d new", t.New)
		}
		fmt.Fprintln(c.out, line)
	}
}
