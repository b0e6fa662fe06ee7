package gset

import (
	"github.com/relic-sync/relic-sync/internal/model/markdown"
)

func (m *ledgerMerge) write(f format) []byte {
	w := writer{format: f}
	w.content.Grow(max(m.sides[first].size+m.sides[second].size-m.base.size, 0))
	// last is the block just written: its index on each side that has it.
	last, started := [2]int{none, none}, false
	for _, it := range m.order() {
		at := m.blocks.indexes(it)
		w.addLines(m.gapBetween(last, at, started))
		m.writeBlock(&w, at)
		last, started = at, true
	}
	for _, side := range bothSides {
		if l := m.sides[side]; last[side] == len(l.blocks)-1 && (last[side] != none || !started) {
			w.addLines(l.gapBefore(len(l.blocks)), l.format)
			break
		}
	}
	return w.bytes()
}

// gapBetween picks the blank lines to put between two blocks, and says how their side spells them.
func (m *ledgerMerge) gapBetween(last, next [2]int, started bool) ([]markdown.Line, format) {
	areNeighbours := func(side int) bool { return next[side] == last[side]+1 && (last[side] != none || !started) }
	switch {
	case areNeighbours(first) && (!areNeighbours(second) || !m.onlySecondRespaced(next)):
		return m.sides[first].gapBefore(next[first]), m.sides[first].format
	case areNeighbours(second):
		return m.sides[second].gapBefore(next[second]), m.sides[second].format
	case !started:
		return nil, format{}
	}
	return m.gapBetweenStrangers(onEitherSide(last), onEitherSide(next))
}

// gapBetweenStrangers is for two blocks that are neighbours on neither side. A list stays tight; otherwise one of
// them brings its gap.
func (m *ledgerMerge) gapBetweenStrangers(before, after item) ([]markdown.Line, format) {
	upper, lower := m.sides[before.side], m.sides[after.side]
	below, above := upper.gapBefore(before.index+1), lower.gapBefore(after.index)
	kind := lower.head(after.index).Kind
	alike := upper.head(before.index).Kind == kind
	inList := alike && kind == markdown.Item
	if inList && (after.index == 0 || lower.head(after.index-1).Kind != kind) {
		return nil, format{}
	}
	gap, from := below, upper.format
	if len(above) > 0 || inList || lower.continuesPrevious(after.index) || alike && isSingleValue(lower.linesOf(after.index)) {
		gap, from = above, lower.format
	}
	// An item or heading needs no blank line to stand apart, so it gets none that is used elsewhere.
	if (kind == markdown.Item || kind == markdown.Heading) && m.blocks.isNew(after.side, after.index) {
		spare := len(below) + len(above) - m.oldGapAbove(after)
		if next := before.index + 1; next < len(upper.blocks) && m.blocks.isNew(before.side, next) {
			spare -= len(below) // That gap is for the next block.
		}
		gap = gap[:max(0, min(len(gap), spare))]
	}
	return gap, from
}

// oldGapAbove counts the blank lines that the base has at the place where a side has this block.
func (m *ledgerMerge) oldGapAbove(it item) int {
	const longestRun = 100 // It keeps the merge linear.
	for i := it.index - 1; i >= max(0, it.index-longestRun); i-- {
		if old := m.blocks.inBase[it.side][i]; old != none {
			return len(m.base.gapBefore(old + 1))
		}
	}
	return len(m.base.gapBefore(0))
}

// onlySecondRespaced reports whether the second side alone changed the gap before a block.
func (m *ledgerMerge) onlySecondRespaced(at [2]int) bool {
	old, gap := m.blocks.inBase[first][at[first]], len(m.sides[first].gapBefore(at[first]))
	return old != none && gap == len(m.base.gapBefore(old)) && gap != len(m.sides[second].gapBefore(at[second]))
}

// onEitherSide names a block by the first side that has it.
func onEitherSide(at [2]int) item {
	return choose(at[first] != none, item{first, at[first]}, item{second, at[second]})
}

func (m *ledgerMerge) writeBlock(w *writer, at [2]int) {
	it := onEitherSide(at)
	if i, j := at[first], at[second]; i != none && j != none {
		switch {
		case isSingleValue(m.sides[first].linesOf(i)) && isSingleValue(m.sides[second].linesOf(j)):
			it.side = m.newerValue(i, j)
			it.index = at[it.side]
		case m.sides[first].keys[i] == m.sides[second].keys[j] || !m.matches[second].hasChanged(j):
		case !m.matches[first].hasChanged(i):
			it = item{second, j}
		default:
			m.mergeBlock(i, j).writeTo(w)
			return
		}
	}
	w.addLines(m.sides[it.side].linesOf(it.index), m.sides[it.side].format)
}

// mergeBlock unites the lines of a block that both sides changed.
func (m *ledgerMerge) mergeBlock(i, j int) *lineMerge {
	sides := [2]lines{m.sides[first].blockLines(i), m.sides[second].blockLines(j)}
	if old := m.blocks.inBase[first][i]; old != none {
		return mergeLines(m.base.blockLines(old), sides, keepOnce)
	}
	return mergeLines(sharedLines(sides[first], sides[second]), sides, keepOnce)
}

// newerValue returns the side whose version of a bookkeeping line stays.
func (m *ledgerMerge) newerValue(i, j int) int {
	a, b := m.sides[first].head(i), m.sides[second].head(j)
	old := m.blocks.inBase[first][i]
	switch {
	case a.Key == b.Key || old != none && b.Key == m.base.head(old).Key:
		return first
	case a.Bookkeeping == markdown.Status || old != none && a.Key == m.base.head(old).Key:
		return second
	}
	// A count is redone anyway.
	order := markdown.CompareDates(a.Key, b.Key)
	return choose(order > 0 || order == 0 && a.Bookkeeping == markdown.Entries, first, second)
}
