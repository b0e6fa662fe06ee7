package replica

import (
	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// save makes next the replica's position: durably, and all of it or none. The objects come first, then one ref.
// It forgets the staged objects that next does not reach.
func (r *Replica) save(next history.Position) error {
	moved := next.Head != r.at.Head
	if moved {
		r.recent = nil
	}
	var err error
	switch {
	case !next.InStep() || next.Rejections != r.at.Rejections || moved && !r.record.IsZero():
		err = r.saveRecord(next)
	case moved:
		if err = r.history.Flush(next.Head); err == nil {
			err = r.history.SetRef(gitstore.Branch, r.at.Head, next.Head)
		}
	}
	if err != nil {
		return err
	}
	r.at = next
	if err := r.followRecord(); err != nil {
		return err
	}
	return r.adoptPosition()
}

func (r *Replica) saveRecord(next history.Position) error {
	record, err := r.history.PutPosition(next, r.now())
	if err != nil || record == r.record {
		return err
	}
	if err := r.history.Flush(record); err != nil {
		return err
	}
	if err := r.history.SetRef(history.PositionRef, r.record, record); err != nil {
		return err
	}
	r.record = record
	return nil
}

// followRecord brings the other refs to where the position record says, and drops it once they say it all.
func (r *Replica) followRecord() error {
	if r.record.IsZero() {
		return nil
	}
	if err := r.moveRef(gitstore.Branch, r.at.Head); err != nil {
		return err
	}
	if err := r.moveRef(history.RejectionsRef, r.at.Rejections); err != nil {
		return err
	}
	if !r.at.InStep() {
		return nil
	}
	if err := r.history.SetRef(history.PositionRef, r.record, brain.ID{}); err != nil {
		return err
	}
	r.record = brain.ID{}
	return nil
}

func (r *Replica) moveRef(name string, to brain.ID) error {
	from, err := r.history.Ref(name)
	if err != nil || from == to {
		return err
	}
	return r.history.SetRef(name, from, to)
}

// adoptPosition shows the new head to the remotes' goroutines, and takes up the rules that it carries.
func (r *Replica) adoptPosition() error {
	if r.at.Head.IsZero() {
		return nil
	}
	if !r.board.settings().Adopted {
		if err := r.board.markAdopted(); err != nil {
			return err
		}
	}
	if r.board.setHead(r.at.Head) {
		r.events.send(Event{Kind: Advanced})
	}
	file, err := r.history.Tree(r.at.Tree).File(brain.RulesPath)
	if err != nil || file == r.rulesFile && file.Exists() {
		return err
	}
	rules, err := r.history.Rules(r.at.Tree)
	if err != nil {
		return err
	}
	r.rules.Store(rules)
	r.holdsChanged = true
	if r.rulesFile.Exists() {
		r.events.send(Event{Kind: RulesChanged})
	}
	r.rulesFile = file
	return nil
}

// noteInFolder records that the folder now holds these versions.
func (r *Replica) noteInFolder(edits brain.Edits) (err error) {
	if len(edits) == 0 {
		return nil
	}
	next := r.at
	if next.Folder, err = r.history.EditTree(next.Folder, edits); err != nil {
		return err
	}
	return r.save(next)
}
