package main

import (
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// diffLines returns the body of a change's unified diff, safe to print.
func diffLines(view *history.View, change brain.Change) (iter.Seq[string], error) {
	if change.Old.ID == change.New.ID {
		return slices.Values([]string{`\ Only the permission to run it differs`}), nil
	}
	old, err := view.Repo.ReadBlob(change.Old.ID)
	if err != nil {
		return nil, err
	}
	next, err := view.Repo.ReadBlob(change.New.ID)
	return diary.Diff(old, next), err
}

// printDiff writes a change as a unified diff whose sides have these labels.
func (a *app) printDiff(out io.Writer, view *history.View, change brain.Change, before, after string) error {
	lines, err := diffLines(view, change)
	if err != nil {
		return err
	}
	side := func(mark, label string, file brain.File) string {
		if !file.Exists() {
			label += " (no such file)"
		}
		return a.paint(bold, mark+" "+label)
	}
	fmt.Fprintf(out, "%s\n%s\n", side("---", before, change.Old), side("+++", after, change.New))
	for line := range lines {
		if _, err := fmt.Fprintln(out, a.paintDiff(line)); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) paintDiff(line string) string {
	switch line[0] {
	case '+':
		return a.paint(green, line)
	case '-':
		return a.paint(red, line)
	case '@':
		return a.paint(cyan, line)
	}
	return line
}
