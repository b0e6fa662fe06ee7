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
type alignment struct {
	// origin is an item's index in the base; an item with none is new.
	origin [2][]int
	// twin is the index of the same item on the other side.
	twin [2][]int
	// dropped items are left out of the merge.
	dropped [2][]bool
}

// align ties together the items of one origin, and drops those that the other side removed.
func align(a, b matching) *alignment {
	both := &alignment{origin: [2][]int{a.origin, b.origin}}
	for side, origin := range both.origin {
		both.twin[side], both.dropped[side] = nones(len(origin)), make([]bool, len(origin))
		for i, from := range origin {
			both.dropped[side][i] = from != none
		}
	}
	for z, i := range a.fate {
		if i != none && b.fate[z] != none {
			both.tie(i, b.fate[z])
		}
	}
	return both
}

// tie makes item i of the first side and item j of the second one item.
func (a *alignment) tie(i, j int) {
	a.twin[first][i], a.twin[second][j] = j, i
	a.dropped[first][i], a.dropped[second][j] = false, false
}

// isNew reports whether only this side has the item, and added it.
func (a *alignment) isNew(side, i int) bool {
	return a.origin[side][i] == none && a.twin[side][i] == none
}

// newItems lists the new items within a span.
func (a *alignment) newItems(side int, within span) []int {
	var items []int
	for i := within.start; i < within.end; i++ {
		if a.isNew(side, i) {
			items = append(items, i)
		}
	}
	return items
}

// offerNew offers take the pairs of new items, one from each side, that have the same key.
func (a *alignment) offerNew(within [2]span, key func(side, i int) string, take func(i, j int) bool) {
	text.PairUp(a.newItems(first, within[first]), a.newItems(second, within[second]),
		func(i int) string { return key(first, i) }, func(j int) string { return key(second, j) }, take)
}

func (a *alignment) whole() [2]span {
	return [2]span{{0, len(a.origin[first])}, {0, len(a.origin[second])}}
}

// keepLastCopies saves an item that the base had twice, of which each side removed a different copy.
// An item whose key is "" is never saved.
func (a *alignment) keepLastCopies(key func(side, i int) string) {
	if !slices.Contains(a.dropped[first], true) || !slices.Contains(a.dropped[second], true) {
		return
	}
	doomed := map[string]bool{}
	for i, dropped := range a.dropped[second] {
		if dropped {
			doomed[key(second, i)] = true
		}
	}
	delete(doomed, "")
	for _, side := range bothSides {
		for i, dropped := range a.dropped[side] {
			if !dropped {
				delete(doomed, key(side, i))
			}
		}
	}
	for i := range a.dropped[first] {
		if doomed[key(first, i)] {
			a.dropped[first][i] = false
			delete(doomed, key(first, i))
		}
	}
}

// span is a range of indexes, without its end.
type span struct{ start, end int }

func (s span) has(i int) bool { return s.start <= i && i < s.end }

// item names an element of one side.
type item struct{ side, index int }

// weave puts the items of two spans in one order, without the dropped ones, and with one item for two twins.
// One side gives the order; what only the other has goes in after the item that it follows there.
// Where both put something at one place, the higher rank goes first, then the first side. Rank may be nil.
func (a *alignment) weave(spans [2]span, rank func(item) int) []item {
	w := weaver{alignment: a, spans: spans, rank: rank}
	host := first
	if w.isReordered(second) && !w.isReordered(first) {
		host = second
	}
	guest := other(host)
	w.woven = make([]item, 0, spans[host].end-spans[host].start)
	var next [2]int
	next[host], next[guest] = spans[host].start, spans[guest].start
	for {
		runs := [2][]placed{w.run(first, next[first]), w.run(second, next[second])}
		anchor := next[host] + len(runs[host])
		w.interleave(runs)
		if anchor == spans[host].end {
			return w.woven
		}
		w.emit(item{host, anchor})
		next[host], next[guest] = anchor+1, a.twin[host][anchor]+1
	}
}

type weaver struct {
	*alignment
	spans [2]span
	rank  func(item) int
	woven []item
}

// placed is an item that only one side has here, with the indexes in the base that it stands between.
type placed struct {
	item
	after, before int
}

func (w *weaver) isAnchor(side, i int) bool { return w.spans[other(side)].has(w.twin[side][i]) }

func (w *weaver) isReordered(side int) bool {
	last := none
	for i := w.spans[side].start; i < w.spans[side].end; i++ {
		if from := w.origin[side][i]; from != none && w.isAnchor(side, i) {
			if from < last {
				return true
			}
			last = from
		}
	}
	return false
}

// run lists the items from start up to the next anchor.
func (w *weaver) run(side, start int) []placed {
	var run []placed
	after, end := none, start
	for ; end < w.spans[side].end && !w.isAnchor(side, end); end++ {
		if w.isLandmark(side, end) {
			after = w.origin[side][end]
		}
		run = append(run, placed{item: item{side, end}, after: after})
	}
	before := math.MaxInt
	for i := len(run) - 1; i >= 0; i-- {
		if w.isLandmark(side, run[i].index) {
			before = run[i].after
		}
		run[i].before = before
	}
	return run
}

// isLandmark reports whether the other side removed the item, which then shows where its neighbours stand.
func (w *weaver) isLandmark(side, i int) bool {
	return w.origin[side][i] != none && w.twin[side][i] == none
}

func (w *weaver) interleave(runs [2][]placed) {
	for len(runs[first])+len(runs[second]) > 0 {
		side := first
		if len(runs[first]) == 0 || len(runs[second]) > 0 && w.compare(runs[first][0], runs[second][0]) > 0 {
			side = second
		}
		w.emit(runs[side][0].item)
		runs[side] = runs[side][1:]
	}
}

func (w *weaver) compare(a, b placed) int {
	byRank := 0
	if w.rank != nil {
		byRank = cmp.Compare(w.rank(b.item), w.rank(a.item))
	}
	return cmp.Or(byRank, cmp.Compare(a.after, b.after), cmp.Compare(a.before, b.before))
}

func (w *weaver) emit(it item) {
	if !w.dropped[it.side][it.index] {
		w.woven = append(w.woven, it)
	}
}

// indexes returns an item's index on each side.
func (a *alignment) indexes(it item) (at [2]int) {
	at[it.side], at[other(it.side)] = it.index, a.twin[it.side][it.index]
	return at
}

func nones(count int) []int { return slices.Repeat([]int{none}, count) }
