package replica

import (
	"maps"
	"path"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/gitignore"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/checkout"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"golang.org/x/text/unicode/norm"
)

// A file that becomes local stays in the branch's tree, since a laptop with older rules would take its removal for a
// deletion. Scans and swaps pass it over, and the position keeps the version that the folder last shared, so that
// a file that syncs again is merged from there.

func (r *Replica) scope(blobs brain.Blobs) (folder.Scope, error) {
	wanted, err := r.history.Wanted(r.at)
	return folder.Scope{Rules: r.rules.Load(), Wanted: r.history.Tree(wanted), Blobs: blobs}, err
}

// locals says which of the changes are to local files, and why.
func (r *Replica) locals(changes []brain.Change) (map[string]profile.Reason, error) {
	scope, err := r.scope(r.history)
	if err != nil {
		return nil, err
	}
	return r.folder.Locals(scope, changes)
}

// Unwatched reports whether events at path can be passed over. It never waits for the writer.
func (r *Replica) Unwatched(path string) bool {
	rules, normal := r.rules.Load(), norm.NFC.String(path)
	if rules.Local(normal, false) == "" {
		return false
	}
	return rules.Local(normal, true) != "" || r.folder.IsFile(path)
}

// gitignores lists the files among these that can hide others.
func gitignores(changes []brain.Change) (paths []string) {
	for _, change := range changes {
		if path.Base(change.Path) == gitignore.Name {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// exposingGitignores reports each changed .gitignore that would let out files which only this laptop has seen.
// Whoever changed it elsewhere could not know of them, so it waits until the owner has decided.
func (r *Replica) exposingGitignores(changes []brain.Change) (problems []brain.Problem, err error) {
	scope, err := r.scope(r.history)
	if err != nil {
		return nil, err
	}
	for _, path := range gitignores(changes) {
		exposed, err := r.folder.Exposed(scope, path)
		if err != nil {
			return nil, err
		}
		if len(exposed) > 0 {
			problems = append(problems, brain.NewProblem(brain.WouldExpose, path,
				"another laptop's change to it would sync "+plain.Some(exposed)+" from here, so it waits",
				"decide with relic-sync ignore PATH, or relic-sync include PATH"))
		}
	}
	return problems, nil
}

// dropLocalHolds forgets the held changes to files that have become local, so that no release commits them.
func (r *Replica) dropLocalHolds() error {
	var held []brain.Change
	for path, hold := range r.at.Held {
		held = append(held, brain.Change{Path: path, Old: hold.Base, New: hold.Version})
	}
	locals, err := r.locals(held)
	if err != nil || len(locals) == 0 {
		return err
	}
	next, shared := r.at, brain.Edits{}
	next.Held = maps.Clone(r.at.Held)
	for path := range locals {
		shared[path] = next.Held[path].Base
		delete(next.Held, path)
	}
	if next.Folder, err = r.history.EditTree(next.Folder, shared); err != nil {
		return err
	}
	return r.save(next)
}

func (r *Replica) neighbours() *checkout.Neighbours {
	return checkout.Near(r.store.System, r.store.Brain, r.rules.Load())
}

// leftToGit is why a file that a clone of Relic supplies is not written here.
const leftToGit profile.Reason = "left to git pull in Relic's clone"

// unwritable says which of the changes must not be made in the folder, and why.
func (r *Replica) unwritable(changes []brain.Change) (map[string]profile.Reason, error) {
	reasons, err := r.locals(changes)
	if err != nil {
		return nil, err
	}
	near := r.neighbours()
	defer near.Close()
	for _, change := range changes {
		left := near.Supplies(change.Path)
		if !left && change.New.Exists() && near.InClone(change.Path) {
			// Another laptop may have pulled first. git pull would stop at a file that we wrote ahead of it.
			if err := r.pulled.Extend(r.history, r.at.Head); err != nil {
				return nil, err
			}
			versions := r.pulled.Versions(change.Path)
			left = slices.Contains(versions, change.New.ID) || len(versions) > 0 && !change.Old.Exists()
		}
		if left {
			reasons[change.Path] = leftToGit
		}
	}
	return reasons, nil
}

// Inventory lists what syncs in the folder, and what does not.
func (p *Preview) Inventory() (folder.Inventory, error) {
	r := p.replica
	scope, err := r.scope(r.history)
	if err != nil {
		return folder.Inventory{}, err
	}
	return folder.TakeInventory(r.store.System, r.store.Brain, scope)
}

// Unwritable says which of the changes would not be made in the folder, and why.
func (p *Preview) Unwritable(changes []brain.Change) (map[string]profile.Reason, error) {
	return p.replica.unwritable(changes)
}

// LeftToGit lists the files that differ from the history's because the clone of Relic around the brain has other versions.
func (p *Preview) LeftToGit() ([]string, error) {
	pending, err := p.replica.pendingChanges()
	if err != nil {
		return nil, err
	}
	reasons, err := p.replica.unwritable(pending)
	maps.DeleteFunc(reasons, func(_ string, reason profile.Reason) bool { return reason != leftToGit })
	return slices.Sorted(maps.Keys(reasons)), err
}
