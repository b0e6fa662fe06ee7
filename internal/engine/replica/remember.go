package replica

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/memo"
)

// Remember adds an agent's note to the current files, if the guard allows that, and commits it. It reaches the folder as
// another laptop's change does, so no write that is going on is lost. Those get until ctx ends to finish.
func (r *Replica) Remember(ctx context.Context, note memo.Note) error {
	var refusal error
	if err := r.Load(); err != nil {
		return err
	}
	err := r.Notice(memo.Places(r.Rules(), note))
	if err == nil {
		_, err = r.AwaitVerdicts(ctx, false)
	}
	if err != nil {
		return err
	}
	err = r.GuardStep(func(w *Writer) error {
		// A refusal is no failure of the guard's.
		if err := w.remember(note); errors.Is(err, brain.BadRequest) {
			refusal = err
		} else if err != nil {
			return err
		}
		return w.updateFolder(intake.Patient, nil)
	})
	return errors.Join(err, refusal)
}

func (w *Writer) remember(note memo.Note) error {
	if w.paused.isOn() {
		return brain.Refuse("", "the owner has just paused the brain", "")
	}
	added, err := w.Adding(note)
	if err != nil || len(added.Files) == 0 {
		return err
	}
	wanted, err := w.Wanted()
	if err != nil {
		return err
	}
	access, edits := brain.Access{Blobs: w.History}, brain.Edits{}
	for path, data := range added.Files {
		edits[path] = brain.File{ID: access.Put(data), Executable: access.File(wanted, path).Executable}
	}
	changes, err := brain.ChangesOf(wanted, edits)
	if err = errors.Join(access.Err, err); err != nil {
		return err
	}
	if err := w.checkAddition(edits, changes); err != nil {
		return err
	}
	w.intake.Replaced(changes, func(string) bool { return false })
	return w.commit(draft{edits: edits})
}

// checkAddition refuses what the guard would not accept as it is, and what the folder could not take.
func (w *Writer) checkAddition(edits brain.Edits, changes []brain.Change) error {
	unwritable, err := w.Unwritable(changes)
	if err != nil {
		return err
	}
	for path, reason := range unwritable {
		return brain.Refuse(path, path+" does not sync ("+string(reason)+")", "")
	}
	_, problems, err := w.Unsaved(slices.Collect(maps.Keys(edits)))
	if err != nil {
		return err
	}
	if len(problems) > 0 {
		return brain.Refuse(problems[0].Path, problems[0].Path+" does not sync ("+problems[0].Cause+")", "")
	}
	illegal, err := w.intake.IllegalElsewhere(edits, nil)
	if err == nil && len(illegal) > 0 {
		path := illegal[0].Path
		return brain.Refuse(path, "the rule of "+path+" ("+string(w.Rules().Row(path).Rule)+") does not allow this addition", "")
	}
	return err
}
