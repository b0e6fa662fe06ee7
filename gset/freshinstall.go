package gset

import (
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

// overruleFreshInstall is for two workspaces that a host set up apart, and so began with the same files.
// An agent with no name gives way to one that has, and a first run that either has finished is not begun again.
// It returns what those paths become; they need no merge.
func (m *treeMerge) overruleFreshInstall(sides [2]Side) brain.Edits {
	if !m.rules.Curates() {
		return nil
	}
	brought := [2][]string{m.broughtIdentity(sides[first]), m.broughtIdentity(sides[second])}
	shared := slices.DeleteFunc(brought[first], func(path string) bool { return !slices.Contains(brought[second], path) })
	if len(shared) == 0 {
		return nil
	}
	script := profile.FirstRun(m.rules)
	var named, hasScript [2]bool
	for side, tree := range m.trees {
		named[side] = markdown.HasName(m.rules, func(path string) []byte { return m.Read(m.File(tree, path).ID) })
		hasScript[side] = script != "" && m.File(tree, script).Exists()
	}
	decided := brain.Edits{}
	for side, tree := range m.trees {
		if named[side] && !named[other(side)] {
			for _, path := range shared {
				decided[path] = m.File(tree, path)
				// An agent that is past its first run may have lived long without a name that we can find.
				if loser := m.File(m.trees[other(side)], path); !hasScript[other(side)] && !m.haveSameText(loser, decided[path]) {
					m.copies = append(m.copies, keptVersion{path, loser, brain.ArchivedVersion})
				}
			}
		}
		if script != "" && !hasScript[side] {
			decided[script] = brain.File{}
		}
	}
	return decided
}
