// Package gset merges two versions of a brain so that whatever either side added survives.
// It touches no disk, clock or git.
package gset

import (
	"cmp"
	"fmt"
	"slices"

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
// Two versions whose union is over a brain's size limit both stay, one as a copy. brain.RulesPath is merged by profile.Merge.
// Words that the rules pin stay in their file, unless a side that had the pin took them out.
func MergeTrees(rules *profile.Rules, blobs brain.Blobs, earlier, later Side) (brain.Edits, error) {
	edits := brain.Edits{}
	m := &treeMerge{Access: brain.Access{Blobs: blobs}, rules: rules, trees: [2]brain.Tree{earlier.Tree, later.Tree}}
	m.draft = brain.NewDraft(&m.Access, earlier.Tree, edits)
	inEarlier := make(map[string]brain.File, len(earlier.Changes))
	for _, change := range earlier.Changes {
		inEarlier[change.Path] = change.New
	}
	decided := m.overruleFreshInstall([2]Side{earlier, later})
	for _, change := range later.Changes {
		if _, done := decided[change.Path]; done {
			continue
		}
		merged := change.New
		if theirs, bothChanged := inEarlier[change.Path]; bothChanged {
			merged = m.mergePath(change.Path, change.Old, theirs, change.New)
		}
		if m.draft.Set(change.Path, merged); m.Err != nil {
			return nil, fmt.Errorf("merging %s: %w", change.Path, m.Err)
		}
	}
	for path, file := range decided {
		m.draft.Set(path, file)
	}
	m.keepPinnedWords([2]Side{earlier, later})
	m.writeCopies()
	if m.makeWayForFolders(edits); m.Err != nil {
		return nil, m.Err
	}
	return edits, nil
}

// treeMerge is one call of MergeTrees.
type treeMerge struct {
	brain.Access
	rules *profile.Rules
	trees [2]brain.Tree
	draft *brain.Draft
	// copies wait until every other path is merged, so that they displace nothing.
	copies []keptVersion
}

// mergePath merges a path that both sides changed, the earlier to a and the later to b.
func (m *treeMerge) mergePath(name string, base, a, b brain.File) brain.File {
	if !a.Exists() || !b.Exists() {
		// An edit beats a deletion, but another spelling is no edit.
		left := cmp.Or(a, b)
		return choose(left.Exists() && left.Executable == base.Executable && m.haveSameText(left, base), brain.File{}, left)
	}
	merged := brain.File{ID: changed(base.ID, a.ID, b.ID), Executable: changed(base.Executable, a.Executable, b.Executable)}
	row := m.rules.Row(name)
	if a.ID == base.ID || b.ID == base.ID || a.ID == b.ID && row.Rule != profile.State {
		return merged
	}
	v := versions{m.Read(base.ID), [2][]byte{m.Read(a.ID), m.Read(b.ID)}}
	var result outcome
	if name == brain.RulesPath {
		result.data = profile.Merge(v.base, v.sides[first], v.sides[second])
	} else if around := m.surroundingsOf(row, name, base, v); m.Err == nil {
		result = mergeFile(row, name, v, around)
	}
	if result.clash {
		result = m.withoutFalseClash(row, name, v, result)
	}
	if !result.clash || brain.IsMarkdown(name) {
		result.data = v.inPlainerEncoding(result.data)
	}
	files := [2]brain.File{a, b}
	if result.clash {
		m.copies = append(m.copies, keptVersion{name, files[result.loser], profile.CopyNamer(row.Rule)})
	}
	if side := slices.IndexFunc(v.sides[:], func(data []byte) bool { return same(data, result.data) }); side != none {
		merged.ID = files[side].ID
	} else {
		merged.ID = m.Put(result.data)
	}
	return merged
}
