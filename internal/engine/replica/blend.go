package replica

import (
	"fmt"

	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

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
	return brain.NewProblem(brain.OtherBrain, connection.URL,
		fmt.Sprintf("the remote holds another of this laptop's brains, %s, which has no file and no name in common with %s.", other, r.store.Brain),
		"Nothing was changed. Give this folder a remote of its own; or add --yes to make the two one brain, for good")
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
