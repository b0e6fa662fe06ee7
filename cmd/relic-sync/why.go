package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/spf13/cobra"
)

func newWhyCommand(c *cli) *cobra.Command {
	var words string
	var asJSON bool
	command := &cobra.Command{
		Use:   "why TEXT",
		Short: "Find when, where and from whom a memory was learned",
		Long: `Find the memories that have all these words, whether still in the brain, archived or removed.

For each it says when it was added, on which laptop, by which host, and in which commit, so that undo can take it back.`,
		Example:           "  relic-sync why green tea\n  relic-sync why 威士忌",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		PreRunE: func(_ *cobra.Command, args []string) error {
			if words = strings.TrimSpace(strings.Join(args, " ")); words == "" {
				return usagef("give a word or two of the memory")
			}
			return nil
		},
		RunE: c.read(func(out io.Writer, b app.Brain, _ []string) error {
			memories, err := b.Why(words)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(out, memories)
			case len(memories) == 0:
				return fmt.Errorf("no memory has or ever had %q; try fewer words, or see what was refused with: relic-sync rejected", words)
			}
			for i, memory := range memories {
				if i > 0 {
					fmt.Fprintln(out)
				}
				c.printMemory(out, memory)
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (c *cli) printMemory(out io.Writer, memory diary.Memory) {
	const longest = 500
	fmt.Fprintln(out, c.paint(bold, plain.Cut(memory.Text, longest)))
	added, host := memory.Added, ""
	if memory.Host != "" {
		host = " by " + memory.Host
	}
	switch {
	case added == nil:
		fmt.Fprintf(out, "  written%s, but in no commit yet; see: relic-sync secrets list\n", host)
	case added.First:
		fmt.Fprintf(out, "  written%s before the history began, %s\n", host, c.step(added))
	default:
		fmt.Fprintf(out, "  added%s to %s %s\n", host, diary.Name(added.Path), c.step(added))
	}
	if removed := memory.Removed; removed != nil {
		fmt.Fprintf(out, "  removed from %s %s\n", diary.Name(removed.Path), c.step(removed))
	}
	if len(memory.Paths) == 0 {
		fmt.Fprintln(out, "  now only in the history")
		return
	}
	fmt.Fprintln(out, "  now in", plain.Line(strings.Join(memory.Paths, ", ")))
	if added != nil && !added.First && slices.Contains(memory.Paths, added.Path) {
		fmt.Fprintln(out, c.paint(dim, "  to take that commit back: relic-sync undo "+added.Commit.Short()))
	}
}

func (c *cli) step(step *diary.Step) string {
	return fmt.Sprintf("at %s on %s, in commit %s", when.Format(step.Time), step.Machine, c.paint(yellow, step.Commit.Short()))
}
