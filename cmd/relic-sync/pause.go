package main

import (
	"context"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/spf13/cobra"
)

func newPauseCommand(c *cli) *cobra.Command {
	length := app.DefaultPause
	return &cobra.Command{
		Use:   "pause [DURATION]",
		Short: "Call the guard off for a while, to tidy the brain by hand",
		Long: `Call the guard off on this laptop, for an hour unless you say otherwise. Nothing is put back, synced or denied by a hook.

Every version is still kept here: log lists them, and restore brings one back. relic-sync resume commits the net change as
yours. If the time runs out first, the guard judges it as usual. Pausing again makes the pause last that long from now.`,
		Example:           "  relic-sync pause\n  relic-sync pause 30m\n  relic-sync pause 2 hours",
		ValidArgsFunction: cobra.FixedCompletions([]string{"30m", "2h", "1d"}, cobra.ShellCompDirectiveNoFileComp),
		PreRunE: func(_ *cobra.Command, args []string) error {
			typed, ok := strings.Join(args, " "), true
			if typed != "" {
				length, ok = when.Length(typed, time.Now())
			}
			if !ok {
				return usagef(`%q is not a length of time; give one with its unit, such as 30m, 2h, "90 minutes" or 1d`, typed)
			}
			return nil
		},
		RunE: c.change(func(ctx context.Context, b app.Brain, _ []string) (app.Plan, error) { return b.PlanPause(ctx, length) }),
	}
}

func newResumeCommand(c *cli) *cobra.Command {
	return &cobra.Command{
		Use:   "resume",
		Short: "End a pause, and keep what was changed in it as yours",
		Long: `Show the net change since relic-sync pause, commit it as the owner's, and guard and sync again.

It is one commit, which relic-sync undo takes back. The versions in between stay on this laptop: relic-sync log --paused`,
		Example: "  relic-sync resume",
		Args:    cobra.NoArgs,
		RunE:    c.change(func(ctx context.Context, b app.Brain, _ []string) (app.Plan, error) { return b.PlanResume(ctx) }),
	}
}

// pauseLines is empty unless the brain is paused.
func pauseLines(until *time.Time) []statusLine {
	if until == nil {
		return nil
	}
	return []statusLine{
		{yellow, "until " + when.Format(*until) + ", so nothing is put back or synced"},
		{dim, "see what has changed with: relic-sync diff; keep it with: relic-sync resume"},
	}
}
