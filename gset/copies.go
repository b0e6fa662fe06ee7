package gset

import (
	"maps"
	"path"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// keptVersion is a version of the file at path that needs another name.
type keptVersion struct {
	path string
	file brain.File
	name func(path string, id brain.ID) string
}

func copyNamer(rule profile.Rule) func(string, brain.ID) string {
	switch {
	case rule.KeepsCopies():
		return brain.KeptCopy
	case rule == profile.Identity:
		return brain.ArchivedVersion
	default:
		return brain.ConflictCopy
	}
}

// placeCopies writes the versions that lost their name, to a clash or to a folder.
func (m *treeMerge) placeCopies() error {
	if err := m.writeCopies(); err != nil {
		return err
	}
	if err := m.makeWayForFolders(); err != nil {
		return err
	}
	return m.writeCopies()
}

func (m *treeMerge) writeCopies() error {
	for _, kept := range m.copies {
		if err := m.writeCopy(kept); err != nil {
			return err
		}
	}
	m.copies = nil
	return nil
}

// writeCopy never overwrites: if the name holds something else, it derives another.
func (m *treeMerge) writeCopy(kept keptVersion) error {
	for tag := kept.file.ID; ; tag = brain.BlobID(tag[:]) {
		name := kept.name(kept.path, tag)
		there, err := m.merged(name)
		if err != nil || there.ID == kept.file.ID {
			return err
		}
		isFolder, err := m.isFolder(name)
		if err != nil {
			return err
		}
		if !there.Exists() && !isFolder {
			m.edits[name] = kept.file
			return nil
		}
	}
}

// merged returns the file that the merge has at a path so far.
func (m *treeMerge) merged(name string) (brain.File, error) {
	if file, edited := m.edits[name]; edited {
		return file, nil
	}
	return m.trees[first].File(name)
}

// isFolder reports whether either side has a folder at name that the merge does not empty.
func (m *treeMerge) isFolder(name string) (bool, error) {
	found := false
	for _, tree := range m.trees {
		isDir, err := tree.IsDir(name)
		if err == nil && isDir {
			err = tree.Walk(name, func(below string, _ brain.File) error {
				file, err := m.merged(below)
				found = found || file.Exists()
				return err
			})
		}
		if err != nil {
			return false, err
		}
	}
	return found, nil
}

// makeWayForFolders turns each file that stands where the merge has a folder into a conflict copy.
func (m *treeMerge) makeWayForFolders() error {
	folders := map[string]bool{}
	for name, file := range m.edits {
		if !file.Exists() {
			continue
		}
		for dir := path.Dir(name); dir != "." && dir != "/" && !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
		isFolder, err := m.isFolder(name)
		if err != nil {
			return err
		}
		if isFolder {
			folders[name] = true
		}
	}
	return m.displace(slices.Sorted(maps.Keys(folders)))
}

func (m *treeMerge) displace(names []string) error {
	for _, name := range names {
		file, err := m.merged(name)
		if err != nil {
			return err
		}
		if !file.Exists() {
			continue
		}
		m.copies = append(m.copies, keptVersion{name, file, brain.ConflictCopy})
		was, err := m.trees[first].File(name)
		if err != nil {
			return err
		}
		if m.edits[name] = (brain.File{}); !was.Exists() {
			delete(m.edits, name)
		}
	}
	return nil
}
