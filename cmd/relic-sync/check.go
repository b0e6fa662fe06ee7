package main

import (
	"context"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/spf13/cobra"
)

func newCheckCommand(c *cli) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "check",
		Short: "Say what the guard would do with the folder as it is, and change nothing",
		Long: `Judge the changes that are not in the history yet, without committing or putting back any.

It exits 1 if anything would be rejected.`,
		Example: "  relic-sync check\n  relic-sync check --json",
		Args:    cobra.NoArgs,
		RunE: c.onBrain(func(_ context.Context, b app.Brain, _ []string) error {
			report, err := b.Check()
			if err != nil {
				return err
			}
			if asJSON {
				keepMessages(report.Problems)
				err = printJSON(c.out, report)
			} else {
				c.printCheck(report)
			}
			if report.Rejected > 0 && (err == nil || readerLeft(err)) {
				return errReported
			}
			return err
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, for programs")
	return command
}

func (c *cli) printCheck(report app.Check) {
	styles := map[app.Verdict]colour{app.WouldAccept: green, app.WouldHold: yellow, app.WouldReject: red}
	for _, change := range report.Changes {
		fmt.Fprintln(c.out, c.paint(styles[change.Verdict], "would "+string(change.Verdict)), plain.Line(change.Headline))
		for _, detail := range change.Details {
			fmt.Fprintln(c.out, "  "+plain.Line(detail))
		}
	}
	for _, problem := range report.Problems {
		fmt.Fprintln(c.out, c.paint(yellow, "would skip"), plain.Line(problem.Path+": "+problem.Message))
	}
	if len(report.Changes) == 0 {
		fmt.Fprintln(c.out, "Nothing has changed since the guard last looked.")
		return
	}
	fmt.Fprintf(c.out, "%d of %s would be rejected. Nothing was changed.\n", report.Rejected, plain.Count(len(report.Changes), "change", "changes"))
}
