package replica

import (
	"bytes"
	"errors"

	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// FirstCommit takes the folder as it is. remoteRules is nil unless a remote with a brain is about to be merged in;
// an empty folder then needs no commit of its own.
func (w *Writer) FirstCommit(rules, remoteRules *profile.Rules, progress brain.Progress) error {
	w.Assume(rules)
	if err := w.Folder.Mark(); err != nil {
		return err
	}
	found, problems, err := w.Scan(position.WholeBrain, progress)
	if err != nil {
		return err
	}
	w.notebook.SetScanned(position.WholeBrain, problems)
	w.fullScanDue = false
	if len(found) == 0 && remoteRules != nil && bytes.Equal(rules.Encode(), remoteRules.Encode()) {
		return nil
	}
	d := draft{edits: brain.Edits{}, found: found, byCheckout: map[string]bool{}, subject: "Adopt the brain: " + plain.Count(len(found), "file", "files")}
	near := w.Neighbours()
	defer near.Close()
	for _, change := range found {
		d.edits[change.Path], d.byCheckout[change.Path] = change.New, near.Made(change, w.History)
	}
	made := map[string][]byte{}
	if len(found) == 0 && len(problems) == 0 && remoteRules == nil && rules.Profile() == profile.Relic {
		made, d.subject = profile.Starter(), "Start a new brain"
	}
	made[brain.RulesPath] = rules.Encode()
	for path, data := range made {
		id, err := w.History.PutBlob(data)
		if err != nil {
			return err
		}
		d.edits[path] = brain.File{ID: id}
	}
	if err := w.commit(d); err != nil {
		return err
	}
	return w.updateFolder(intake.Immediate, progress)
}

// Rebuild makes a lost brain folder again. Whatever a folder at its place holds is united with the history.
func (r *Replica) Rebuild(progress brain.Progress) error {
	if err := r.Step((*Writer).MarkIfLost); err != nil {
		return err
	}
	return r.Capture(progress)
}

// MarkIfLost makes whatever is at a lost folder's place the brain folder, known to hold nothing.
func (w *Writer) MarkIfLost() error {
	if w.At.Head.IsZero() {
		return state.NotSetUp(w.Store.Brain)
	}
	if err := w.Folder.Check(); !errors.Is(err, brain.FolderAway) {
		return err
	}
	// First the record, so that a crash after marking cannot make the empty folder look like deletions.
	next := w.At
	next.Folder, next.Absorbed = brain.ID{}, nil
	if err := w.Save(next); err != nil {
		return err
	}
	w.fullScanDue, w.notices = true, notices{}
	if err := w.Folder.Mark(); err != nil || !w.paused.isOn() || w.paused.duty().Returning {
		return err
	}
	return w.refillPaused()
}

// GuessFolder records what the folder's files were most likely made from, when the record of that is lost.
func (w *Writer) GuessFolder(progress brain.Progress) error {
	files, _, err := w.Scan(position.WholeBrain, progress)
	if errors.Is(err, brain.FolderAway) {
		return nil
	} else if err != nil {
		return err
	}
	bases, err := w.intake.GuessBases(files)
	if err != nil {
		return err
	}
	return w.NoteInFolder(bases)
}
