package replica

import (
	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Integrate merges a remote's tip and writes the result to the folder. joining is set if the owner has just
// chosen between the two identities, so that the loser is no rejection.
func (w *Writer) Integrate(remote string, tip brain.ID, joining bool, progress brain.Progress) error {
	if !w.At.Head.IsZero() {
		if err := w.takeWrites(nil, intake.Patient, progress); err != nil {
			return err
		}
	}
	outcome, err := reconcile.Unite(w.History, w.Rules(), w.At.Head, tip, progress)
	if err != nil {
		return err
	}
	if outcome.Head != w.At.Head {
		if !joining {
			outcome.Refused = append(outcome.Refused, outcome.Overruled...)
		}
		if err := w.takeOutcome(remote, outcome); err != nil {
			return err
		}
	}
	return w.updateFolder(intake.Patient, progress)
}

func (w *Writer) takeOutcome(remote string, outcome reconcile.Outcome) (err error) {
	before, next := w.At, w.At
	next.Head = outcome.Head
	if next.Tree, err = w.History.TreeOf(next.Head); err != nil {
		return err
	}
	changes, err := w.History.Diff(before.Tree, next.Tree)
	if err != nil {
		return err
	}
	for i := range outcome.Refused {
		outcome.Refused[i].Remote = remote
	}
	if next.Rejections, err = w.stageRejections(outcome.Refused); err != nil {
		return err
	}
	w.notebook.Change(func(notes *state.Notes) bool {
		notes.NewerRules = max(notes.NewerRules, outcome.NewerRules)
		return false // Replaced stores them.
	})
	approved, err := w.History.Approved(outcome.Arrived)
	if err != nil {
		return err
	}
	w.intake.Replaced(changes, func(path string) bool { return approved[path] })
	if err := w.intake.Forgot(outcome.Arrived); err != nil {
		return err
	}
	if err := w.Save(next); err != nil {
		return err
	}
	if err := w.tell.arrivals(remote, outcome.Arrived); err != nil {
		return err
	}
	w.tell.rejections(outcome.Refused)
	if before.Head.IsZero() {
		return nil
	}
	if err := w.tell.replacedIdentity(before.Head, changes); err != nil {
		return err
	}
	w.tell.conflicts(unchosenCopies(changes, outcome, approved))
	return nil
}
