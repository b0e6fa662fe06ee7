package replica

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// draft is one step from a position to the next, before held changes are set apart.
type draft struct {
	// edits change what the folder should hold.
	edits brain.Edits
	// found is what the folder was found to hold.
	found      []brain.Change
	verdicts   map[string]judged
	rejections []history.Rejection
	// absorbed replaces the position's, unless it is nil.
	absorbed map[string]brain.ID
	// subject is set when the edits were not judged: for the first commit, and for the owner's.
	subject string
	// Other laptops do not judge the approved paths, nor any path of a change by the owner.
	byOwner  bool
	approved map[string]bool
	// Nor do they judge what another git checkout changed.
	byCheckout map[string]bool
	// released are held paths whose edits go to the branch.
	released []string
}

// commit takes the step, durably, and tells of it.
func (r *Replica) commit(d draft) error {
	next := r.at
	wanted, err := r.history.Wanted(r.at)
	if err != nil {
		return err
	}
	if err := amend.AvoidCollisions(r.history.Tree(wanted), d.edits); err != nil {
		return err
	}
	if err := r.setHoldsApart(&d, &next); err != nil {
		return err
	}
	message, err := r.stageCommit(d, &next)
	if err != nil {
		return err
	}
	if err := r.stageRecords(d, &next); err != nil {
		return err
	}
	// A write that a power cut takes back after its commit would look like a violation, so it is synced too.
	synced := make(chan error, 1)
	go func() { synced <- r.folder.Sync(d.found) }()
	err = r.flush(next)
	if err = errors.Join(err, <-synced); err != nil {
		return err
	}
	committed := next.Head != r.at.Head
	if err := r.save(next); err != nil {
		return err
	}
	r.announceRejections(d.rejections)
	if committed {
		r.announceCommit(d, message)
	}
	return nil
}

// flush stores the objects early, beside the sync of the folder, where save has no more to stage.
func (r *Replica) flush(next history.Position) error {
	if !next.InStep() {
		return nil
	}
	return r.history.Flush(history.Present(next.Head, next.Rejections)...)
}

// stageCommit stages the branch's next commit, if the edits change its tree.
func (r *Replica) stageCommit(d draft, next *history.Position) (message history.Message, err error) {
	if next.Tree, err = r.history.EditTree(r.at.Tree, d.edits); err != nil || next.Tree == r.at.Tree {
		return message, err
	}
	if message, err = r.describe(d, next.Tree); err != nil {
		return message, err
	}
	message.Machine, message.Replica, message.Rules = r.board.settings().Machine, r.store.ID, profile.RulesVersion
	next.Head, err = r.history.PutCommit(gitstore.Commit{
		Tree: next.Tree, Parents: history.Present(r.at.Head), Author: message.Machine, Time: r.now(), Message: message.String(),
	})
	return message, err
}

// stageRecords stages all of next but the branch.
func (r *Replica) stageRecords(d draft, next *history.Position) (err error) {
	if next.Rejections, err = r.stageRejections(d.rejections); err != nil {
		return err
	}
	if d.absorbed != nil {
		next.Absorbed = d.absorbed
	}
	found := make(brain.Edits, len(d.found)+1)
	for _, change := range d.found {
		found[change.Path] = change.New
	}
	if rules, changed := d.edits[brain.RulesPath]; changed {
		found[brain.RulesPath] = rules
	}
	if r.at.Folder == r.at.Tree && maps.Equal(found, d.edits) {
		next.Folder = next.Tree
		return nil
	}
	next.Folder, err = r.history.EditTree(r.at.Folder, found)
	return err
}

func (r *Replica) stageRejections(rejections []history.Rejection) (brain.ID, error) {
	if len(rejections) == 0 {
		return r.at.Rejections, nil
	}
	for i := range rejections {
		rejections[i].Time = r.now()
	}
	return r.history.PutRejections(r.at.Rejections, rejections)
}

func (r *Replica) announceCommit(d draft, message history.Message) {
	r.events.send(Event{Kind: Committed, Text: r.at.Head.Short() + " " + message.Subject})
	var notes []Event
	var copies []string
	for _, path := range slices.Sorted(maps.Keys(d.verdicts)) {
		verdict := d.verdicts[path].verdict
		if !verdict.Rejected && verdict.Note != "" {
			notes = append(notes, Event{Kind: Note, Text: path + ": " + verdict.Note})
		}
		copies = append(copies, slices.Sorted(maps.Keys(verdict.Copies))...)
	}
	for _, loss := range message.Losses {
		if !d.verdicts[loss.Path].verdict.Scratch {
			notes = append(notes, Event{Kind: Note, Text: fmt.Sprintf("%s lost %s; to bring that back: relic-sync undo %s",
				loss.Path, plain.Count(loss.Lines, "line", "lines"), r.at.Head.Short())})
		}
	}
	r.events.sendAll(notes)
	r.announceConflicts(copies)
}
