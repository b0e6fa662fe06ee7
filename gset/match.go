package gset

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// matching relates the items of one side to those of the base: inBase[i] is where the side's item i was,
// and inSide[old] where the base's item old is now. Either may be none.
type matching struct{ inBase, inSide []int }

func newMatching(baseCount, sideCount int) matching {
	return matching{inBase: nones(sideCount), inSide: nones(baseCount)}
}

// matchInOrder matches the items that kept their order.
func matchInOrder(base, side []string) matching {
	m := matching{inSide: text.Match(base, side), inBase: nones(len(side))}
	for old, i := range m.inSide {
		if i != none {
			m.inBase[i] = old
		}
	}
	return m
}

// match matches base item old with item i, if both exist and are still free.
func (m matching) match(old, i int) bool {
	if old < 0 || i < 0 || old >= len(m.inSide) || i >= len(m.inBase) || m.inSide[old] != none || m.inBase[i] != none {
		return false
	}
	m.inSide[old], m.inBase[i] = i, old
	return true
}

// rematch matches base item old with item i, and their former matches with each other.
func (m matching) rematch(old, i int) {
	formerOld, formerNew := m.inBase[i], m.inSide[old]
	if formerOld != none {
		m.inSide[formerOld] = formerNew
	}
	if formerNew != none {
		m.inBase[formerNew] = formerOld
	}
	m.inSide[old], m.inBase[i] = i, old
}

// matchRest matches the items that are still free by key, wherever they stand.
func (m matching) matchRest(baseKey, sideKey func(int) string) {
	m.offerRest(span{0, len(m.inSide)}, span{0, len(m.inBase)}, baseKey, sideKey, m.match)
}

// offerRest offers take the free items of two spans that have the same key.
func (m matching) offerRest(was, now span, baseKey, sideKey func(int) string, take func(old, i int) bool) {
	text.PairUp(was.where(func(old int) bool { return m.inSide[old] == none }),
		now.where(func(i int) bool { return m.inBase[i] == none }), baseKey, sideKey, take)
}

func keyAt(keys []string) func(int) string { return func(i int) string { return keys[i] } }

func keysAt(keys []string, indexes []int) []string {
	picked := make([]string, len(indexes))
	for n, i := range indexes {
		picked[n] = keys[i]
	}
	return picked
}

// matchMoved matches lines wherever they now sit. Merges through several remotes put the same passages in
// different orders, and a passage taken as removed here and added there would be doubled.
// It matches the lines that occur once, and then the repeated lines next to them.
func matchMoved(base, side []string) matching {
	ordered := matchInOrder(base, side)
	if !slices.Contains(ordered.inSide, none) || !slices.Contains(ordered.inBase, none) {
		return ordered
	}
	moved, anyMoved := newMatching(len(base), len(side)), false
	uniqueInBase, uniqueInSide := uniqueLines(base), uniqueLines(side)
	for old, key := range base {
		if i, found := uniqueInSide[key]; found && uniqueInBase[key] == old && moved.match(old, i) {
			anyMoved = anyMoved || ordered.inSide[old] != i
		}
	}
	if !anyMoved {
		return ordered
	}
	moved.growEndings(base, side)
	for old := len(base) - 2; old >= 0; old-- {
		moved.grow(base, side, old, -1)
	}
	for old := 1; old < len(base); old++ {
		moved.grow(base, side, old, +1)
	}
	moved.matchRest(keyAt(base), keyAt(side))
	return moved
}

// grow matches base line old if it continues its neighbour's match in the direction of step.
func (m matching) grow(base, side []string, old, step int) {
	if i := m.inSide[old-step] + step; m.inSide[old-step] != none && i >= 0 && i < len(side) && base[old] == side[i] {
		m.match(old, i)
	}
}

// growEndings extends each matched line to the end of its passage, and no further, so that passages stay whole.
// Nothing marks that end, but the base's last passage shows what one looks like. In
//
//	User: / asks A / ok / User: / asks B / ok
//
// one "ok" follows the last unique line. So "asks A" takes the lines up to one "ok", and leaves "User:" to "asks B".
func (m matching) growEndings(base, side []string) {
	final, repeats := base[len(base)-1], 0
	for old := len(base) - 1; old >= 0 && m.inSide[old] == none; old-- {
		if base[old] == final {
			repeats++
		}
	}
	grown, seen := 0, 0
	for old := 1; old < len(base); old++ {
		if m.inSide[old] != none {
			grown, seen = old, 0
		} else if base[old] == final && seen < repeats {
			for seen++; grown < old; grown++ {
				m.grow(base, side, grown+1, +1)
			}
		}
	}
}

// uniqueLines maps each line that is not blank to its index, or to none if it is repeated.
func uniqueLines(keys []string) map[string]int {
	index := make(map[string]int, len(keys))
	for i, key := range keys {
		if _, repeated := index[key]; repeated {
			index[key] = none
		} else if strings.TrimSpace(key) != "" {
			index[key] = i
		}
	}
	return index
}
