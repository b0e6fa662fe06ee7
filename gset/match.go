package gset

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// matching relates the items of one side to those of the base, in both directions.
type matching struct{ origin, fate []int }

func newMatching(baseCount, sideCount int) matching {
	return matching{origin: nones(sideCount), fate: nones(baseCount)}
}

// matchInOrder matches the items that kept their order.
func matchInOrder(base, side []string) matching {
	m := newMatching(len(base), len(side))
	for z, i := range text.Match(base, side) {
		m.link(z, i)
	}
	return m
}

// link matches base item z with item i, if both exist and are still free.
func (m matching) link(z, i int) bool {
	if z < 0 || i < 0 || z >= len(m.fate) || i >= len(m.origin) || m.fate[z] != none || m.origin[i] != none {
		return false
	}
	m.fate[z], m.origin[i] = i, z
	return true
}

// relink matches base item z with item i, and their former partners with each other.
func (m matching) relink(z, i int) {
	formerZ, formerI := m.origin[i], m.fate[z]
	if formerZ != none {
		m.fate[formerZ] = formerI
	}
	if formerI != none {
		m.origin[formerI] = formerZ
	}
	m.fate[z], m.origin[i] = i, z
}

// matchRest matches the items that are still free by key, wherever they stand.
func (m matching) matchRest(baseKey, sideKey func(int) string) {
	text.PairUp(unmatched(m.fate, span{0, len(m.fate)}), unmatched(m.origin, span{0, len(m.origin)}), baseKey, sideKey, m.link)
}

func unmatched(mapping []int, within span) []int {
	var free []int
	for i := within.start; i < within.end; i++ {
		if mapping[i] == none {
			free = append(free, i)
		}
	}
	return free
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
func matchMoved(base, side []string) matching {
	ordered := matchInOrder(base, side)
	if !slices.Contains(ordered.fate, none) || !slices.Contains(ordered.origin, none) {
		return ordered
	}
	moved, anyMoved := newMatching(len(base), len(side)), false
	inBase, inSide := uniqueLines(base), uniqueLines(side)
	for z, key := range base {
		if i, found := inSide[key]; found && inBase[key] == z && moved.link(z, i) {
			anyMoved = anyMoved || ordered.fate[z] != i
		}
	}
	if !anyMoved {
		return ordered
	}
	moved.growEndings(base, side)
	for z := len(base) - 2; z >= 0; z-- {
		moved.grow(base, side, z, -1)
	}
	for z := 1; z < len(base); z++ {
		moved.grow(base, side, z, +1)
	}
	moved.matchRest(keyAt(base), keyAt(side))
	return moved
}

// grow matches base line z if it continues its neighbour's match in the direction of step.
func (m matching) grow(base, side []string, z, step int) {
	if i := m.fate[z-step] + step; m.fate[z-step] != none && i >= 0 && i < len(side) && base[z] == side[i] {
		m.link(z, i)
	}
}

// growEndings extends each matched line to the end of its passage, and no further, so that passages stay whole.
// Among repeated lines that end is not marked, but the base ends with a passage and so shows what one looks like.
func (m matching) growEndings(base, side []string) {
	final, repeats := base[len(base)-1], 0
	for z := len(base) - 1; z >= 0 && m.fate[z] == none; z-- {
		if base[z] == final {
			repeats++
		}
	}
	grown, seen := 0, 0
	for z := 1; z < len(base); z++ {
		if m.fate[z] != none {
			grown, seen = z, 0
		} else if base[z] == final && seen < repeats {
			for seen++; grown < z; grown++ {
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
