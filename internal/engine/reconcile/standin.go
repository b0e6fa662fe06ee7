package reconcile

import (
	"bytes"
	"cmp"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// standIn is what a blob over the size limit is read as. When the first release merged such a file once more,
// it wrote this in place of the file's text.
func standIn(id brain.ID) []byte { return []byte("\x00" + id.String()) }

// replaceStandIns repairs those of the older commits that are oversize merges whose stand-in head still has.
func (in *inspection) replaceStandIns(head brain.ID, older []brain.ID) (brain.ID, error) {
	for _, id := range older {
		commit, err := in.ReadCommit(id)
		hasStandIn := false
		if err == nil && len(commit.Parents) > 1 {
			hasStandIn, err = in.hasStandInFor(head, commit)
		}
		if err == nil && hasStandIn {
			head, err = in.mergeRemade(head, commit)
		}
		if err != nil {
			return head, err
		}
	}
	return head, nil
}

func (m *merger) hasStandInFor(head brain.ID, merge gitstore.Commit) (bool, error) {
	tree, treeErr := m.TreeOf(head)
	changes, changesErr := m.Changes(merge)
	changes, err := m.oversize(changes, cmp.Or(treeErr, changesErr))
	for _, change := range changes {
		if data, err := m.Read(tree, change.Path); err != nil || bytes.Contains(data, standIn(change.New.ID)) {
			return true, err
		}
	}
	return false, err
}
