package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/model/plain"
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
		RunE: c.read(func(b app.Brain, _ []string) error {
			if asJSON {
				return printJSONList(c.out, func(each func(diary.Revision) error) error { return b.Log(query, each) })
			}
			return c.printLog(b, query)
		}),
	}
	c.addWhenFlag(command, &query.Since, "since", "only the changes since `WHEN`")
	command.Flags().IntVarP(&query.Limit, "limit", "n", 0, "only the newest `N` changes")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

// The column of laptops' names starts narrow, and widens as the log streams.
const minMachineWidth, maxMachineWidth = 10, 32

func (c *cli) printLog(b app.Brain, query app.LogQuery) error {
	day, width := "", minMachineWidth
	err := b.Log(query, func(revision diary.Revision) error {
		if today := revision.Time.Local().Format("Monday 2006-01-02"); today != day {
			if day != "" {
				fmt.Fprintln(c.out)
			}
			day = today
			fmt.Fprintln(c.out, c.paint(bold, day))
		}
		width = max(width, min(uniseg.StringWidth(revision.Machine), maxMachineWidth))
		summary := revision.Summary
		if revision.ByOwner {
			summary += c.paint(dim, " (by the owner)")
		}
		_, err := fmt.Fprintf(c.out, "  %s  %s  %s  %s\n", revision.Time.Local().Format(time.TimeOnly),
			c.paint(yellow, revision.Commit.Short()), c.paint(cyan, pad(revision.Machine, width)), summary)
		for _, line := range revision.Details {
			fmt.Fprintln(c.out, "           ", c.paintDiff(line))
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

func newWhyCommand(c *cli) *cobra.Command {
	var words string
	var asJSON bool
	command := &cobra.Command{
		Use:   "why TEXT",
		Short: "Find when, where and from whom a memory was learned",
		Long: `Find the lines that have all these words, in any text file, whether still in the brain, archived or removed.

For each it says when it was added, on which laptop, by which host, and in which commit.
forget removes such lines alone; undo takes back the whole commit.`,
		Example:           "  relic-sync why green tea\n  relic-sync why 威士忌",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			words, err = wordsOf(args)
			return err
		},
		RunE: c.read(func(b app.Brain, _ []string) error {
			memories, err := b.Why(words)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(c.out, memories)
			case len(memories) == 0:
				return fmt.Errorf("no memory has or ever had %q; try fewer words, or see what was refused with: relic-sync rejected", words)
			}
			for i, memory := range memories {
				if i > 0 {
					fmt.Fprintln(c.out)
				}
				c.printMemory(memory)
			}
			if slices.ContainsFunc(memories, func(memory diary.Memory) bool { return len(memory.Paths) > 0 }) {
				fmt.Fprintln(c.out, c.paint(dim, "\nTo choose lines to remove, on every laptop: relic-sync forget "+diary.Quote(plain.Line(words))))
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (c *cli) printMemory(memory diary.Memory) {
	const longest = 500
	fmt.Fprintln(c.out, c.paint(bold, plain.Cut(memory.Text, longest)))
	added, host := memory.Added, ""
	if memory.Host != "" {
		host = " by " + memory.Host
	}
	switch {
	case added == nil:
		fmt.Fprintf(c.out, "  written%s, but in no commit yet; see: relic-sync secrets list\n", host)
	case added.First:
		fmt.Fprintf(c.out, "  written%s before the history began, %s\n", host, c.step(added))
	default:
		fmt.Fprintf(c.out, "  added%s to %s %s\n", host, diary.Name(added.Path), c.step(added))
	}
	if removed := memory.Removed; removed != nil {
		fmt.Fprintf(c.out, "  removed from %s %s\n", diary.Name(removed.Path), c.step(removed))
	}
	if len(memory.Paths) == 0 {
		fmt.Fprintln(c.out, "  now only in the history")
		return
	}
	fmt.Fprintln(c.out, "  now in", plain.Line(strings.Join(memory.Paths, ", ")))
	if added != nil && !added.First && slices.Contains(memory.Paths, added.Path) {
		fmt.Fprintln(c.out, c.paint(dim, "  to take that commit back: relic-sync undo "+added.Commit.Short()))
	}
}

func (c *cli) step(step *diary.Step) string {
	return fmt.Sprintf("at %s on %s, in commit %s", when.Format(step.Time), step.Machine, c.paint(yellow, step.Commit.Short()))
}
