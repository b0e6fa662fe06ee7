package gset

import (
	"cmp"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// broughtIdentity lists the identity files that a side has and the base lacks.
func (m *treeMerge) broughtIdentity(side Side) (paths []string) {
	for _, change := range side.Changes {
		if !change.Old.Exists() && m.rules.Row(change.Path).Rule == profile.Identity {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// overruleFreshInstall settles, where two workspaces meet that a host set up apart, the files that it starts each with.
// An agent with no name gives way to one that has, and a first run that either has finished is not begun again.
// It returns the paths that need no merge.
func (m *treeMerge) overruleFreshInstall(sides [2]Side) (settled brain.Edits, err error) {
	if !m.rules.Curates() {
		return nil, nil
	}
	brought := [2][]string{m.broughtIdentity(sides[first]), m.broughtIdentity(sides[second])}
	shared := slices.DeleteFunc(brought[first], func(path string) bool { return !slices.Contains(brought[second], path) })
	if len(shared) == 0 {
		return nil, nil
	}
	fileOf := func(side int, path string) brain.File {
		file, fileErr := m.trees[side].File(path)
		err = cmp.Or(err, fileErr)
		return file
	}
	script := profile.FirstRun(m.rules)
	hasScript := func(side int) bool { return script != "" && fileOf(side, script).Exists() }
	var named [2]bool
	for _, side := range bothSides {
		named[side] = markdown.HasName(m.rules, func(path string) []byte {
			data, readErr := m.blobs.ReadBlob(fileOf(side, path).ID)
			err = cmp.Or(err, readErr)
			return data
		})
	}
	settled = brain.Edits{}
	for _, side := range bothSides {
		if named[side] && !named[other(side)] {
			for _, path := range shared {
				settled[path] = fileOf(side, path)
				// An agent that is past its first run may have lived long without a name that we can find.
				if loser := fileOf(other(side), path); loser.ID != settled[path].ID && !hasScript(other(side)) {
					m.copies = append(m.copies, keptVersion{path, loser, brain.ArchivedVersion})
				}
			}
		}
		if script != "" && !hasScript(side) {
			settled[script] = brain.File{}
		}
	}
	for path, file := range settled {
		if file != fileOf(first, path) {
			m.edits[path] = file
		}
	}
	return settled, err
}
