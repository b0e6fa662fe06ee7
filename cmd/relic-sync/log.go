package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/rivo/uniseg"
	"github.com/spf13/cobra"
)

func newLogCommand(c *cli) *cobra.Command {
	var query app.LogQuery
	var asJSON bool
	command := &cobra.Command{
		Use:   "log [PATH]",
		Short: "Read the brain's diary: what was learned, by whom, on which laptop",
		Long: `List the changes to the brain, or to one file or folder, newest first.

Each has its time, its commit and the laptop that made it, then the memories it added (+) or dropped (-).`,
		Example:           "  relic-sync log -n 10\n  relic-sync log MEMORY.md --since yesterday\n  relic-sync log | less",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completePaths,
		PreRunE: func(_ *cobra.Command, args []string) error {
			query.Path, query.WithDetails = optional(args, 0), !asJSON
			return checkLimit(query.Limit, "changes")
		},
		RunE: c.read(func(out io.Writer, b app.Brain, _ []string) error {
			if asJSON {
				return printJSONList(out, func(each func(diary.Revision) error) error { return b.Log(query, each) })
			}
			return c.printLog(out, b, query)
		}),
	}
	c.addWhenFlag(command, &query.Since, "since", "only the changes since `WHEN`")
	command.Flags().IntVarP(&query.Limit, "limit", "n", 0, "only the newest `N` changes")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

// The column of laptops' names starts narrow, and widens as the log streams.
const minMachineWidth, maxMachineWidth = 10, 32

func (c *cli) printLog(out io.Writer, b app.Brain, query app.LogQuery) error {
	day, width := "", minMachineWidth
	err := b.Log(query, func(revision diary.Revision) error {
		if today := revision.Time.Local().Format("Monday 2006-01-02"); today != day {
			if day != "" {
				fmt.Fprintln(out)
			}
			day = today
			fmt.Fprintln(out, c.paint(bold, day))
		}
		width = max(width, min(uniseg.StringWidth(revision.Machine), maxMachineWidth))
		summary := revision.Summary
		if revision.ByOwner {
			summary += c.paint(dim, " (by the owner)")
		}
		_, err := fmt.Fprintf(out, "  %s  %s  %s  %s\n", revision.Time.Local().Format(time.TimeOnly),
			c.paint(yellow, revision.Commit.Short()), c.paint(cyan, pad(revision.Machine, width)), summary)
		for _, line := range revision.Details {
			fmt.Fprintln(out, "           ", c.paintDiff(line))
		}
		return err
	})
	if err == nil && day == "" {
		fmt.Fprintln(c.errOut, "Nothing has changed since then.")
	}
	return err
}

// pad fills text to a width in columns, of which a Chinese character takes two.
func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-uniseg.StringWidth(text)))
}
