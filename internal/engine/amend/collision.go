package amend

import (
	"cmp"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// AvoidCollisions gives another name to each new file that would take the name of a folder of tree,
// or lie below one of its files, and so remove what nobody asked to remove.
func AvoidCollisions(tree brain.Tree, edits brain.Edits) error {
	var access brain.Access
	draft := brain.NewDraft(&access, tree, edits)
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		file := edits[name]
		if !file.Exists() || access.File(tree, name).Exists() {
			continue
		}
		if taken := draft.Collision(name); taken != "" {
			// The files of one folder all take the id of the file in their way, and so stay together.
			id := cmp.Or(access.File(tree, taken).ID, file.ID)
			aside := func(taken string, id brain.ID) string { return brain.ConflictCopy(taken, id) + name[len(taken):] }
			draft.Set(name, brain.File{})
			draft.Set(draft.FreeName(aside, taken, id, file), file)
		}
	}
	return access.Err
}
