package gset

import (
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

func readProse(data []byte) lines {
	doc := markdown.Parse(data)
	return markdownLines(doc.Lines, formatOf(doc))
}

// keyDateStamps gives all versions of a line that says when the file was last changed one key. Both sides change it at
// every edit, which would make every merge a clash. A new entry may read like one, but is not.
func (base lines) keyDateStamps(sides [2]lines) {
	stamps := map[string]bool{}
	for i, line := range base.parsed {
		if stamp := markdown.WithoutDate(line.Key); stamp != "" && !line.InCode {
			base.keys[i], stamps[stamp] = stamp, true
		}
	}
	for _, side := range sides {
		for i, line := range side.parsed {
			if stamp := markdown.WithoutDate(line.Key); stamp != "" && (stamps[stamp] || line.Bookkeeping != markdown.None) {
				side.keys[i] = stamp
			}
		}
	}
}

// How closely an inserted line belongs to the old line before it, from the loosest. Under a new heading it is that
// heading's level, which is lower than any of these.
const (
	inOldSection uint8 = markdown.DeepestLevel + 1 + iota
	inOldList
	inOldItem
)

// rankInsertions ranks inserted lines, so that what one side added to an item, list, table or section goes before
// another one that the other side began at the same place, and does not end up inside it.
func (m *lineMerge) rankInsertions() func(item) int {
	if m.how != prose {
		return noRank
	}
	ranks := [2][]uint8{m.rankLines(first), m.rankLines(second)}
	return func(it item) int { return int(ranks[it.side][it.index]) }
}

func (m *lineMerge) rankLines(side int) []uint8 {
	parsed := m.sides[side].parsed
	ranks, rank := make([]uint8, len(parsed)), inOldSection
	// Line.InCode will not do here: one unclosed fence earlier in the file turns it around.
	inFence := false
	for i, line := range parsed {
		switch {
		case m.inOther[side][i] != none:
			rank, inFence = inOldItem, false
		case !m.isNew(side, i) || inFence:
		case line.Level > 0:
			rank = min(rank, line.Level)
			for gap := i - 1; gap >= 0 && parsed[gap].Key == "" && m.isNew(side, gap); gap-- {
				ranks[gap] = rank
			}
		case i == 0 || line.Kind != parsed[i-1].Kind || !isListOrTable(line.Kind):
			rank = min(rank, inOldSection)
		case !line.Continues:
			rank = min(rank, inOldList)
		}
		ranks[i] = rank
		inFence = inFence != (m.isNew(side, i) && markdown.IsFenceLine(line.Key))
	}
	return ranks
}

func isListOrTable(kind markdown.Kind) bool {
	return kind == markdown.Item || kind == markdown.TableRow
}

// secondHasLaterDate reports whether two lines are one stamp, and the second side set the later date on it.
func (m *lineMerge) secondHasLaterDate(at [2]int) bool {
	if m.how != prose || m.sides[second].keys[at[second]] == m.sides[second].parsed[at[second]].Key {
		return false
	}
	a, b := m.sides[first].raw[at[first]], m.sides[second].raw[at[second]]
	old := m.inBase[second][at[second]]
	return (old == none || text.Key(b) != text.Key(m.base.raw[old])) && markdown.CompareDates(b, a) > 0
}
