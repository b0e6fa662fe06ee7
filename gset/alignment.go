package gset

import (
	"cmp"
	"math"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// none stands for no index.
const none = -1

// alignment says what became of the items of a list (lines, blocks, sections or records) on the two sides.
// With the base "a b" and the sides "a b x" and "a y", the two a's are paired, b is dropped, and x and y are new.
type alignment struct {
	// inBase is an item's index in the base, or none.
	inBase [2][]int
	// inOther is the index of the item on the other side that it is paired with, or none.
	inOther [2][]int
	// dropped items are left out of the merge.
	dropped [2][]bool
}

// align pairs the items that come from one item of the base, and drops those that the other side removed.
func align(a, b matching) *alignment {
	both := &alignment{inBase: [2][]int{a.inBase, b.inBase}}
	for side, origins := range both.inBase {
		both.inOther[side], both.dropped[side] = nones(len(origins)), make([]bool, len(origins))
		for i, from := range origins {
			both.dropped[side][i] = from != none
		}
	}
	for old, i := range a.inSide {
		if i != none && b.inSide[old] != none {
			both.pair(i, b.inSide[old])
		}
	}
	return both
}

// pair takes item i of the first side and item j of the second as one item, which the merge has once.
func (a *alignment) pair(i, j int) {
	a.inOther[first][i], a.inOther[second][j] = j, i
	a.dropped[first][i], a.dropped[second][j] = false, false
}

// isNew reports whether only this side has the item, and added it.
func (a *alignment) isNew(side, i int) bool {
	return a.inBase[side][i] == none && a.inOther[side][i] == none
}

// newItems lists the new items within a span.
func (a *alignment) newItems(side int, within span) []int {
	return within.where(func(i int) bool { return a.isNew(side, i) })
}

// offerNew offers take the pairs of new items, one from each side, that have the same key.
func (a *alignment) offerNew(within [2]span, key func(side, i int) string, take func(i, j int) bool) {
	text.PairUp(a.newItems(first, within[first]), a.newItems(second, within[second]),
		func(i int) string { return key(first, i) }, func(j int) string { return key(second, j) }, take)
}

func (a *alignment) whole() [2]span {
	return [2]span{{0, len(a.inBase[first])}, {0, len(a.inBase[second])}}
}

// keepLastCopies saves an item that the base had twice, of which each side removed a different copy:
// "a b a" with the sides "a b" and "b a" still has an a. An item whose key is "" is never saved.
func (a *alignment) keepLastCopies(key func(side, i int) string) {
	if !slices.Contains(a.dropped[first], true) || !slices.Contains(a.dropped[second], true) {
		return
	}
	droppedByBoth := map[string]bool{}
	for i, dropped := range a.dropped[second] {
		if dropped {
			droppedByBoth[key(second, i)] = true
		}
	}
	delete(droppedByBoth, "")
	for _, side := range bothSides {
		for i, dropped := range a.dropped[side] {
			if !dropped {
				delete(droppedByBoth, key(side, i))
			}
		}
	}
	for i := range a.dropped[first] {
		if droppedByBoth[key(first, i)] {
			a.dropped[first][i] = false
			delete(droppedByBoth, key(first, i))
		}
	}
}

// span is a range of indexes, without its end.
type span struct{ start, end int }

func (s span) size() int { return s.end - s.start }

func (s span) has(i int) bool { return s.start <= i && i < s.end }

func (s span) where(is func(int) bool) (found []int) {
	for i := s.start; i < s.end; i++ {
		if is(i) {
			found = append(found, i)
		}
	}
	return found
}

// item names an element of one side.
type item struct{ side, index int }

// arrange puts the items of two spans in one order, without the dropped ones, and with one item for each pair.
// One side gives the order; what only the other has goes in after the item that it follows there.
// Where both put something at one place, the higher rank goes first, then the first side.
func (a *alignment) arrange(spans [2]span, rank func(item) int) []item {
	arranged := make([]item, 0, max(spans[first].size(), spans[second].size()))
	a.visitArranged(spans, rank, func(it item) { arranged = append(arranged, it) })
	return arranged
}

// visitArranged is arrange without the list.
func (a *alignment) visitArranged(spans [2]span, rank func(item) int, visit func(item)) {
	r := arranger{alignment: a, spans: spans, rank: rank, visit: visit}
	leader := first
	if r.isReordered(second) && !r.isReordered(first) {
		leader = second
	}
	follower := other(leader)
	var next [2]int
	next[leader], next[follower] = spans[leader].start, spans[follower].start
	for {
		runs := [2][]unshared{r.run(first, next[first]), r.run(second, next[second])}
		shared := next[leader] + len(runs[leader])
		r.interleave(runs)
		if shared == spans[leader].end {
			return
		}
		r.emit(item{leader, shared})
		next[leader], next[follower] = shared+1, a.inOther[leader][shared]+1
	}
}

func noRank(item) int { return 0 }

type arranger struct {
	*alignment
	spans [2]span
	rank  func(item) int
	visit func(item)
}

// unshared is an item that only one side has here. It stands between the base's items after and before, which the
// other side removed: of two insertions around a removed line, the one from above it still goes first.
type unshared struct {
	item
	after, before int
}

func (r *arranger) isShared(side, i int) bool { return r.spans[other(side)].has(r.inOther[side][i]) }

// isReordered reports whether a side has the items that both kept in another order than the base.
func (r *arranger) isReordered(side int) bool {
	last := none
	for i := r.spans[side].start; i < r.spans[side].end; i++ {
		if old := r.inBase[side][i]; old != none && r.isShared(side, i) {
			if old < last {
				return true
			}
			last = old
		}
	}
	return false
}

// run lists the items from start up to the next that both sides have here.
func (r *arranger) run(side, start int) []unshared {
	var run []unshared
	after, end := none, start
	for ; end < r.spans[side].end && !r.isShared(side, end); end++ {
		if r.isRemovedByOther(side, end) {
			after = r.inBase[side][end]
		}
		run = append(run, unshared{item: item{side, end}, after: after})
	}
	before := math.MaxInt
	for i := len(run) - 1; i >= 0; i-- {
		if r.isRemovedByOther(side, run[i].index) {
			before = run[i].after
		}
		run[i].before = before
	}
	return run
}

func (r *arranger) isRemovedByOther(side, i int) bool {
	return r.inBase[side][i] != none && r.inOther[side][i] == none
}

func (r *arranger) interleave(runs [2][]unshared) {
	for len(runs[first])+len(runs[second]) > 0 {
		side := first
		if len(runs[first]) == 0 || len(runs[second]) > 0 && r.compare(runs[first][0], runs[second][0]) > 0 {
			side = second
		}
		r.emit(runs[side][0].item)
		runs[side] = runs[side][1:]
	}
}

func (r *arranger) compare(a, b unshared) int {
	return cmp.Or(cmp.Compare(r.rank(b.item), r.rank(a.item)), cmp.Compare(a.after, b.after), cmp.Compare(a.before, b.before))
}

func (r *arranger) emit(it item) {
	if !r.dropped[it.side][it.index] {
		r.visit(it)
	}
}

// indexes returns an item's index on each side.
func (a *alignment) indexes(it item) (at [2]int) {
	at[it.side], at[other(it.side)] = it.index, a.inOther[it.side][it.index]
	return at
}

func nones(count int) []int { return slices.Repeat([]int{none}, count) }
