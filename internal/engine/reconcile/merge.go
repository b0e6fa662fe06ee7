// Package reconcile unites two histories: it repairs the illegal commits of the one that arrives, and merges them.
// It only stages objects, and makes the same commits on every machine.
package reconcile

import (
	"slices"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/gset"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

type merger struct {
	history.History
	merged map[[2]brain.ID]brain.ID
}

// merge returns the commit that has both a and b in its history.
func (m *merger) merge(a, b brain.ID) (brain.ID, error) {
	if a.Compare(b) > 0 {
		a, b = b, a
	}
	if known, found := m.merged[[2]brain.ID{a, b}]; found {
		return known, nil
	}
	divergence, err := m.Compare(a, b)
	switch {
	case err != nil:
		return brain.ID{}, err
	case len(divergence.Theirs) == 0:
		return a, nil
	case len(divergence.Ours) == 0:
		return b, nil
	}
	merged, err := m.mergeDiverged(a, b, divergence)
	if err == nil {
		m.merged[[2]brain.ID{a, b}] = merged
	}
	return merged, err
}

// mergeAll merges the commits in turn, and returns the tree of the result.
func (m *merger) mergeAll(commits []brain.ID) (tree brain.ID, err error) {
	if len(commits) == 0 {
		return brain.ID{}, nil
	}
	merged := commits[0]
	for _, commit := range commits[1:] {
		if merged, err = m.merge(merged, commit); err != nil {
			return brain.ID{}, err
		}
	}
	return m.TreeOf(merged)
}

func (m *merger) mergeDiverged(a, b brain.ID, divergence gitstore.Divergence) (brain.ID, error) {
	earlier, err := m.ReadCommit(a)
	if err != nil {
		return brain.ID{}, err
	}
	later, err := m.ReadCommit(b)
	if err != nil {
		return brain.ID{}, err
	}
	sides := [2]side{{earlier.Tree, divergence.Ours}, {later.Tree, divergence.Theirs}}
	if earlier.Time.After(later.Time) {
		earlier, later, sides = later, earlier, [2]side{sides[1], sides[0]}
	}
	// Picking one of several bases would make what the others hold look new on both sides.
	base, err := m.mergeAll(divergence.Bases)
	if err != nil {
		return brain.ID{}, err
	}
	tree, subject, err := m.mergeTrees(base, sides)
	if err != nil {
		return brain.ID{}, err
	}
	return m.PutCommit(gitstore.Commit{
		Tree: tree, Parents: []brain.ID{earlier.ID, later.ID}, Author: history.Author, Time: later.Time,
		Message: history.Message{Subject: subject, Rules: profile.RulesVersion}.String(),
	})
}

// mergeTrees takes the earlier side first.
func (m *merger) mergeTrees(base brain.ID, sides [2]side) (tree brain.ID, subject string, err error) {
	rules, err := m.mergedRules(base, sides[0].tree, sides[1].tree)
	if err == nil {
		base, sides, err = m.withoutForgotten(rules, base, sides)
	}
	if err != nil {
		return tree, "", err
	}
	var changed [2]gset.Side
	for i, side := range sides {
		changed[i].Tree = m.Tree(side.tree)
		if changed[i].Changes, err = m.Diff(base, side.tree); err != nil {
			return tree, "", err
		}
	}
	edits, err := gset.MergeTrees(rules, readableBlobs{m.History}, changed[0], changed[1])
	if err != nil {
		return tree, "", err
	}
	tree, err = m.EditTree(sides[0].tree, edits)
	return tree, mergeSubject(changed[0].Changes, changed[1].Changes), err
}

// mergedRules returns the rules that the merge itself will carry.
func (m *merger) mergedRules(base, earlier, later brain.ID) (*profile.Rules, error) {
	var texts [3][]byte
	for i, tree := range []brain.ID{base, earlier, later} {
		var err error
		if texts[i], err = m.RulesText(tree); err != nil {
			return nil, err
		}
	}
	switch {
	case texts[1] == nil && texts[2] == nil && texts[0] != nil:
		return m.Rules(base)
	case texts[1] == nil:
		return m.Rules(later)
	case texts[2] == nil || slices.Equal(texts[1], texts[2]):
		return profile.Load(texts[1]), nil
	}
	return profile.Load(profile.Merge(texts[0], texts[1], texts[2])), nil
}

func mergeSubject(earlier, later []brain.Change) string {
	changed := brain.EditsOf(earlier)
	var both []string
	for _, change := range later {
		if file, found := changed[change.Path]; found && file != change.New {
			both = append(both, change.Path)
		}
	}
	if len(both) == 0 {
		return "Merge changes to different files"
	}
	return "Merge two versions of " + plain.First(both, 1)
}

// readableBlobs reads a blob over the size limit as a short binary one. Only a commit that is being repaired has
// such a file, and its repair must not fail for it.
type readableBlobs struct{ history.History }

func (b readableBlobs) ReadBlob(id brain.ID) ([]byte, error) {
	data, err := b.History.ReadBlob(id)
	if err != nil {
		if file, sizeErr := b.Readable(brain.File{ID: id}); sizeErr == nil && !file.Exists() {
			return standIn(id), nil
		}
	}
	return data, err
}
