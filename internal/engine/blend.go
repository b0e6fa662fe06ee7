package engine

import (
	"fmt"

	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// refuseBlend stops a second agent or project from being poured into the first because both were given one address.
func (j *joiner) refuseBlend(rules *profile.Rules) error {
	remote, connection := j.remote, j.setup.Remote
	if connection.Blend {
		return nil
	}
	other := j.siblingOn(connection.URL, remote.tip)
	if other == "" {
		return nil
	}
	inventory, err := j.inventory(rules)
	if err != nil {
		return err
	}
	if strangers, err := reconcile.AreStrangers(rules, inventory.Synced, j.readFolder, reconcile.TreeReader(j.History, remote.tree)); !strangers {
		return err
	}
	return brain.NewProblem(brain.OtherBrain, connection.URL,
		fmt.Sprintf("the remote holds another of this laptop's brains, %s, which has no file and no name in common with %s.", other, j.Store.Brain),
		"Nothing was changed. Give this folder a remote of its own; or add --yes to make the two one brain, for good")
}

// siblingOn returns the folder of another brain of this laptop that syncs with the remote, or "".
func (j *joiner) siblingOn(url string, tip brain.ID) string {
	for _, sibling := range j.Store.Siblings() {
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
