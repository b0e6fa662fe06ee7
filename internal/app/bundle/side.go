package bundle

import (
	"slices"

	"github.com/relic-sync/relic-sync/gset"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// unrelated makes a side that has no history in common with the other.
func unrelated(files brain.MapTree) gset.Side {
	tree := sortedTree{files, sortedPaths(files)}
	side := gset.Side{Tree: tree}
	for _, name := range tree.paths {
		side.Changes = append(side.Changes, brain.Change{Path: name, New: files[name]})
	}
	return side
}

// sortedTree finds folders by binary search, since a merge asks about one for every file.
type sortedTree struct {
	brain.MapTree
	paths []string
}

func (t sortedTree) below(folder string) []string {
	if folder == "" {
		return t.paths
	}
	start, _ := slices.BinarySearch(t.paths, folder+"/")
	end, _ := slices.BinarySearch(t.paths, folder+string('/'+1))
	return t.paths[start:end]
}

func (t sortedTree) IsDir(path string) (bool, error) { return len(t.below(path)) > 0, nil }

func (t sortedTree) Walk(root string, visit func(string, brain.File) error) error {
	if file := t.MapTree[root]; file.Exists() {
		return visit(root, file)
	}
	for _, path := range t.below(root) {
		if err := visit(path, t.MapTree[path]); err != nil {
			return err
		}
	}
	return nil
}
