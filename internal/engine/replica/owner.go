package replica

import (
	"fmt"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Amend commits the owner's change, after saving unsaved work, and writes it to the folder.
func (r *Replica) Amend(amendment amend.Amendment, progress brain.Progress) error {
	for _, write := range amendment.Writes {
		if err := brain.CheckPath(write.Path); err != nil && write.Path != brain.RulesPath {
			return brain.NewProblem(brain.Unsyncable, write.Path, write.Path+" cannot be part of a brain: "+err.Error(), "")
		}
	}
	for _, data := range amendment.Contents {
		if len(data) > brain.MaxFileSize {
			return brain.NewProblem(brain.Unsyncable, "", fmt.Sprintf("a file of %d MiB is over the limit of %d MiB", len(data)>>20, brain.MaxFileSize>>20), "split it")
		}
	}
	return r.GuardStep(func(w *Writer) error {
		// New rules come first, or a file would be saved just as it is being ignored.
		if len(amendment.Writes) == 1 && amendment.Writes[0].Path == brain.RulesPath {
			if err := w.CommitAmendment(amendment); err != nil {
				return err
			}
			return w.round(position.WholeBrain, intake.Immediate, progress)
		}
		if err := w.takeWrites(position.WholeBrain, intake.Immediate, progress); err != nil {
			return err
		}
		if err := w.CommitAmendment(amendment); err != nil {
			return err
		}
		return w.updateFolder(intake.Immediate, progress)
	})
}

// CommitAmendment commits the owner's change, and leaves the folder as it is.
func (w *Writer) CommitAmendment(amendment amend.Amendment) error {
	if w.paused.isOn() {
		return w.amendPaused(amendment)
	}
	return w.commitAmendment(amendment, nil)
}

// commitAmendment also records, in the same step, what the folder was found to hold.
func (w *Writer) commitAmendment(amendment amend.Amendment, found []brain.Change) error {
	wanted, err := w.Wanted()
	if err != nil {
		return err
	}
	edits, err := amendment.Resolve(w.Rules(), w.History, wanted)
	if err != nil || len(edits)+len(found)+len(amendment.Accepts) == 0 {
		return err
	}
	changes, err := brain.ChangesOf(wanted, edits)
	if err != nil {
		return err
	}
	w.notebook.Written(changes)
	w.noteReplaced(amendment, changes)
	return w.commit(draft{
		edits: edits, found: found, rejections: history.Acceptance(amendment.Accepts),
		subject: amendment.Subject, byOwner: true, forgot: amendment.Forgets,
	})
}

// noteReplaced tells the intake which versions the amendment takes from under the agents.
func (w *Writer) noteReplaced(amendment amend.Amendment, changes []brain.Change) {
	w.intake.Replaced(changes, func(string) bool { return true })
	if amendment.Forgets != "" {
		w.intake.ForgotIn(changes)
	}
}

// AllowSecrets lets the credentials with these fingerprints through, from now on.
func (r *Replica) AllowSecrets(fingerprints []string) error {
	return r.GuardStep(func(w *Writer) error {
		if err := w.Settings.Change(func(config *state.Config) { config.Allow(fingerprints) }); err != nil {
			return err
		}
		return w.round(position.WholeBrain, intake.Immediate, nil)
	})
}
