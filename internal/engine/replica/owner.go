package replica

import (
	"errors"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Amend commits the owner's change, after saving unsaved work, and writes it to the folder.
func (r *Replica) Amend(amendment amend.Amendment, progress brain.Progress) error {
	for _, write := range amendment.Writes {
		if err := brain.CheckPath(write.Path); err != nil && write.Path != brain.RulesPath {
			return fmt.Errorf("%s cannot be part of a brain: %w", write.Path, err)
		}
	}
	for _, data := range amendment.Contents {
		if len(data) > brain.MaxFileSize {
			return fmt.Errorf("a file of %d MiB is over the limit of %d MiB; split it", len(data)>>20, brain.MaxFileSize>>20)
		}
	}
	return r.guardStep(func() error {
		// New rules come first, or a file would be saved just as it is being ignored.
		if len(amendment.Writes) == 1 && amendment.Writes[0].Path == brain.RulesPath {
			if err := r.amend(amendment); err != nil {
				return err
			}
			return r.round(wholeBrain, immediate, progress)
		}
		if err := r.takeWrites(wholeBrain, immediate, progress); err != nil {
			return err
		}
		if err := r.amend(amendment); err != nil {
			return err
		}
		return r.settleFolder(immediate, progress)
	})
}

func (r *Replica) amend(amendment amend.Amendment) error {
	wanted, err := r.history.Wanted(r.at)
	if err != nil {
		return err
	}
	edits, err := amendment.Resolve(r.rules.Load(), r.history, r.history.Tree(wanted))
	if err != nil || len(edits) == 0 {
		return err
	}
	changes, err := changesOf(r.history.Tree(wanted), edits)
	if err != nil {
		return err
	}
	r.noteWritten(changes)
	return r.commit(draft{edits: edits, subject: amendment.Subject, byOwner: true})
}

// Rebuild makes a lost brain folder again. Whatever a folder at its place holds is united with the history.
func (r *Replica) Rebuild(progress brain.Progress) error {
	if err := r.step(r.markIfLost); err != nil {
		return err
	}
	return r.Capture(progress)
}

func (r *Replica) markIfLost() error {
	if r.at.Head.IsZero() {
		return state.NotSetUp(r.store.Brain)
	}
	if err := r.folder.Check(); !errors.Is(err, brain.FolderAway) {
		return err
	}
	// First the record, so that a crash after marking cannot make the empty folder look like deletions.
	next := r.at
	next.Folder, next.Absorbed = brain.ID{}, nil
	if err := r.save(next); err != nil {
		return err
	}
	r.scanAll, r.noticesStale = true, true
	return r.folder.Mark()
}
