package intake

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/origin"
	"github.com/relic-sync/relic-sync/internal/model/statement"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Forgot notes the versions from which these commits, oldest first, had something forgotten.
func (in *Intake) Forgot(commits []brain.ID) error {
	forgettings, err := in.History.Forgettings(commits)
	for _, forgetting := range forgettings {
		in.ForgotIn(forgetting.Changes)
	}
	return err
}

// ForgotIn notes the versions from which these changes take statements out for good, whether or not the branch had them.
// Unlike others that were replaced, they stay within a writer's reach for good.
func (in *Intake) ForgotIn(changes []brain.Change) {
	access := brain.Access{Blobs: in.History} // A version that cannot be read is none that a writer has read.
	in.notebook.Change(func(notes *state.Notes) bool {
		for _, change := range changes {
			version := state.ForgottenVersion{ID: change.Old.ID}
			for _, key := range statement.Removed(in.Rules().Row(change.Path), change.Path, access.Read(change.Old.ID), access.Read(change.New.ID)) {
				version.Keys = append(version.Keys, statement.ID(key))
			}
			isNoted := func(other state.ForgottenVersion) bool {
				return other.ID == version.ID && slices.Equal(other.Keys, version.Keys)
			}
			notes.Forgotten[change.Path] = slices.Insert(slices.DeleteFunc(slices.Clone(notes.Forgotten[change.Path]), isNoted), 0, version)
		}
		return true
	})
}

// revived returns the versions that had forgotten statements which the write has too, as ones that its writer may have read.
// An append is passed over: that is how an agent learns the same thing anew.
func (j *Judge) revived(write brain.Change) (versions []origin.Replacement, err error) {
	forgotten := j.notes.Forgotten[write.Path]
	if len(forgotten) == 0 {
		return nil, nil
	}
	data, err := brain.ReadAll(j.History, write.Old, write.New)
	if err != nil || text.Continues(data[0], data[1]) {
		return nil, err
	}
	added := map[brain.ID]bool{}
	for _, s := range statement.Added(j.Rules().Row(write.Path), write.Path, data[0], data[1]) {
		added[statement.ID(s.Key)] = true
	}
	for _, version := range forgotten {
		if slices.ContainsFunc(version.Keys, func(key brain.ID) bool { return added[key] }) {
			versions = append(versions, origin.Replacement{ID: version.ID, Removes: true, ByOwner: true, IsRevived: true})
		}
	}
	return versions, nil
}
