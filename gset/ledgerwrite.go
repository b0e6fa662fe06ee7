package gset

import (
	"github.com/relic-sync/relic-sync/internal/model/markdown"
)

func (m *ledgerMerge) write(f format) []byte {
	const spare = 4 << 10 // for gaps, since outgrowing the room copies the whole file
	w := writer{format: f, content: make([]byte, 0, max(m.sides[first].size+m.sides[second].size-m.base.size, 0)+spare)}
	// last is the block just written: its index on each side that has it.
	last, started := [2]int{none, none}, false
	m.order(func(it item) {
		at := m.blocks.indexes(it)
		side, gap := m.gapBetween(last, at, started)
		m.sides[side].writeTo(&w, gap)
		m.writeBlock(&w, at)
		last, started = at, true
	})
	for _, side := range bothSides {
		if l := m.sides[side]; last[side] == len(l.blocks)-1 && (last[side] != none || !started) {
			l.writeTo(&w, l.gapBefore(len(l.blocks)))
			break
		}
	}
	return w.bytes()
}

func (l *ledger) writeTo(w *writer, lines span) {
	for i := lines.start; i < lines.end; i++ {
		w.add(l.lines.Text(i, i+1), l.format)
	}
}

// gapBetween picks the blank lines of one side to put between two blocks.
func (m *ledgerMerge) gapBetween(last, next [2]int, started bool) (side int, gap span) {
	areNeighbours := func(side int) bool { return next[side] == last[side]+1 && (last[side] != none || !started) }
	switch {
	case areNeighbours(first) && (!areNeighbours(second) || !m.onlySecondRespaced(next)):
		return first, m.sides[first].gapBefore(next[first])
	case areNeighbours(second):
		return second, m.sides[second].gapBefore(next[second])
	case !started:
		return first, span{}
	}
	return m.gapBetweenStrangers(onEitherSide(last), onEitherSide(next))
}

// gapBetweenStrangers is for two blocks that are neighbours on neither side. A list stays tight; otherwise one of
// them brings its gap.
func (m *ledgerMerge) gapBetweenStrangers(before, after item) (side int, gap span) {
	upper, lower := m.sides[before.side], m.sides[after.side]
	below, above := upper.gapBefore(before.index+1), lower.gapBefore(after.index)
	kind := lower.head(after.index).Kind
	alike := upper.head(before.index).Kind == kind
	inList := alike && kind == markdown.Item
	if inList && (after.index == 0 || lower.head(after.index-1).Kind != kind) {
		return first, span{}
	}
	side, gap = before.side, below
	if above.size() > 0 || inList || lower.continuesPrevious(after.index) || alike && lower.isSingleValue(after.index) {
		side, gap = after.side, above
	}
	// An item or heading needs no blank line to stand apart, so it gets none that is used elsewhere.
	if (kind == markdown.Item || kind == markdown.Heading) && m.blocks.isNew(after.side, after.index) {
		spare := below.size() + above.size() - m.oldGapAbove(after)
		if next := before.index + 1; next < len(upper.blocks) && m.blocks.isNew(before.side, next) {
			spare -= below.size() // That gap is for the next block.
		}
		gap.end = gap.start + max(0, min(gap.size(), spare))
	}
	return side, gap
}

// oldGapAbove counts the blank lines that the base has at the place where a side has this block.
func (m *ledgerMerge) oldGapAbove(it item) int {
	const longestRun = 100 // It keeps the merge linear.
	for i := it.index - 1; i >= max(0, it.index-longestRun); i-- {
		if old := m.blocks.inBase[it.side][i]; old != none {
			return m.base.gapBefore(old + 1).size()
		}
	}
	return m.base.gapBefore(0).size()
}

// onlySecondRespaced reports whether the second side alone changed the gap before a block.
func (m *ledgerMerge) onlySecondRespaced(at [2]int) bool {
	old, gap := m.blocks.inBase[first][at[first]], m.sides[first].gapBefore(at[first]).size()
	return old != none && gap == m.base.gapBefore(old).size() && gap != m.sides[second].gapBefore(at[second]).size()
}

// onEitherSide names a block by the first side that has it.
func onEitherSide(at [2]int) item {
	return choose(at[first] != none, item{first, at[first]}, item{second, at[second]})
}

func (m *ledgerMerge) writeBlock(w *writer, at [2]int) {
	it := onEitherSide(at)
	if i, j := at[first], at[second]; i != none && j != none {
		switch {
		case m.sides[first].isSingleValue(i) && m.sides[second].isSingleValue(j):
			it.side = m.newerValue(i, j)
			it.index = at[it.side]
		case m.sides[first].key(i) == m.sides[second].key(j) || !m.matches[second].hasChanged(j):
		case !m.matches[first].hasChanged(i):
			it = item{second, j}
		default:
			m.mergeBlock(i, j).writeTo(w)
			return
		}
	}
	m.sides[it.side].writeTo(w, m.sides[it.side].blocks[it.index].lines())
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
