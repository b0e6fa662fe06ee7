// Package gset merges two versions of a brain so that whatever either side added survives.
// It touches no disk, clock or git.
package gset

import (
	"fmt"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// Side is one of the two states to merge.
type Side struct {
	Tree brain.Tree
	// Changes lead from the base to Tree, sorted by path. With no common history the base is empty.
	Changes []brain.Change
}

// MergeTrees returns the edits that turn earlier.Tree into the merge. The caller orders the sides by commit time,
// then id, so the result does not depend on which is "ours". It fails only if blobs or a tree does.
// brain.RulesPath is merged by profile.Merge.
func MergeTrees(rules *profile.Rules, blobs brain.Blobs, earlier, later Side) (brain.Edits, error) {
	m := treeMerge{rules: rules, blobs: blobs, trees: [2]brain.Tree{earlier.Tree, later.Tree}, edits: brain.Edits{}}
	inEarlier := make(map[string]brain.File, len(earlier.Changes))
	for _, change := range earlier.Changes {
		inEarlier[change.Path] = change.New
	}
	settled, err := m.overruleFreshInstall([2]Side{earlier, later})
	if err != nil {
		return nil, err
	}
	for _, change := range later.Changes {
		if _, done := settled[change.Path]; done {
			continue
		}
		theirs, contested := inEarlier[change.Path]
		if !contested {
			m.edits[change.Path] = change.New
		} else if err := m.mergePath(change.Path, change.Old, [2]brain.File{theirs, change.New}); err != nil {
			return nil, fmt.Errorf("merging %s: %w", change.Path, err)
		}
	}
	if err := m.placeCopies(); err != nil {
		return nil, err
	}
	return m.edits, nil
}

type treeMerge struct {
	rules *profile.Rules
	blobs brain.Blobs
	trees [2]brain.Tree
	edits brain.Edits
	// copies wait until every other path is settled, so that they displace nothing.
	copies []keptVersion
}

func (m *treeMerge) mergePath(name string, base brain.File, files [2]brain.File) error {
	merged, err := m.mergedFile(name, base, files)
	if err == nil && merged != files[first] {
		m.edits[name] = merged
	}
	return err
}

func (m *treeMerge) mergedFile(name string, base brain.File, files [2]brain.File) (brain.File, error) {
	a, b := files[first], files[second]
	if !a.Exists() || !b.Exists() {
		// An edit beats a delete.
		return changed(brain.File{}, a, b), nil
	}
	merged := brain.File{ID: changed(base.ID, a.ID, b.ID), Executable: changed(base.Executable, a.Executable, b.Executable)}
	row := m.rules.Row(name)
	if a.ID == base.ID || b.ID == base.ID || a.ID == b.ID && row.Rule != profile.State {
		return merged, nil
	}
	result, err := m.mergeContents(row, name, base, files)
	if err != nil {
		return brain.File{}, err
	}
	if result.copy != nil {
		loser := a
		if brain.BlobID(result.copy) == b.ID {
			loser = b
		}
		m.copies = append(m.copies, keptVersion{name, loser, copyNamer(row.Rule)})
	}
	merged.ID, err = m.blobs.PutBlob(result.data)
	return merged, err
}

func (m *treeMerge) mergeContents(row profile.Row, name string, base brain.File, files [2]brain.File) (outcome, error) {
	var v versions
	var err error
	if v.base, err = m.blobs.ReadBlob(base.ID); err != nil {
		return outcome{}, err
	}
	for _, side := range bothSides {
		if v.sides[side], err = m.blobs.ReadBlob(files[side].ID); err != nil {
			return outcome{}, err
		}
	}
	if name == brain.RulesPath {
		return outcome{data: profile.Merge(v.base, v.sides[first], v.sides[second])}, nil
	}
	around, err := m.surroundingsOf(row, name, base, v)
	if err != nil {
		return outcome{}, err
	}
	return mergeFile(row, name, v, around), nil
}
