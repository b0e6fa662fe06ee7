package reconcile

import (
	"cmp"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/statement"
)

// side is one of two histories that are being merged.
type side struct {
	tree brain.ID
	// own are the commits that the other lacks.
	own []brain.ID
}

// withoutForgotten takes what the owner had each side forget out of the other side and the base, as if both had been told.
// So it comes back neither from a history that shares nothing, nor in a clash, a copy or a moved file.
func (m *merger) withoutForgotten(rules *profile.Rules, base brain.ID, sides [2]side) (brain.ID, [2]side, error) {
	access := brain.Access{Blobs: readableBlobs{m.History}}
	for i := range sides {
		teller, other := sides[i], &sides[1-i]
		forgettings, err := m.Forgettings(teller.own)
		if err != nil {
			return base, sides, err
		}
		if len(forgettings) == 0 {
			continue
		}
		changes, err := m.Diff(base, other.tree)
		if err != nil {
			return base, sides, err
		}
		forgotten := statement.NewForgotten(&access, rules, m.Tree(teller.tree), forgettings)
		inBase, inOther := brain.Edits{}, brain.Edits{}
		for _, change := range changes {
			if cleared := forgotten.Clear(change.Path, change.New); cleared != change.New {
				inOther[change.Path] = cleared
			}
			// Where only the other side has changed the file, its version is taken whatever the base has.
			if access.File(m.Tree(teller.tree), change.Path) != change.Old {
				inBase[change.Path] = forgotten.Clear(change.Path, change.Old)
			}
		}
		var baseErr error
		base, baseErr = m.EditTree(base, inBase)
		if other.tree, err = m.EditTree(other.tree, inOther); cmp.Or(access.Err, baseErr, err) != nil {
			return base, sides, cmp.Or(access.Err, baseErr, err)
		}
	}
	return base, sides, nil
}
