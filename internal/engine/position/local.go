package position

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

func (r *Reader) scope(blobs brain.Blobs) (folder.Scope, error) {
	wanted, err := r.Wanted()
	return folder.Scope{Rules: r.Rules(), Wanted: wanted, Blobs: blobs}, err
}

// Locals says which of the changes are to local files, and why.
func (r *Reader) Locals(changes []brain.Change) (map[string]profile.Reason, error) {
	scope, err := r.scope(r.History)
	if err != nil {
		return nil, err
	}
	return r.Folder.Locals(scope, changes)
}

// Unwatched reports whether events at path can be passed over. It never waits for the writer.
func (r *Reader) Unwatched(path string) bool {
	rules, normal := r.Rules(), norm.NFC.String(path)
	if rules.Local(normal, false) == "" {
		return false
	}
	return rules.Local(normal, true) != "" || r.Folder.IsFile(path)
}

// Gitignores lists the files among these that can hide others.
func Gitignores(changes []brain.Change) (paths []string) {
	for _, change := range changes {
		if path.Base(change.Path) == gitignore.Name {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// ExposingGitignores reports each changed .gitignore that would let out files which only this laptop has seen.
// Whoever changed it elsewhere could not know of them, so it waits until the owner has decided.
func (r *Reader) ExposingGitignores(changes []brain.Change) (problems []brain.Problem, err error) {
	scope, err := r.scope(r.History)
	if err != nil {
		return nil, err
	}
	for _, path := range Gitignores(changes) {
		exposed, err := r.Folder.Exposed(scope, path)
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

// Neighbours opens the git checkouts in and around the brain.
func (r *Reader) Neighbours() *checkout.Neighbours {
	return checkout.Near(r.Store.System, r.Store.Brain, r.Rules())
}

// leftToGit is why a file that a clone of Relic supplies is not written here.
const leftToGit profile.Reason = "left to git pull in Relic's clone"

// Unwritable says which of the changes must not be made in the folder, and why.
func (r *Reader) Unwritable(changes []brain.Change) (map[string]profile.Reason, error) {
	reasons, err := r.Locals(changes)
	if err != nil {
		return nil, err
	}
	near := r.Neighbours()
	defer near.Close()
	for _, change := range changes {
		left := near.Supplies(change.Path)
		if !left && change.New.Exists() && near.InClone(change.Path) {
			// Another laptop may have pulled first. git pull would stop at a file that we wrote ahead of it.
			if err := r.pulled.Extend(r.History, r.At.Head); err != nil {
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
func (r *Reader) Inventory() (folder.Inventory, error) {
	scope, err := r.scope(r.History)
	if err != nil {
		return folder.Inventory{}, err
	}
	return folder.TakeInventory(r.Store.System, r.Store.Brain, scope)
}

// LeftToGit lists the files that differ from the history's because the clone of Relic around the brain has other versions.
func (r *Reader) LeftToGit() ([]string, error) {
	pending, err := r.Pending()
	if err != nil {
		return nil, err
	}
	reasons, err := r.Unwritable(pending)
	maps.DeleteFunc(reasons, func(_ string, reason profile.Reason) bool { return reason != leftToGit })
	return slices.Sorted(maps.Keys(reasons)), err
}
