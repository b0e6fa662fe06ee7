package replica

import (
	"errors"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// ErrOtherBrain matches the refusal to blend two of this laptop's folders until the owner has said so.
var ErrOtherBrain = errors.New("the remote holds another of this laptop's brains")

// HowToBlend ends the text of ErrOtherBrain, for where there is nobody to ask.
const HowToBlend = "\nNothing was changed. Give this folder a remote of its own; or add --yes to make the two one brain, for good"

// refuseBlend stops a second agent or project from being poured into the first because both were given one address.
func (r *Replica) refuseBlend(connection Connection, remote remoteBrain, rules *profile.Rules) error {
	if connection.Blend {
		return nil
	}
	other := r.siblingOn(connection.URL, remote.tip)
	if other == "" {
		return nil
	}
	inventory, err := r.inventory(rules)
	if err != nil {
		return err
	}
	if strangers, err := reconcile.AreStrangers(rules, inventory.Synced, r.readFolder, reconcile.TreeReader(r.history, remote.tree)); !strangers {
		return err
	}
	return fmt.Errorf("%w, %s, which has no file and no name in common with %s.%s", ErrOtherBrain, other, r.store.Brain, HowToBlend)
}

// siblingOn returns the folder of another brain of this laptop that syncs with the remote, or "".
func (r *Replica) siblingOn(url string, tip brain.ID) string {
	for _, sibling := range r.store.Siblings() {
		config, _ := sibling.Config() // Siblings has just read it.
		for _, remote := range config.Remotes {
			if remote.URL == url {
				return sibling.Brain
			}
		}
		// One remote can have several addresses.
		if theirs, err := history.Open(sibling); err == nil {
			_, err := theirs.ReadCommit(tip)
			if theirs.Close(); err == nil {
				return sibling.Brain
			}
		}
	}
	return ""
}
