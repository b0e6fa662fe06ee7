package app

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Brains returns the named brain, or else all. One that cannot be read is in the error, and hides no other.
func (l Laptop) Brains() ([]Brain, error) {
	if l.options.Brain != "" {
		b, err := l.Brain()
		if err != nil {
			return nil, err
		}
		return []Brain{b}, nil
	}
	stores, err := l.home.Brains()
	brains := make([]Brain, len(stores))
	for i, store := range stores {
		brains[i] = l.brain(store)
	}
	return brains, err
}

// ID tells the brain from the others of this laptop, wherever its folder is.
func (b Brain) ID() string { return b.store.ID }

// Pulse is a word that changes when the Status is worth asking for again. It costs the same for any size of brain.
func (b Brain) Pulse() string {
	sum := sha256.New()
	live, answered := control.Ask(b.store)
	if !answered {
		live.Notes = b.store.Notes()
	}
	fmt.Fprintln(sum, live.Watching, live.Notes.Problems, b.store.CheckFolder())
	for _, name := range slices.Sorted(maps.Keys(live.Notes.Remotes)) {
		fmt.Fprintln(sum, name, live.Notes.Remotes[name].Error, live.Notes.Remotes[name].LastSync)
	}
	// A history that cannot be read is one more state to be in.
	err := b.read(func(view *history.View) error {
		fmt.Fprintln(sum, view.Position, view.Config.Remotes)
		return nil
	})
	fmt.Fprintln(sum, err)
	return hex.EncodeToString(sum.Sum(nil)[:8])
}
