package main

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/snapshot"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/spf13/cobra"
)

func newDiffCommand(a *app) *cobra.Command {
	var at, commit string
	command := &cobra.Command{
		Use:     "diff [PATH [OTHER]]",
		GroupID: groupHistory,
		Short:   "Show what changed, line by line",
		Long: `Show what changed in the brain, or in one file or folder.

With --at, that is all that changed since then. Without, it is what is not yet saved, or else the last change.
Given two files, such as a file and its conflict copy, it compares them.`,
		Example: `  relic-sync diff MEMORY.md --at "2h ago"
  relic-sync diff --commit 1a2b3c4
  relic-sync diff README.md README.conflict-1a2b3c4.md`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: a.completePaths,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 2 && at+commit != "" {
				return usagef("two files are compared as they are now; with --at or --commit, name one path")
			}
			return a.read(func(out io.Writer, view *history.View) error {
				if len(args) == 2 {
					return a.diffFiles(out, view, args[0], args[1])
				}
				return a.diff(out, view, args, at, commit)
			})
		},
	}
	a.addWhenFlag(command, &at, "at", "compare with `WHEN`")
	command.Flags().StringVar(&commit, "commit", "", "show the one change that has this `ID`")
	_ = command.RegisterFlagCompletionFunc("commit", a.completeCommits)
	command.MarkFlagsMutuallyExclusive("at", "commit")
	return command
}

// comparison is how two states differ, and what to call them.
type comparison struct {
	changes       []brain.Change
	before, after string
}

func (a *app) diff(out io.Writer, view *history.View, args []string, at, commit string) error {
	paths, err := knownPaths(view, args)
	if unknown, ok := errors.AsType[unknownPath](err); ok && brain.CheckPath(unknown.path) == nil {
		if unsaved, _ := diary.Unsaved(view, unknown.path); len(unsaved) > 0 {
			paths, err = []string{unknown.path}, nil
		}
	}
	if err != nil {
		return err
	}
	var compared comparison
	switch {
	case at != "":
		compared, err = changesSince(view, paths[0], at)
	case commit != "":
		compared, err = changesOfCommit(view, paths[0], commit)
	default:
		compared, err = latestChanges(view, paths[0])
	}
	if err != nil {
		return err
	}
	for _, change := range compared.changes {
		name := diary.Name(change.Path)
		if err := a.printDiff(out, view, change, name+"\t"+compared.before, name+"\t"+compared.after); err != nil {
			return err
		}
	}
	if len(compared.changes) == 0 {
		fmt.Fprintln(a.errOut, "There is no difference.")
	}
	return nil
}

func changesSince(view *history.View, path, at string) (comparison, error) {
	then, err := snapshot.Find(view, at, time.Now())
	if err != nil {
		return comparison{}, err
	}
	changes, err := diary.Since(view, then.Tree, path)
	return comparison{changes, then.Label, "now"}, err
}

func changesOfCommit(view *history.View, path, id string) (comparison, error) {
	commit, err := snapshot.Commit(view, id)
	if err != nil {
		return comparison{}, err
	}
	event, err := diary.Describe(view, commit, path)
	return changesOfEvent(event), err
}

func changesOfEvent(event diary.Revision) comparison {
	return comparison{event.Changes, "before", fmt.Sprintf("commit %s, %s, on %s", event.Commit.Short(), stamp(event.Time), event.Machine)}
}

func latestChanges(view *history.View, path string) (comparison, error) {
	unsaved, err := diary.Unsaved(view, path)
	if err != nil || len(unsaved) > 0 {
		return comparison{unsaved, "saved", "not yet saved"}, err
	}
	event, _, err := diary.LastChange(view, path)
	if len(event.Parents) == 0 {
		return comparison{}, err
	}
	return changesOfEvent(event), err
}

func (a *app) diffFiles(out io.Writer, view *history.View, first, second string) error {
	var change brain.Change
	var err error
	if first, change.Old, err = knownFile(view, first); err != nil {
		return err
	}
	if second, change.New, err = knownFile(view, second); err != nil {
		return err
	}
	if change.Old == change.New {
		fmt.Fprintln(a.errOut, "There is no difference.")
		return nil
	}
	return a.printDiff(out, view, change, diary.Name(first), diary.Name(second))
}
