package replica

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

const (
	// replacedVersions and replacedPaths bound what is remembered for telling a stale copy from an edit.
	replacedVersions = 5
	replacedPaths    = 500
)

// rememberReplaced notes the versions that a sync takes from under an agent that may still have them in mind.
func (r *Replica) rememberReplaced(changes []brain.Change) {
	rules := r.rules.Load()
	r.board.with(func() {
		replaced := r.board.notes.BeforeSync
		for _, change := range changes {
			rule := rules.Row(change.Path).Rule
			if !rule.AllowsEdits() || change.Path == brain.RulesPath {
				continue
			}
			earlier, known := replaced[change.Path]
			if !change.Old.Exists() || !change.New.Exists() {
				delete(replaced, change.Path)
			} else if known || len(replaced) < replacedPaths || rule != profile.Open {
				replaced[change.Path] = slices.Concat([]brain.ID{change.Old.ID}, earlier[:min(len(earlier), replacedVersions-1)])
			}
		}
	})
	r.board.save()
}

// announceConflicts tells of those new files that are the losing side of a clash.
func (r *Replica) announceConflicts(added []string) {
	var conflicts []Event
	near := r.neighbours()
	defer near.Close()
	for _, name := range added {
		original, found := brain.ConflictCopyOf(name)
		if found && near.Supplies(original) {
			continue
		}
		if !found {
			if original, found = brain.ArchivedVersionOf(name); !found || r.rules.Load().Row(original).Rule != profile.Identity {
				continue
			}
			// An archive is not deleted to settle the clash, so its name alone cannot tell status what is open.
			r.board.with(func() { r.board.notes.Clashes[original] = name })
			r.board.save()
		}
		conflicts = append(conflicts, Event{Kind: Conflict, Text: original + " was changed in two ways at once; the other version is " + name})
	}
	r.events.sendAll(conflicts)
}

// noteWritten forgets what only matters until a path is next written here.
func (r *Replica) noteWritten(changes []brain.Change) {
	notes, forgot := &r.board.notes, false
	r.board.with(func() {
		before := len(notes.BeforeSync) + len(notes.Clashes)
		for _, change := range changes {
			delete(notes.BeforeSync, change.Path)
			delete(notes.Clashes, change.Path)
		}
		forgot = len(notes.BeforeSync)+len(notes.Clashes) < before
	})
	if forgot {
		r.board.save()
	}
}
