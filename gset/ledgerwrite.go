package gset

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
)

func (m *ledgerMerge) write(f format) []byte {
	w := writer{format: f}
	w.content.Grow(max(m.sides[first].size+m.sides[second].size-m.base.size, 0))
	// last is the block just written: its index on each side that has it.
	last, started := [2]int{none, none}, false
	for _, it := range m.order() {
		at := m.blocks.indexes(it)
		if side, i := m.gapBetween(last, at, started); side != none {
			w.addLines(m.sides[side].gapBefore(i), m.sides[side].format)
		}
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

// gapBetween picks the blank lines to put between two blocks: those before block i of a side, or none.
func (m *ledgerMerge) gapBetween(last, next [2]int, started bool) (side, i int) {
	areNeighbours := func(side int) bool { return next[side] == last[side]+1 && (last[side] != none || !started) }
	switch {
	case areNeighbours(first) && (!areNeighbours(second) || !m.onlySecondRespaced(next)):
		return first, next[first]
	case areNeighbours(second):
		return second, next[second]
	case !started:
		return none, none
	}
	// The two blocks are neighbours on neither side. A list stays tight; otherwise one of them brings its own gap.
	before, after := onEitherSide(last), onEitherSide(next)
	upper, lower := m.sides[before.side], m.sides[after.side]
	kind := lower.head(after.index).Kind
	alike := upper.head(before.index).Kind == kind
	inList := alike && (kind == markdown.Item || kind == markdown.Numbered)
	switch {
	case before.index == len(upper.blocks)-1 && len(upper.gapBefore(before.index+1)) > 0 && !lower.continuesPrevious(after.index):
		return before.side, before.index + 1
	case inList && (after.index == 0 || lower.head(after.index-1).Kind != kind):
		return none, none
	case len(lower.gapBefore(after.index)) > 0 || inList || lower.continuesPrevious(after.index) || alike && isSingleValue(lower.linesOf(after.index)):
		return after.side, after.index
	}
	return before.side, before.index + 1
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
	order := slices.Compare(dateIn(a.Key), dateIn(b.Key))
	return choose(order > 0 || order == 0 && a.Bookkeeping == markdown.Entries, first, second)
}

var (
	numericDate = regexp.MustCompile(`(\d{4}) ?[-/.年] ?(\d{1,2})(?: ?[-/.月] ?(\d{1,2})(?:日?[T ]*(\d{1,2}):(\d\d)(?::(\d\d))?)?)?`)
	writtenDate = regexp.MustCompile(`(?i)(?:(\d{1,2})\w{0,2} +)?\b(` + strings.Join(months, "|") + `)[a-z]*\.?(?: +(\d{1,2})\w{0,2})?,? +(\d{4})`)
	months      = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
)

// dateIn returns the year, month, day and time that a line gives, or nil.
func dateIn(line string) []int {
	var parts []string
	if found := numericDate.FindStringSubmatch(line); found != nil {
		parts = found[1:]
	} else if found := writtenDate.FindStringSubmatch(line); found != nil {
		parts = []string{found[4], strconv.Itoa(slices.Index(months, strings.ToLower(found[2])) + 1), found[1] + found[3]}
	}
	var date []int
	for _, part := range parts {
		number, _ := strconv.Atoi(part) // A part left out counts as 0.
		date = append(date, number)
	}
	return date
}
