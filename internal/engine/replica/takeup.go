package replica

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
)

// TakeUp is Capture for init. If the brain was left, it first commits as the owner's those changes to the folder that the
// owner has agreed to. The guard judges all others.
func (r *Replica) TakeUp(agreed brain.Edits, progress brain.Progress) error {
	if err := r.guardStep(agreed, func(*Writer) error { return nil }); err != nil {
		return err
	}
	return r.Capture(progress)
}

// TakeUpSubject describes the commit of what was changed while the brain was left.
func TakeUpSubject(files int) string {
	return "Keep what was changed while the brain was left: " + plain.Count(files, "file", "files")
}

func (w *Writer) takeUp(agreed brain.Edits) (err error) {
	next := w.At
	if next.Folder, err = w.RecognizeFolder(); err == nil && next.Folder != w.At.Folder {
		err = w.Save(next)
	}
	if err != nil {
		return err
	}
	changes, err := w.ChangedWhileLeft()
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(c brain.Change) bool {
		shown, isShown := agreed[c.Path]
		return !isShown || shown.ID != c.New.ID
	})
	if len(changes) == 0 {
		return w.backOnDuty("the brain is taken up again")
	}
	if err := w.commitAmendment(amend.Of(TakeUpSubject(len(changes)), changes), changes); err != nil {
		return err
	}
	return w.backOnDuty("the brain is taken up again, with what was changed meanwhile; relic-sync undo takes that commit back")
}
