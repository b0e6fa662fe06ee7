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

Each has its time, its commit and the laptop that made it, then the memories it added (+) or dropped (-).

With --memories there are only those, each whole. A memory that was archived, moved, reformatted or brought back is neither.`,
		Example:           "  relic-sync log --memories --since \"this week\"\n  relic-sync log -n 10\n  relic-sync log MEMORY.md --since yesterday\n  relic-sync log | less",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completePaths,
		PreRunE: func(_ *cobra.Command, args []string) error {
			query.Path, query.WithDetails = optional(args, 0), true
			return checkLimit(query.Limit, "changes")
		},
		RunE: c.read(func(b app.Brain, _ []string) error {
			if asJSON {
				return printJSONList(c.out, func(each func(diary.Revision) error) error { return b.Log(query, each) })
			}
			if query.OnlyMemories {
				return c.printMemories(b, query)
			}
			return c.printLog(b, query)
		}),
	}
	c.addWhenFlag(command, &query.Since, "since", "only the changes since `WHEN`")
	command.Flags().BoolVar(&query.OnlyMemories, "memories", false, "only what was learned and dropped")
	command.Flags().IntVarP(&query.Limit, "limit", "n", 0, "only the newest `N` changes")
	command.Flags().BoolVar(&query.Paused, "paused", false, "list the versions that were kept on this laptop during pauses")
	command.MarkFlagsMutuallyExclusive("memories", "paused")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

// The column of laptops' names starts narrow, and widens as the log streams.
const minMachineWidth, maxMachineWidth = 10, 32

// logColumns prints what comes before a change's text: its day, time, commit and laptop.
type logColumns struct {
	*cli
	day   string
	width int
}

// begin starts a revision's first line, and returns the blanks that reach as far.
func (l *logColumns) begin(revision diary.Revision) (indent string) {
	if today := revision.Time.Local().Format("Monday 2006-01-02"); today != l.day {
		if l.day != "" {
			fmt.Fprintln(l.out)
		}
		l.day = today
		fmt.Fprintln(l.out, l.paint(bold, today))
	}
	l.width = max(l.width, minMachineWidth, min(uniseg.StringWidth(revision.Machine), maxMachineWidth))
	const columns = "  %s  %s  %s  "
	clock, commit, machine := revision.Time.Local().Format(time.TimeOnly), revision.Commit.Short(), pad(revision.Machine, l.width)
	fmt.Fprintf(l.out, columns, clock, l.paint(yellow, commit), l.paint(cyan, machine))
	return pad("", uniseg.StringWidth(fmt.Sprintf(columns, clock, commit, machine)))
}

func (c *cli) byOwner(revision diary.Revision) string {
	if revision.ByOwner {
		return c.paint(dim, " (by the owner)")
	}
	return ""
}

func (c *cli) printLog(b app.Brain, query app.LogQuery) error {
	columns := logColumns{cli: c}
	err := b.Log(query, func(revision diary.Revision) error {
		columns.begin(revision)
		_, err := fmt.Fprintln(c.out, revision.Summary+c.byOwner(revision))
		for _, line := range revision.Details {
			fmt.Fprintln(c.out, "           ", c.paintDiff(line))
		}
		return err
	})
	if err == nil && columns.day == "" {
		fmt.Fprintln(c.errOut, "Nothing has changed since then.")
	}
	return err
}

func (c *cli) printMemories(b app.Brain, query app.LogQuery) error {
	columns, learned, dropped := logColumns{cli: c}, 0, 0
	err := b.Log(query, func(revision diary.Revision) (err error) {
		lead, indent := "", columns.begin(revision)
		for i, fact := range slices.Concat(revision.Learned, revision.Dropped) {
			mark, where := "+ ", ""
			if i >= len(revision.Learned) {
				mark = "- "
			}
			if fact.Path != "MEMORY.md" && fact.Path != query.Path {
				where = c.paint(dim, " ("+diary.Name(fact.Path)+")")
			}
			_, err = fmt.Fprintln(c.out, lead+c.paintDiff(mark+fact.String())+where+c.byOwner(revision))
			lead = indent
		}
		learned, dropped = learned+len(revision.Learned), dropped+len(revision.Dropped)
		return err
	})
	switch {
	case err != nil:
	case learned+dropped > 0:
		fmt.Fprintf(c.errOut, "\n%s learned, %d dropped.\n", plain.Count(learned, "memory", "memories"), dropped)
	case query.Since != "":
		fmt.Fprintln(c.errOut, "Nothing was learned or dropped since then.")
	default:
		fmt.Fprintln(c.errOut, "Nothing has been learned or dropped since the history began.")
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
	again := ""
	if memory.Earlier != nil {
		again = " again"
		fmt.Fprintf(c.out, "  first in %s %s, and removed later\n", diary.Name(memory.Earlier.Path), c.step(memory.Earlier))
	}
	switch {
	case added == nil:
		fmt.Fprintf(c.out, "  written%s, but in no commit yet; see: relic-sync secrets list\n", host)
	case added.First:
		fmt.Fprintf(c.out, "  written%s before the history began, %s\n", host, c.step(added))
	default:
		fmt.Fprintf(c.out, "  added%s%s to %s %s\n", again, host, diary.Name(added.Path), c.step(added))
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
