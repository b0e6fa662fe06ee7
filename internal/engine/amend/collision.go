package amend

import (
	"maps"
	"path"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// AvoidCollisions gives another name to each new file that would take the name of a folder of tree,
// or lie below one of its files, and so remove what nobody asked to remove.
func AvoidCollisions(tree brain.Tree, edits brain.Edits) error {
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		file := edits[name]
		if !file.Exists() {
			continue
		}
		taken, id, err := collision(tree, edits, name)
		if err != nil {
			return err
		}
		if taken != "" {
			delete(edits, name)
			edits[brain.ConflictCopy(taken, id)+name[len(taken):]] = file
		}
	}
	return nil
}

// collision returns the part of name that is taken, and an id to tell the new name apart by.
func collision(tree brain.Tree, edits brain.Edits, name string) (taken string, id brain.ID, err error) {
	stays := func(name string) bool {
		file, edited := edits[name]
		return !edited || file.Exists()
	}
	if old, err := tree.File(name); err != nil || old.Exists() {
		return "", id, err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		file, err := tree.File(dir)
		if err != nil || file.Exists() && stays(dir) {
			return dir, file.ID, err
		}
	}
	err = tree.Walk(name, func(inner string, _ brain.File) error {
		if stays(inner) {
			taken = name
		}
		return nil
	})
	return taken, edits[name].ID, err
}
