package position

import (
	"errors"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Sweep removes the locks and temp files that a crash or a failed write left.
func (k *Keeper) Sweep() error {
	return errors.Join(k.History.Recover(), disk.SweepTemp(k.stateDir, "."))
}

// Load reads the position, and moves the refs that a crash left behind it.
func (k *Keeper) Load() (err error) {
	if k.record, err = k.History.Ref(history.PositionRef); err != nil {
		return err
	}
	if k.At, err = k.History.Position(); err != nil {
		return err
	}
	if k.At.Head.IsZero() && k.settings.Get().Adopted {
		return history.NoBranch(k.Store)
	}
	if err := k.followRecord(); err != nil {
		return err
	}
	return k.publish()
}

// Resume counts the swaps that took place before a crash as done.
func (k *Keeper) Resume() error {
	swapped, err := k.Folder.Recover()
	if err != nil || k.At.InStep() {
		return err
	}
	pending, err := k.Pending()
	if err != nil {
		return err
	}
	latest := map[string]brain.Change{}
	for _, change := range swapped {
		latest[change.Path] = change
	}
	var paths []string
	for _, change := range pending {
		if latest[change.Path] == change {
			paths = append(paths, change.Path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	// A file that still has the old version was not swapped: the record is of an earlier, equal swap.
	changed, _, err := k.Unsaved(paths)
	if err != nil {
		return err
	}
	done := brain.Edits{}
	for _, change := range changed {
		if swap, found := latest[change.Path]; found && swap.Old == change.Old {
			done[change.Path] = swap.New
		}
	}
	return k.NoteInFolder(done)
}
