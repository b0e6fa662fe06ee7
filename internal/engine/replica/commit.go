package replica

import (
	"errors"
	"maps"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/statement"
	"github.com/relic-sync/relic-sync/internal/platform/fault"
	"github.com/relic-sync/relic-sync/internal/platform/version"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// draft is one step from a position to the next, before held changes are set apart.
type draft struct {
	// edits change what the folder should hold.
	edits brain.Edits
	// found is what the folder was found to hold.
	found      []brain.Change
	verdicts   map[string]intake.Case
	rejections []history.Rejection
	// absorbed replaces the position's, unless it is nil.
	absorbed map[string]brain.ID
	// subject is set when the edits were not judged: for the first commit, and for the owner's.
	subject string
	// Other laptops do not judge the approved paths, nor any path of a change by the owner.
	byOwner  bool
	approved map[string]bool
	forgot   statement.Reach
	// Nor do they judge what another git checkout changed.
	byCheckout map[string]bool
	// released are held paths whose edits go to the branch.
	released []string
}

// draftOf gathers what the verdicts ask for.
func draftOf(batch intake.Batch) draft {
	d := draft{edits: brain.Edits{}, verdicts: map[string]intake.Case{}, byCheckout: map[string]bool{}, rejections: batch.Records}
	for _, c := range batch.Cases {
		if c.Verdict.Result != c.Current {
			d.edits[c.Path] = c.Verdict.Result
		}
		d.verdicts[c.Path], d.byCheckout[c.Path] = c, c.ByCheckout
	}
	for _, c := range batch.Cases {
		maps.Copy(d.edits, c.Verdict.Copies)
	}
	return d
}

// commit takes the step, durably, and tells of it.
func (w *Writer) commit(d draft) error {
	next := w.At
	wanted, err := w.Wanted()
	if err != nil {
		return err
	}
	if err := amend.AvoidCollisions(wanted, d.edits); err != nil {
		return err
	}
	if err := w.holds.setApart(&d, &next); err != nil {
		return err
	}
	message, err := w.stageCommit(d, &next)
	if err != nil {
		return err
	}
	if err := w.stageRecords(d, &next); err != nil {
		return err
	}
	// A write that a power cut takes back after its commit would look like a violation, so it is synced too.
	synced := make(chan error, 1)
	go func() { synced <- fault.Catch(func() error { return w.Folder.Sync(d.found) }) }()
	err = w.flush(next)
	if err = errors.Join(err, <-synced); err != nil {
		return err
	}
	committed := next.Head != w.At.Head
	if committed && d.forgot != "" {
		if err := w.intake.Forgot([]brain.ID{next.Head}); err != nil {
			return err
		}
	}
	if err := w.Save(next); err != nil {
		return err
	}
	w.intake.Committed(d.verdicts)
	w.tell.rejections(d.rejections)
	if committed {
		w.tell.commit(d, message)
	}
	return nil
}

// flush stores the objects early, beside the sync of the folder, where save has no more to stage.
func (w *Writer) flush(next history.Position) error {
	if !next.InStep() {
		return nil
	}
	return w.History.Flush(history.Present(next.Head, next.Rejections)...)
}

// stageCommit stages the branch's next commit, if the edits change its tree.
func (w *Writer) stageCommit(d draft, next *history.Position) (message history.Message, err error) {
	if next.Tree, err = w.History.EditTree(w.At.Tree, d.edits); err != nil || next.Tree == w.At.Tree {
		return message, err
	}
	if message, err = describe(w.Reader, d, next.Tree); err != nil {
		return message, err
	}
	message.Machine, message.Replica, message.Rules = w.Settings.Get().Machine, w.Store.ID, profile.RulesVersion
	message.Version, message.Forgot = version.String(), d.forgot
	next.Head, err = w.History.PutCommit(gitstore.Commit{
		Tree: next.Tree, Parents: history.Present(w.At.Head), Author: message.Machine, Time: w.Now(), Message: message.String(),
	})
	return message, err
}

// stageRecords stages all of next but the branch.
func (w *Writer) stageRecords(d draft, next *history.Position) (err error) {
	if next.Rejections, err = w.stageRejections(d.rejections); err != nil {
		return err
	}
	if d.absorbed != nil {
		next.Absorbed = d.absorbed
	}
	found := brain.EditsOf(d.found)
	if rules, changed := d.edits[brain.RulesPath]; changed {
		found[brain.RulesPath] = rules
	}
	if w.At.Folder == w.At.Tree && maps.Equal(found, d.edits) {
		next.Folder = next.Tree
		return nil
	}
	next.Folder, err = w.History.EditTree(w.At.Folder, found)
	return err
}

func (w *Writer) stageRejections(rejections []history.Rejection) (brain.ID, error) {
	if len(rejections) == 0 {
		return w.At.Rejections, nil
	}
	for i := range rejections {
		rejections[i].Time = w.Now()
	}
	return w.History.PutRejections(w.At.Rejections, rejections)
}
