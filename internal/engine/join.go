package engine

import (
	"fmt"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/engine/replica"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// remoteBrain is what a remote holds, as far as joining it needs to know.
type remoteBrain struct {
	tip, tree brain.ID
	// rules is nil unless the remote has a brain that is not related to ours; guarded is set if it carries them itself.
	rules   *profile.Rules
	guarded bool
	// differences are the core fields that it fills differently.
	differences []reconcile.Difference
}

// Recognize refuses a remote that holds something else, or another identity that the owner has not decided about.
func (j *joiner) Recognize(tip brain.ID) (err error) {
	remote, connection := &j.remote, j.setup.Remote
	remote.tip = tip
	if remote.tree, err = j.History.TreeOf(tip); err != nil || remote.tree.IsZero() {
		return err
	}
	divergence, err := j.History.Compare(j.Head(), tip)
	if err == nil {
		err = reconcile.RefuseFiltered(j.History, divergence, tip)
	}
	if err != nil || len(divergence.Bases) > 0 {
		return err
	}
	switch holds, err := profile.Holds(j.History.Tree(remote.tree)); {
	case err != nil, holds == profile.Nothing:
		return err
	case holds == profile.Signpost:
		return brain.Refuse(connection.URL, connection.URL+" holds several brains, so nothing was changed", "join them with: relic-sync setup --remote "+plain.Quote(connection.URL))
	case holds == profile.SomethingElse:
		return remotes.NoBrainIn(connection.URL)
	}
	stored, err := j.History.StoredRules(remote.tree)
	if err != nil {
		return err
	}
	rules, err := j.History.Rules(remote.tree)
	if err != nil {
		return err
	}
	if remote.guarded = stored != nil; remote.guarded || rules.Profile() != profile.Generic {
		remote.rules = rules
	}
	if err := j.refuseExposure(); err != nil {
		return err
	}
	remote.differences, err = reconcile.Differences(rules, j.readFolder, reconcile.TreeReader(j.History, remote.tree))
	switch {
	case err != nil:
		return err
	case len(remote.differences) == 0:
		return j.refuseBlend(rules)
	case connection.Soul == "":
		return reconcile.OtherSoul("this brain and the remote's", remote.differences)
	}
	return nil
}

// Join adopts the folder if it is new, and merges the remote's brain into it.
func (j *joiner) Join(w *replica.Writer) error {
	if err := j.adopt(w); err != nil {
		return err
	}
	if j.setup.Remote.Soul == remotes.Remote && len(j.remote.differences) > 0 {
		if err := takeTheirSoul(w, j.remote); err != nil {
			return err
		}
	}
	if err := w.Integrate(j.setup.Remote.Name, j.remote.tip, true, j.progress); err != nil {
		return err
	}
	if w.RulesFile.Exists() {
		// The merge of the two ignore lists need not have left ours last.
		return editRules(w, w.Rules().Profile(), j.setup.Patterns)
	}
	chosen, err := j.ownProfile()
	if err != nil {
		return err
	}
	return editRules(w, chosen.profile, j.setup.Patterns)
}

func takeTheirSoul(w *replica.Writer, remote remoteBrain) error {
	ours, err := w.Wanted()
	if err != nil {
		return err
	}
	edits, err := reconcile.Overrule(remote.differences, w.History.Tree(remote.tree), ours)
	if err != nil {
		return err
	}
	amendment := amend.Amendment{Subject: "Take the remote's identity, and archive this laptop's"}
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		seen, err := ours.File(path)
		if err != nil {
			return err
		}
		amendment.Writes = append(amendment.Writes, amend.Write{Path: path, Seen: seen, Written: edits[path]})
	}
	return w.CommitAmendment(amendment)
}

// refuseBlend stops a second agent or project from being poured into the first because both were given one address.
func (j *joiner) refuseBlend(rules *profile.Rules) error {
	remote, connection := j.remote, j.setup.Remote
	// On a shared remote, its name has said which brain this is.
	if connection.Blend || connection.Brain != "" {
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
			if remote.URL == url && remote.Brain == "" {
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
