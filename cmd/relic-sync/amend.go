package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// A preview should fit on a screen or two.
const (
	previewedFiles = 40
	previewedDiffs = 8
	previewedLines = 40
	previewedWidth = 300
)

// amend makes a change as the owner: it saves unsaved work, plans, shows what would happen, asks, and commits.
// A plan that fails with owner.Nothing has its reason printed, and counts as done.
func (a *app) amend(ctx context.Context, question string, plan func(*history.View) (amend.Amendment, error)) error {
	view, err := a.freshView(ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	return a.amendFrom(ctx, view, question, plan)
}

func (a *app) amendFrom(ctx context.Context, view *history.View, question string, plan func(*history.View) (amend.Amendment, error)) error {
	amendment, err := plan(view)
	if err == nil {
		err = a.leaveLocal(view, &amendment)
	}
	if err == nil {
		err = a.preview(view, amendment)
	}
	if nothing, ok := errors.AsType[owner.Nothing](err); ok {
		a.printNothing(nothing)
		return nil
	}
	if err != nil {
		return err
	}
	if err := a.confirm(ctx, question); err != nil {
		return err
	}
	return a.change(ctx, view, control.Request{Op: control.Amend, Amendment: amendment})
}

// leaveLocal takes the writes to local files out of the amendment, and says so. Only rm may take one out of the history.
func (a *app) leaveLocal(view *history.View, amendment *amend.Amendment) error {
	var changes []brain.Change
	for _, write := range amendment.Writes {
		changes = append(changes, brain.Change{Path: write.Path, Old: write.Seen, New: write.Written})
	}
	reasons, err := unwritable(view, changes)
	if err != nil || len(reasons) == 0 {
		return err
	}
	var paths []string
	for _, path := range slices.Sorted(maps.Keys(reasons)) {
		paths = append(paths, fmt.Sprintf("%s (%s)", path, reasons[path]))
	}
	if amendment.RemovesLocal {
		a.printSome("These stay on disk, but for laptops with a relic-sync that still syncs them:", paths)
		return nil
	}
	a.printSome("These are local, and stay as they are; relic-sync show prints what the history has:", paths)
	amendment.Writes = slices.DeleteFunc(amendment.Writes, func(write amend.Write) bool { return reasons[write.Path] != "" })
	if len(amendment.Writes) == 0 {
		return owner.Nothing("no other file would change.")
	}
	return nil
}

// unwritable says which of the changes would not be made in the folder, and why. A folder that is away refuses none.
func unwritable(view *history.View, changes []brain.Change) (map[string]profile.Reason, error) {
	preview, err := intake.OpenPreview(view.Store)
	if err != nil {
		return nil, err
	}
	defer preview.Close()
	reasons, err := preview.Unwritable(changes)
	if errors.Is(err, brain.FolderAway) {
		return nil, nil
	}
	return reasons, err
}

func (a *app) printNothing(why owner.Nothing) {
	fmt.Fprintln(a.out, "Nothing to do:", plain.Text(why.Error()))
}

// freshView has the writer take in what is in the folder, and then opens the history. The caller closes it.
func (a *app) freshView(ctx context.Context) (*history.View, error) {
	store, err := a.store()
	if err != nil {
		return nil, err
	}
	if err := a.do(ctx, store, control.Request{Op: control.Capture}); err != nil {
		return nil, err
	}
	return history.OpenView(store)
}

// change sends the request, and says so if its result will not reach the other laptops by itself.
func (a *app) change(ctx context.Context, view *history.View, request control.Request) error {
	if err := a.do(ctx, view.Store, request); err != nil {
		return err
	}
	if _, running := control.Ask(view.Store); !running && len(view.Config.Remotes) > 0 {
		fmt.Fprintln(a.out, "The next `relic-sync sync` takes this to your other laptops.")
	}
	return nil
}

func (a *app) preview(view *history.View, amendment amend.Amendment) error {
	changes, err := owner.Effects(view, amendment)
	if err != nil {
		return err
	}
	if len(changes) == 0 {
		return owner.Nothing("the brain is already that way.")
	}
	fmt.Fprintln(a.out, a.paint(bold, plain.Line(amendment.Subject)))
	diffs := 0
	for _, change := range changes[:min(len(changes), previewedFiles)] {
		fmt.Fprintln(a.out, " ", effect(change))
		if change.Old.Exists() && change.New.Exists() && diffs < previewedDiffs {
			diffs++
			if err := a.previewLines(view, change); err != nil {
				return err
			}
		}
	}
	if rest := len(changes) - previewedFiles; rest > 0 {
		fmt.Fprintln(a.out, "  and", plain.Count(rest, "more file", "more files"))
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

func (a *app) previewLines(view *history.View, change brain.Change) error {
	lines, err := diffLines(view, change)
	if err != nil {
		return err
	}
	shown, added, removed := 0, 0, 0
	for line := range lines {
		switch shown++; {
		case shown <= previewedLines:
			fmt.Fprintln(a.out, "   ", a.paintDiff(plain.Cut(line, previewedWidth)))
		case line[0] == '+':
			added++
		case line[0] == '-':
			removed++
		}
	}
	if added+removed > 0 {
		fmt.Fprintf(a.out, "    and further down, %s added and %d removed\n", plain.Count(added, "line", "lines"), removed)
	}
	return nil
}

// withNotes prints what a plan says of the files that it leaves alone.
func (a *app) withNotes(amendment amend.Amendment, notes []string, err error) (amend.Amendment, error) {
	for _, note := range notes[:min(len(notes), previewedFiles)] {
		fmt.Fprintln(a.out, a.paint(yellow, plain.Line(note)))
	}
	return amendment, err
}
