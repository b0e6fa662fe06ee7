package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/spf13/cobra"
)

const noBrains = "No brain is set up on this machine; start with: relic-sync init FOLDER"

func newRunCommand(c *cli) *cobra.Command {
	command := &cobra.Command{
		Use:   "run [FOLDER]",
		Short: "Guard, commit and sync the brain until stopped",
		Long: `Guard, commit and sync the brain until stopped with Ctrl-C, printing a line for each commit and rejection.

A folder that is not set up is adopted first; an empty or missing one gets a starter brain.
With several brains and none chosen, it runs them all. "relic-sync service install" does that in the background at every login.`,
		Example: "  relic-sync run ./brain\n  relic-sync run --all",
		Args:    cobra.MaximumNArgs(1),
	}
	all := c.allFlag(command, "run every brain of this laptop, also those that are set up later")
	command.RunE = c.onLaptop(func(ctx context.Context, laptop app.Laptop, args []string) error {
		if *all || len(args) == 0 && laptop.Several() {
			return laptop.ServeAll(ctx, c.out)
		}
		folder, err := laptop.Folder(optional(args, 0))
		if err != nil {
			return err
		}
		return app.Serve(ctx, folder, c.out)
	})
	return command
}

func newSyncCommand(c *cli) *cobra.Command {
	command := &cobra.Command{
		Use:   "sync",
		Short: "Commit what is in the folder now, and sync with every remote",
		Long: `Judge and commit what is in the folder now, then fetch, merge and push every remote.

It exits 1 if a remote failed; what was committed stays, and is pushed next time.`,
		Example: "  relic-sync sync\n  relic-sync sync --all",
		Args:    cobra.NoArgs,
	}
	all := c.allFlag(command, "sync every brain of this laptop; one that fails stops no other")
	command.RunE = c.onLaptop(func(ctx context.Context, laptop app.Laptop, _ []string) error {
		if *all {
			return c.syncAll(ctx, laptop)
		}
		b, err := laptop.Brain()
		if err != nil {
			return err
		}
		synced, err := b.Sync(ctx)
		if err == nil {
			fmt.Fprintln(c.out, describeSync(synced))
		}
		return err
	})
	return command
}

func (c *cli) syncAll(ctx context.Context, laptop app.Laptop) error {
	outcomes, err := laptop.SyncAll(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if len(outcomes) == 0 && err == nil {
		fmt.Fprintln(c.out, noBrains)
	}
	failed := 0
	for _, outcome := range outcomes {
		out, text := c.out, describeSync(outcome.Synced)
		if outcome.Err != nil {
			out, text = c.errOut, outcome.Err.Error()
			failed++
		}
		fmt.Fprintf(out, "[%s] %s\n", plain.Line(outcome.Brain), plain.Text(app.NameBrain(text, outcome.Brain)))
	}
	if failed > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %s could not be synced", failed, plain.Count(len(outcomes), "brain", "brains")))
	}
	return err
}

func describeSync(synced app.Synced) string {
	if until := synced.PausedUntil; until != nil {
		return "Paused until " + when.Format(*until) + ": the folder's versions are kept on this laptop, and nothing was judged or synced."
	}
	summary := "In sync with " + plain.Count(synced.Remotes, "remote", "remotes")
	if synced.Unwritten {
		summary = "Exchanged with " + plain.Count(synced.Remotes, "remote", "remotes")
	}
	if synced.Remotes == 0 {
		summary = "Saved in the history; there is no remote to sync with"
	}
	if synced.Held > 0 {
		summary += ", but " + plain.Count(synced.Held, "file is", "files are") + " held back; see: relic-sync secrets list"
	}
	if synced.Unwritten {
		summary += "; not every file could be written here, see: relic-sync status"
	}
	return summary + "."
}

func newCheckCommand(c *cli) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "check",
		Short: "Say what the guard would do with the folder as it is, and change nothing",
		Long: `Judge the changes that are not in the history yet, without committing or putting back any.

It exits 1 if anything would be rejected now.`,
		Example: "  relic-sync check\n  relic-sync check --json",
		Args:    cobra.NoArgs,
		RunE: c.onBrain(func(_ context.Context, b app.Brain, _ []string) error {
			report, err := b.Check()
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(c.out, report)
			} else {
				c.printCheck(report)
			}
			if report.Rejected > 0 && report.PausedUntil == nil && (err == nil || readerLeft(err)) {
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
	if until := report.PausedUntil; until != nil {
		fmt.Fprintf(c.out, "Paused until %s, so nothing is rejected now. This is what the guard would do then.\n", when.Format(*until))
	}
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
