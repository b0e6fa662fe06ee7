package main

import (
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/snapshot"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/rivo/uniseg"
	"github.com/spf13/cobra"
)

func newLogCommand(a *app) *cobra.Command {
	var since string
	var limit int
	var asJSON bool
	command := &cobra.Command{
		Use:     "log [PATH]",
		GroupID: groupHistory,
		Short:   "Read the brain's diary: what was learned, by whom, on which laptop",
		Long: `List the changes to the brain, or to one file or folder, newest first.

Each has its time, its commit and the laptop that made it, then the memories it added (+) or dropped (-).`,
		Example:           "  relic-sync log -n 10\n  relic-sync log MEMORY.md --since yesterday\n  relic-sync log | less",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completePaths,
		RunE: func(_ *cobra.Command, args []string) error {
			if limit < 0 {
				return usagef("--limit takes a number of changes, not %d", limit)
			}
			return a.read(func(out io.Writer, view *history.View) error {
				filter, err := logFilter(view, args, since)
				if err != nil {
					return err
				}
				events := atMost(limit, diary.Log(view, filter))
				if asJSON {
					return printJSONList(out, events)
				}
				return a.printDiary(out, view, events)
			})
		},
	}
	a.addWhenFlag(command, &since, "since", "only the changes since `WHEN`")
	command.Flags().IntVarP(&limit, "limit", "n", 0, "only the newest `N` changes")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func logFilter(view *history.View, args []string, since string) (diary.Filter, error) {
	paths, err := knownPaths(view, args)
	if err != nil {
		return diary.Filter{}, err
	}
	filter := diary.Filter{Path: paths[0]}
	if span, isTime := when.Parse(since, time.Now()); isTime {
		filter.Since = span.Start.Truncate(time.Second)
	} else if since != "" {
		var start snapshot.Snapshot
		start, err = snapshot.Find(view, since, time.Now())
		filter.After = start.Commit
	}
	return filter, err
}

func (a *app) printDiary(out io.Writer, view *history.View, events iter.Seq2[diary.Revision, error]) error {
	day, width := "", 10
	for event, err := range events {
		if err != nil {
			return err
		}
		story, err := diary.Details(view, event)
		if err != nil {
			return err
		}
		if today := event.Time.Local().Format("Monday 2006-01-02"); today != day {
			if day != "" {
				fmt.Fprintln(out)
			}
			day = today
			fmt.Fprintln(out, a.paint(bold, day))
		}
		// The log streams, so a column can only widen as it goes.
		width = max(width, min(uniseg.StringWidth(event.Machine), 32))
		summary := event.Summary
		if event.ByOwner {
			summary += a.paint(dim, " (by the owner)")
		}
		if _, err := fmt.Fprintf(out, "  %s  %s  %s  %s\n", event.Time.Local().Format(time.TimeOnly),
			a.paint(yellow, event.Commit.Short()), a.paint(cyan, pad(event.Machine, width)), summary); err != nil {
			return err
		}
		for _, line := range story {
			fmt.Fprintln(out, "           ", a.paintDiff(line))
		}
	}
	if day == "" {
		fmt.Fprintln(a.errOut, "Nothing has changed since then.")
	}
	return nil
}

// pad fills text to a width in columns, of which a Chinese character takes two.
func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-uniseg.StringWidth(text)))
}
