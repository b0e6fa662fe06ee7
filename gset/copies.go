package gset

import (
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// keptVersion is a version of the file at path that needs another name.
type keptVersion struct {
	path    string
	file    brain.File
	nameFor brain.CopyNamer
}

// writeCopies gives a free name to each version that has lost its own.
func (m *treeMerge) writeCopies() {
	for _, kept := range m.copies {
		if name := m.draft.FreeName(kept.nameFor, kept.path, kept.file.ID, kept.file); !m.draft.File(name).Exists() {
			m.draft.Set(name, kept.file)
		}
	}
	m.copies = nil
}

// makeWayForFolders turns each file that stands where the merge has a folder into a conflict copy.
func (m *treeMerge) makeWayForFolders(edits brain.Edits) {
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		if !edits[name].Exists() {
			continue
		}
		if taken := m.draft.Collision(name); taken != "" {
			m.copies = append(m.copies, keptVersion{taken, m.draft.File(taken), brain.ConflictCopy})
			m.draft.Set(taken, brain.File{})
		}
	}
	m.writeCopies()
}
