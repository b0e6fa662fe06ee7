package replica

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
)

// takeUp commits, as the owner's, what was changed in the folder while the brain was left.
func (w *Writer) takeUp() error {
	if err := w.recognizeFolder(); err != nil {
		return err
	}
	changes, _, err := w.Scan(position.WholeBrain, nil)
	if err != nil {
		return err
	}
	wanted, err := w.Wanted()
	if err != nil {
		return err
	}
	var access brain.Access
	// Of a file that replaces one that the folder never had, the guard keeps both versions.
	changes = slices.DeleteFunc(changes, func(c brain.Change) bool { return !c.Old.Exists() && access.File(wanted, c.Path).Exists() })
	if access.Err != nil {
		return access.Err
	}
	amendment := amend.Of("Keep what was changed while the brain was left: "+plain.Count(len(changes), "file", "files"), changes)
	if err := w.commitAmendment(amendment, changes); err != nil {
		return err
	}
	if len(changes) == 0 {
		return w.backOnDuty("the brain is taken up again")
	}
	return w.backOnDuty("the brain is taken up again, with what was changed meanwhile; relic-sync undo takes that commit back")
}

// recognizeFolder allows for what people do to a folder that they have left. One that was emptied is lost, and deletes
// nothing on the other laptops. One that has lost its marker, but has most files as they were, is still the same folder.
func (w *Writer) recognizeFolder() (err error) {
	inventory, err := w.Inventory()
	if err != nil {
		return err
	}
	changes, _, err := w.Unsaved(position.WholeBrain)
	if err != nil {
		return err
	}
	next, found := w.At, brain.EditsOf(changes)
	wanted, err := w.History.Wanted(w.At)
	if err != nil {
		return err
	}
	files, unrecorded := 0, 0
	err = w.History.Tree(wanted).Walk("", func(path string, file brain.File) error {
		if path != brain.RulesPath {
			if files++; found[path].ID == file.ID {
				unrecorded++
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case len(inventory.Synced) == 0:
		next.Folder = brain.ID{}
	case 2*unrecorded > files:
		next.Folder = wanted
	default:
		return nil
	}
	return w.Save(next)
}
