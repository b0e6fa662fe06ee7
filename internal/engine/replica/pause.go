package replica

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// During a pause the position does not follow the folder: what is written there stays unsaved work, of which only
// copies are kept. So a pause that runs out needs nothing undone, and to the other laptops this one was just offline.

// IsPaused reports whether nothing may be exchanged with a remote. It never waits for the writer.
func (r *Replica) IsPaused() bool { return r.writer.paused.isOn() }

// Pause saves unsaved work, and then stops judging for this long. It never shortens a pause.
func (r *Replica) Pause(length time.Duration, progress brain.Progress) error {
	return r.GuardStep(func(w *Writer) error {
		if err := w.round(position.WholeBrain, intake.Immediate, progress); err != nil {
			return err
		}
		// The time goes by the wall clock, which runs on while the laptop sleeps.
		duty, now := w.paused.duty(), w.Now().Round(0)
		if until := state.PauseEnd(now, length); until.After(duty.PausedUntil) {
			duty.PausedUntil = until
		}
		duty.PausedSince = cmp.Or(duty.PausedSince, now)
		if err := w.paused.setDuty(duty); err != nil {
			return err
		}
		w.intake.Reset()
		w.tell.events.Send(event.Note, "paused until "+duty.PausedUntil.Local().Format(time.DateTime))
		return w.round(position.WholeBrain, intake.Immediate, progress)
	})
}

// EndPause commits the changes that the owner was shown, as the owner's. What was written since is judged as usual.
func (r *Replica) EndPause(shown amend.Amendment, progress brain.Progress) error {
	var refusal error
	err := r.GuardStep(func(w *Writer) error {
		if !w.paused.isOn() {
			refusal = brain.Refuse("", "the pause ended before this was confirmed, and the guard has judged the changes",
				"see what it put back with: relic-sync rejected")
			return nil
		}
		if err := w.takeWrites(position.WholeBrain, intake.Immediate, progress); err != nil {
			return err
		}
		var found []brain.Change
		for _, write := range shown.Writes {
			if known, err := w.History.Tree(w.At.Folder).File(write.Path); err != nil {
				return err
			} else if known != write.Seen {
				refusal = brain.Refuse(write.Path, "another command has changed "+write.Path+" meanwhile, so the pause goes on", "run: relic-sync resume")
				return nil
			}
			found = append(found, brain.Change{Path: write.Path, Old: write.Seen, New: write.Written})
		}
		if err := w.commitAmendment(shown, found); err != nil {
			return err
		}
		if err := w.backOnDuty("resumed"); err != nil {
			return err
		}
		return w.round(position.WholeBrain, intake.Immediate, progress)
	})
	return errors.Join(err, refusal)
}

// followDuty ends a pause whose time has run out, or takes up a brain that was left.
func (w *Writer) followDuty(agreed brain.Edits) error {
	switch duty := w.paused.duty(); {
	case duty.Returning:
		return w.takeUp(agreed)
	case !duty.HasPause() || duty.IsPaused(w.Now()):
		return nil
	default:
		if err := w.takeWrites(position.WholeBrain, intake.Immediate, nil); err != nil {
			return err
		}
		return w.backOnDuty("the pause has run out, so the guard judges what was changed in it",
			`To keep what it puts back: relic-sync accept --since "`+duty.PausedUntil.Local().Format(time.DateTime)+`"`)
	}
}

// backOnDuty has the next round judge all that is unsaved, and the remotes looked at.
func (w *Writer) backOnDuty(note string, details ...string) error {
	if err := w.paused.end(); err != nil {
		return err
	}
	if err := w.paused.setDuty(state.Duty{}); err != nil {
		return err
	}
	w.fullScanDue = true
	w.tell.events.Send(event.Note, note, details...)
	w.tell.events.Send(event.RemotesChanged, "")
	return nil
}

// amendPaused commits the owner's change to the paused files. Each file that it touches goes to the branch as it then is,
// so that the change holds even if the pause runs out.
func (w *Writer) amendPaused(amendment amend.Amendment) error {
	files, err := w.paused.files()
	if err != nil {
		return err
	}
	edits, err := amendment.Resolve(w.Rules(), w.History, w.History.Tree(files))
	if err != nil {
		return err
	}
	changes, err := brain.ChangesOf(w.History.Tree(files), edits)
	if err != nil {
		return err
	}
	// An agent may have read a version that the branch never has.
	w.noteReplaced(amendment, slices.DeleteFunc(slices.Clone(changes), func(change brain.Change) bool {
		_, isChanged := w.paused.changes[change.Path]
		return !isChanged
	}))
	var found []brain.Change
	for i, change := range changes {
		if paused, isChanged := w.paused.changes[change.Path]; isChanged {
			changes[i].Old, found = paused.Old, append(found, paused)
			delete(w.paused.changes, change.Path)
		}
	}
	w.paused.subject = amendment.Subject
	if len(found) == 0 {
		return w.commitAmendment(amendment, nil)
	}
	whole := amend.Of(amendment.Subject, changes)
	if whole.Accepts = amendment.Accepts; amendment.Forgets != "" {
		if err := w.forgetFirst(amendment, &whole); err != nil {
			return err
		}
	}
	return w.commitAmendment(whole, found)
}

// forgetFirst commits a forgetting apart from the pause's other changes to those files, since all that its commit removes
// stays out for good. It leaves in rest what has yet to be committed.
func (w *Writer) forgetFirst(forgetting amend.Amendment, rest *amend.Amendment) error {
	access := brain.Access{Blobs: w.History}
	for _, write := range rest.Writes {
		rest.Content(access.Read(write.Written.ID), false) // The commit drops what is staged.
	}
	before, err := w.Wanted()
	if err != nil {
		return err
	}
	forgetting.Writes = slices.DeleteFunc(slices.Clone(forgetting.Writes), func(write amend.Write) bool { return !access.File(before, write.Path).Exists() })
	if access.Err != nil {
		return access.Err
	}
	if err := w.commitAmendment(forgetting, nil); err != nil {
		return err
	}
	after, err := w.Wanted()
	if err != nil {
		return err
	}
	var paths []string
	for i, write := range rest.Writes {
		if rest.Writes[i].Seen = access.File(after, write.Path); rest.Writes[i].Seen != write.Written {
			paths = append(paths, write.Path)
		}
	}
	rest.Subject = PauseSubject(paths)
	return access.Err
}

// PauseSubject describes the commit of what was changed at these paths during a pause.
func PauseSubject(paths []string) string {
	return "Keep what was changed during a pause: " + plain.Some(paths)
}

// refillPaused writes the pause's last version to a folder that was lost, as the unsaved work that it was.
func (w *Writer) refillPaused() error {
	_, files, err := w.paused.last()
	if err != nil {
		return err
	}
	wanted, err := w.History.Wanted(w.At)
	if err != nil {
		return err
	}
	changes, err := w.History.Diff(wanted, files)
	if err != nil {
		return err
	}
	request, before := folder.ApplyRequest{Blobs: w.History}, brain.Edits{}
	for _, change := range changes {
		if before[change.Path] = change.Old; change.New.Exists() {
			request.Changes = append(request.Changes, brain.Change{Path: change.Path, New: change.New})
		}
	}
	applied, err := w.Folder.Apply(request)
	if err != nil {
		return err
	}
	for _, path := range applied.Stale {
		delete(before, path)
	}
	for _, problem := range applied.Problems {
		delete(before, problem.Path)
	}
	return w.NoteInFolder(before)
}
