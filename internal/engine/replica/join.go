package replica

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Side names one of two brains that are being joined.
type Side string

// The sides.
const (
	Local  Side = "local"
	Remote Side = "remote"
)

// remoteBrain is what a remote holds, as far as joining it needs to know.
type remoteBrain struct {
	tip, tree brain.ID
	// checked is our commit up to which the history is known to have no credential for it.
	checked brain.ID
	// rules is nil unless the remote has a brain that is not related to ours; guarded is set if it carries them itself.
	rules   *profile.Rules
	guarded bool
	// differences are the core fields that it fills differently.
	differences []reconcile.Difference
}

// recognize refuses a remote that holds something else, or another identity that the owner has not decided about.
func (r *Replica) recognize(setup Setup, connection Connection, tip brain.ID) (remote remoteBrain, err error) {
	remote.tip = tip
	if remote.tree, err = r.history.TreeOf(tip); err != nil || remote.tree.IsZero() {
		return remote, err
	}
	divergence, err := r.history.Compare(r.board.currentHead(), tip)
	if err == nil {
		err = reconcile.RefuseFiltered(r.history, divergence, tip)
	}
	if err != nil || len(divergence.Bases) > 0 {
		return remote, err
	}
	switch holds, err := profile.Holds(r.history.Tree(remote.tree)); {
	case err != nil, holds == profile.Nothing:
		return remote, err
	case holds == profile.SomethingElse:
		return remote, fmt.Errorf("%s holds something other than a brain, so nothing was changed; use an empty, private repository", connection.URL)
	}
	stored, err := r.history.StoredRules(remote.tree)
	if err != nil {
		return remote, err
	}
	rules, err := r.history.Rules(remote.tree)
	if err != nil {
		return remote, err
	}
	if remote.guarded = stored != nil; remote.guarded || rules.Profile() != profile.Generic {
		remote.rules = rules
	}
	if err := r.refuseExposure(setup, remote); err != nil {
		return remote, err
	}
	remote.differences, err = reconcile.Differences(rules, r.readFolder, reconcile.TreeReader(r.history, remote.tree))
	switch {
	case err != nil:
		return remote, err
	case len(remote.differences) == 0:
		return remote, r.refuseBlend(connection, remote, rules)
	case connection.Soul == "":
		return remote, reconcile.OtherSoul("this brain and the remote's", remote.differences)
	}
	return remote, nil
}

// refuseOtherBrain keeps init from pouring another AI's folder, put in this brain's place, into this brain.
func (r *Replica) refuseOtherBrain() error {
	if r.folder.Check() == nil {
		return nil
	}
	differences, err := reconcile.Differences(r.rules.Load(), r.readFolder, reconcile.TreeReader(r.history, r.at.Tree))
	if err != nil || len(differences) == 0 {
		return err
	}
	return fmt.Errorf("%s holds another brain than the one that was set up there: its %s is %s, not %s. Nothing was changed; "+
		"move it to a folder of its own, or unite the two with: relic-sync restore",
		r.store.Brain, differences[0].Field, differences[0].Ours, differences[0].Theirs)
}

// readFolder reads from the disk, because a folder that is not adopted yet has no history to read from.
func (r *Replica) readFolder(path string) ([]byte, error) {
	dir, err := r.store.System.OpenDir(r.store.Brain)
	if err != nil {
		return nil, disk.IgnoreMissing(err)
	}
	defer dir.Close()
	info, err := dir.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (!info.Mode.IsRegular() || info.Size > brain.MaxFileSize) {
		return nil, nil
	}
	return disk.ReadFile(dir, path)
}

// join configures the remote first, so that even the first commit holds its credentials back.
func (r *Replica) join(link *link, setup Setup, connection Connection, remote remoteBrain, allowed []string, progress brain.Progress) error {
	if len(allowed) > 0 {
		if err := r.allow(allowed); err != nil {
			return err
		}
	}
	if err := r.configureRemote(link, connection); err != nil {
		return err
	}
	if err := r.adopt(setup, remote, progress); err != nil {
		return err
	}
	if connection.Soul == Remote && len(remote.differences) > 0 {
		if err := r.takeTheirSoul(remote); err != nil {
			return err
		}
	}
	if err := r.integrate(connection.Name, remote.tip, true, progress); err != nil {
		return err
	}
	if r.rulesFile.Exists() {
		// The merge of the two ignore lists need not have left ours last.
		return r.editRules(r.rules.Load().Profile(), setup.Patterns)
	}
	chosen, err := r.ownProfile(setup.Profile)
	if err != nil {
		return err
	}
	return r.editRules(chosen.profile, setup.Patterns)
}

func (r *Replica) takeTheirSoul(remote remoteBrain) error {
	wanted, err := r.history.Wanted(r.at)
	if err != nil {
		return err
	}
	ours := r.history.Tree(wanted)
	edits, err := reconcile.Overrule(remote.differences, r.history.Tree(remote.tree), ours)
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
	return r.amend(amendment)
}
