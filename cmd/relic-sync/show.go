package main

import (
	"fmt"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/spf13/cobra"
)

func newShowCommand(c *cli) *cobra.Command {
	var at string
	command := &cobra.Command{
		Use:   "show PATH",
		Short: "Print a file as it is or was, or list a folder",
		Long: `Print a file from the history, or list the files of a folder.

Into a pipe or a file go the exact bytes, unless the file is held back for a credential, or the version is a pause's.
Then, and on a terminal, credentials are masked. On a terminal, control characters are escaped too.`,
		Example:           "  relic-sync show MEMORY.md --at yesterday\n  relic-sync show SOUL.md --at 1a2b3c4 > old-soul.md",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.completePaths,
		RunE: c.read(func(b app.Brain, args []string) error {
			contents, err := b.Show(args[0], at)
			if err != nil {
				return err
			}
			if contents.Masked {
				fmt.Fprintln(c.errOut, plain.Line(contents.Path), "is held back, so its credentials are masked here; the file in the brain has them.")
			}
			for _, name := range contents.Files {
				fmt.Fprintln(c.out, plain.Line(name))
			}
			return c.printData(contents.Path, contents.Data)
		}),
	}
	c.addWhenFlag(command, &at, "at", "as it was at `WHEN`")
	return command
}

func (c *cli) printData(path string, data []byte) error {
	if isTerminal(c.out) {
		if text.IsBinary(data) {
			return fmt.Errorf("%s is not text; send it to a file with >", path)
		}
		data = []byte(plain.Text(text.Of(data)))
	}
	_, err := c.out.Write(data)
	return err
}

func newDiffCommand(c *cli) *cobra.Command {
	var query app.DiffQuery
	command := &cobra.Command{
		Use:   "diff [PATH [OTHER]]",
		Short: "Show what changed, line by line",
		Long: `Show what changed in the brain, or in one file or folder.

With --at, that is all that changed since then. Without, it is what is not yet saved, or else the last change.
Given two files, such as a file and its conflict copy, it compares them.`,
		Example: `  relic-sync diff MEMORY.md --at "2h ago"
  relic-sync diff --commit 1a2b3c4
  relic-sync diff README.md README.conflict-1a2b3c4.md`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: c.completePaths,
		PreRunE: func(_ *cobra.Command, args []string) error {
			if query.Path, query.Other = optional(args, 0), optional(args, 1); query.Other != "" && query.At+query.Commit != "" {
				return usagef("two files are compared as they are now; with --at or --commit, name one path")
			}
			return nil
		},
		RunE: c.read(func(b app.Brain, _ []string) error {
			differs := false
			err := b.Diff(query, func(diff app.FileDiff) error {
				differs = true
				return c.printDiff(diff)
			})
			if err == nil && !differs {
				fmt.Fprintln(c.errOut, "There is no difference.")
			}
			return err
		}),
	}
	c.addWhenFlag(command, &query.At, "at", "compare with `WHEN`")
	command.Flags().StringVar(&query.Commit, "commit", "", "show the one change that has this `ID`")
	_ = command.RegisterFlagCompletionFunc("commit", c.completeCommits)
	command.MarkFlagsMutuallyExclusive("at", "commit")
	return command
}

func (c *cli) printDiff(diff app.FileDiff) error {
	side := func(label string, file brain.File) string {
		if !file.Exists() {
			label += " (no such file)"
		}
		return c.paint(bold, label)
	}
	fmt.Fprintf(c.out, "%s\n%s\n", side("--- "+diff.Before, diff.Old), side("+++ "+diff.After, diff.New))
	for line := range diff.Lines {
		if _, err := fmt.Fprintln(c.out, c.paintDiff(line)); err != nil {
			return err
		}
	}
	return nil
}

func (c *cli) paintDiff(line string) string {
	switch line[0] {
	case '+':
		return c.paint(green, line)
	case '-':
		return c.paint(red, line)
	case '@':
		return c.paint(cyan, line)
	}
	return line
}
