package history

import (
	"errors"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// View is a brain as it stood at one moment, for a command that reads or plans. What it stages is never stored.
type View struct {
	Store  state.Store
	Config state.Config
	// Repo is the history.
	Repo History
	Position
	Rules *profile.Rules
	// Current is the tree that the folder should hold: the branch's, with the held changes.
	Current brain.ID
	// PausedUntil is set during a pause. Head and the trees are then those of its newest version, so that the owner
	// reads and changes the brain as it is in the folder. Stands is always the replica's own position.
	PausedUntil *time.Time
	Stands      Position
}

// OpenView needs neither the lock nor the brain folder.
func OpenView(store state.Store) (*View, error) {
	config, err := store.Config()
	if err != nil {
		return nil, err
	}
	if !config.Adopted {
		return nil, state.NotSetUp(store.Brain)
	}
	view := &View{Store: store, Config: config}
	if view.Repo, err = Open(store); err != nil {
		return nil, err
	}
	if err := view.read(); err != nil {
		return nil, errors.Join(err, view.Close())
	}
	return view, nil
}

func (v *View) read() (err error) {
	if v.Position, err = v.Repo.Position(); err != nil {
		return err
	}
	if v.Head.IsZero() {
		return NoBranch(v.Store)
	}
	if v.Rules, err = v.Repo.Rules(v.Tree); err != nil {
		return err
	}
	if v.Current, err = v.Repo.Wanted(v.Position); err != nil {
		return err
	}
	v.Stands = v.Position
	return v.readPause()
}

// Files is the Current tree.
func (v *View) Files() brain.Tree { return v.Repo.Tree(v.Current) }

// Close releases the repository.
func (v *View) Close() error {
	v.Repo.Discard()
	return v.Repo.Close()
}
