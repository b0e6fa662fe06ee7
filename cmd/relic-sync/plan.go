package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
)

// A preview should fit on a screen or two.
const (
	previewedFiles = 40
	previewedDiffs = 8
	previewedLines = 40
	previewedWidth = 300
	previewedItems = 10
)

// change runs a command that is one plan.
func (c *cli) change(makePlan func(ctx context.Context, b app.Brain, args []string) (app.Plan, error)) runE {
	return c.onBrain(func(ctx context.Context, b app.Brain, args []string) error {
		plan, err := makePlan(ctx, b, args)
		return c.carryOut(ctx, plan, err)
	})
}

// carryOut shows a plan, asks its question and applies it. Of one that could not be made, it shows the notes.
func (c *cli) carryOut(ctx context.Context, plan app.Plan, planErr error) error {
	defer plan.Close()
	c.printTallies(plan.Tallies)
	c.printNotes(plan.Notes)
	if planErr != nil {
		return planErr
	}
	if plan.Nothing != "" {
		fmt.Fprintln(c.out, "Nothing to do:", plain.Text(plan.Nothing))
		return nil
	}
	if err := c.preview(&plan); err != nil {
		return err
	}
	if plan.Question != "" {
		if err := c.confirm(ctx, plan.Question); err != nil {
			return err
		}
	}
	outcome, err := plan.Apply(ctx)
	if err == nil && outcome != "" {
		fmt.Fprintln(c.out, plain.Line(outcome))
	}
	if err != nil {
		return err
	}
	return c.offer(ctx, plan.Offers)
}

// offer carries out each offer that is called for and agreed to. To decline one is no failure.
func (c *cli) offer(ctx context.Context, offers []app.Offer) (failures error) {
	for _, offer := range offers {
		plan, err := offer.Plan(ctx)
		if err == nil && plan.Nothing != "" {
			c.printNotes(plan.Notes)
			continue
		}
		fmt.Fprintln(c.out)
		switch err = c.carryOut(ctx, plan, err); {
		case ctx.Err() != nil:
			return err
		case errors.Is(err, errDeclined):
			fmt.Fprintf(c.out, "As for the %s, %v.\n", offer.Kind, err)
		default:
			failures = errors.Join(failures, err)
		}
	}
	return failures
}

func (c *cli) printNotes(notes []app.Note) {
	skipped := 0
	for _, note := range notes {
		switch note.Level {
		case app.Warning:
			fmt.Fprintln(c.errOut, plain.Text(note.Text))
		case app.Skipped:
			if skipped++; skipped <= previewedFiles {
				fmt.Fprintln(c.out, c.paint(yellow, plain.Line(note.Text)))
			}
		default:
			fmt.Fprintln(c.out, plain.Line(note.Text))
		}
		for _, item := range note.Items[:min(len(note.Items), previewedItems)] {
			fmt.Fprintln(c.out, " ", plain.Line(item))
		}
		if rest := len(note.Items) - previewedItems; rest > 0 {
			fmt.Fprintf(c.out, "  and %d more\n", rest)
		}
	}
}

func (c *cli) preview(plan *app.Plan) error {
	if plan.Subject != "" {
		fmt.Fprintln(c.out, c.paint(bold, plain.Line(plan.Subject)))
	}
	c.printSecrets(plan.Secrets)
	if plan.Settings != nil {
		for line := range plan.Settings {
			fmt.Fprintln(c.out, c.paintDiff(line))
		}
	}
	diffs := 0
	for _, change := range plan.Effects[:min(len(plan.Effects), previewedFiles)] {
		fmt.Fprintln(c.out, " ", effect(change))
		if change.Old.Exists() && change.New.Exists() && diffs < previewedDiffs {
			diffs++
			diff, err := plan.Diff(change)
			if err != nil {
				return err
			}
			c.previewLines(diff)
		}
	}
	if rest := len(plan.Effects) - previewedFiles; rest > 0 {
		fmt.Fprintln(c.out, "  and", plain.Count(rest, "more file", "more files"))
	}
	return nil
}

func effect(change brain.Change) string {
	name := diary.Name(change.Path)
	original, isCopy := brain.ConflictCopyOf(change.Path)
	switch {
	case !change.New.Exists():
		return "remove " + name
	case change.Old.Exists():
		return "change " + name
	case isCopy:
		return "add    " + name + " (another version of " + diary.Name(original) + ")"
	}
	return "add    " + name
}

func (c *cli) previewLines(diff app.FileDiff) {
	shown, added, removed := 0, 0, 0
	for line := range diff.Lines {
		switch shown++; {
		case shown <= previewedLines:
			fmt.Fprintln(c.out, "   ", c.paintDiff(plain.Cut(line, previewedWidth)))
		case line[0] == '+':
			added++
		case line[0] == '-':
			removed++
		}
	}
	if added+removed > 0 {
		fmt.Fprintf(c.out, "    and further down, %s added and %d removed\n", plain.Count(added, "line", "lines"), removed)
	}
}
