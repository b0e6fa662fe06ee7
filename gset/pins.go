package gset

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// keepPinnedWords undoes the merge of each file that has lost pinned words by it,
// as when one laptop took them out before it had heard of the pin.
func (m *treeMerge) keepPinnedWords(sides [2]Side) {
	var paths []string
	for _, pin := range profile.Pins(m.rules) {
		paths = append(paths, pin.Path)
	}
	slices.Sort(paths)
	for _, name := range slices.Compact(paths) {
		for _, side := range sides {
			if at, found := slices.BinarySearchFunc(side.Changes, name, func(c brain.Change, name string) int { return strings.Compare(c.Path, name) }); found {
				m.keepPinsOf(name, side.Changes[at].Old)
				break
			}
		}
	}
}

// keepPinsOf gives the path to the side that has most of the pinned words, and makes a copy of the other.
func (m *treeMerge) keepPinsOf(name string, base brain.File) {
	files := [2]brain.File{m.File(m.trees[first], name), m.File(m.trees[second], name)}
	v := versions{m.Read(base.ID), [2][]byte{m.Read(files[first].ID), m.Read(files[second].ID)}}
	pinned, merged := m.bindingPins(name, v), m.Read(m.draft.File(name).ID)
	lost := [2][]string{markdown.LostPins(pinned, v.sides[first], merged), markdown.LostPins(pinned, v.sides[second], merged)}
	winner := choose(len(lost[first]) > len(lost[second]), first, second)
	if len(lost[winner]) <= len(markdown.LostPins(pinned, merged, v.sides[winner])) {
		return
	}
	row, loser := m.rules.Row(name), files[other(winner)]
	if row.Rule == profile.Ledger && loser.Exists() {
		// What the base lacks was added, and so stays. That keeps the other side's new memories in the ledger.
		v.base = withoutBlocksOf(lost[winner], v.base)
		if again := mergeFile(row, name, v, surroundings{}); !again.clash && len(markdown.LostPins(pinned, v.sides[winner], again.data)) == 0 {
			m.draft.Set(name, brain.File{ID: m.Put(again.data), Executable: files[winner].Executable})
			return
		}
	}
	m.draft.Set(name, files[winner])
	m.copies = slices.DeleteFunc(m.copies, func(kept keptVersion) bool { return kept.path == name })
	if loser.Exists() {
		m.copies = append(m.copies, keptVersion{name, loser, profile.CopyNamer(row.Rule)})
	}
}

// bindingPins leaves out the words that a side took out though it had their pin, which only the owner can do.
func (m *treeMerge) bindingPins(name string, v versions) []string {
	pinned := profile.PinnedIn(m.rules, name)
	for side, tree := range m.trees {
		for _, words := range markdown.LostPins(pinned, v.base, v.sides[side]) {
			if rules := profile.Load(m.Read(m.File(tree, brain.RulesPath).ID)); slices.Contains(profile.PinnedIn(rules, name), words) {
				pinned = slices.DeleteFunc(pinned, func(other string) bool { return other == words })
			}
		}
	}
	return pinned
}

// withoutBlocksOf returns data less the blocks that have one of the texts.
func withoutBlocksOf(texts []string, data []byte) []byte {
	doc := markdown.Parse(data)
	for _, block := range doc.Blocks() {
		part := markdown.Document{Lines: doc.Lines[block.Start:block.End]}
		if slices.ContainsFunc(texts, markdown.WordingOf(part.Bytes()).Has) {
			clear(part.Lines)
		}
	}
	return doc.Bytes()
}
