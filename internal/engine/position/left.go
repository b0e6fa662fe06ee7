package position

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// RecognizeFolder returns the tree that a folder which was left is taken to have held. One that was emptied is lost, and
// deletes nothing on the other laptops. One that has lost its marker, but has most files as they were, is still the same folder.
func (r *Reader) RecognizeFolder() (tree brain.ID, err error) {
	inventory, err := r.Inventory()
	if err != nil || len(inventory.Synced) == 0 {
		return tree, err
	}
	changes, _, err := r.Unsaved(WholeBrain)
	if err != nil {
		return tree, err
	}
	wanted, err := r.History.Wanted(r.At)
	if err != nil {
		return tree, err
	}
	found, files, unrecorded := brain.EditsOf(changes), 0, 0
	err = r.History.Tree(wanted).Walk("", func(path string, file brain.File) error {
		if path != brain.RulesPath {
			if files++; found[path].ID == file.ID {
				unrecorded++
			}
		}
		return nil
	})
	if 2*unrecorded > files {
		return wanted, err
	}
	return r.At.Folder, err
}

// ChangedWhileLeft scans a recognized folder. It leaves out a file that replaces one that the folder never had,
// since the guard keeps both versions of that.
func (r *Reader) ChangedWhileLeft() ([]brain.Change, error) {
	changes, _, err := r.Scan(WholeBrain, nil)
	if err != nil {
		return nil, err
	}
	wanted, err := r.Wanted()
	if err != nil {
		return nil, err
	}
	var access brain.Access
	changes = slices.DeleteFunc(changes, func(c brain.Change) bool { return !c.Old.Exists() && access.File(wanted, c.Path).Exists() })
	return changes, access.Err
}
