package gset

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// lineage relates the sections and blocks of one side of a ledger to those of the base.
type lineage struct {
	base, side       *ledger
	sections, blocks matching
}

func traceLedger(base, side *ledger) lineage {
	t := lineage{base, side, matchInOrder(base.paths, side.paths), newMatching(len(base.blocks), len(side.blocks))}
	t.sections.matchRest(keyAt(base.paths), keyAt(side.paths))
	t.sections.matchRest(base.headingKey, side.headingKey)
	for z, s := range t.sections.fate {
		if s != none {
			t.blocks.link(base.sections[z].heading, side.sections[s].heading)
			t.traceBody(base.sections[z].body, side.sections[s].body)
		}
	}
	t.traceMoves(keyAt(base.keys), keyAt(side.keys))
	t.traceMoves(base.entryKey, side.entryKey)
	return t
}

func (t lineage) traceBody(was, now span) {
	for z, i := range matchMoved(t.base.keys[was.start:was.end], t.side.keys[now.start:now.end]).fate {
		if i != none {
			t.blocks.link(was.start+z, now.start+i)
		}
	}
	t.reunite(was, now)
	text.PairUp(unmatched(t.blocks.fate, was), unmatched(t.blocks.origin, now), keyAt(t.base.keys), keyAt(t.side.keys), t.blocks.link)
	text.PairUp(unmatched(t.blocks.fate, was), unmatched(t.blocks.origin, now), t.base.headKey, t.side.headKey, func(z, i int) bool {
		kind := t.base.head(z).Kind
		// All fences start alike, so only their other lines can show that two are one.
		hasName := kind != markdown.Fence && kind != markdown.Comment
		return (hasName || t.base.head(z).Kind == t.side.head(i).Kind && sharesEnd(t.base.linesOf(z), t.side.linesOf(i))) && t.blocks.link(z, i)
	})
}

// reunite corrects a match that took a line of an old paragraph or table for the equal line of another.
func (t lineage) reunite(was, now span) {
	follow := func(z, step int) {
		i := t.blocks.fate[z-step] + step
		if t.blocks.fate[z-step] != none && now.has(i) && t.base.keys[z] == t.side.keys[i] {
			t.blocks.relink(z, i)
		}
	}
	for z := was.end - 1; z > was.start; z-- {
		if t.base.clings(z) {
			follow(z-1, -1)
		}
	}
	for z := was.start + 1; z < was.end; z++ {
		if t.base.clings(z) {
			follow(z, +1)
		}
	}
}

// sharesEnd reports whether two fences or comments have the same first or last line of content.
func sharesEnd(a, b []markdown.Line) bool {
	return len(a) > 2 && len(b) > 2 && (a[1].Key == b[1].Key || a[len(a)-2].Key == b[len(b)-2].Key)
}

// traceMoves finds blocks under another heading. What belongs to a removed section went with it,
// so an equal line in a new section is new.
func (t lineage) traceMoves(baseKey, sideKey func(int) string) {
	t.blocks.matchRest(func(z int) string {
		if t.sections.fate[t.base.blocks[z].section] == none && !t.base.standsAlone(z) {
			return ""
		}
		return baseKey(z)
	}, sideKey)
}

// entryKey is the first line of an entry, or "" for another block.
func (l *ledger) entryKey(i int) string {
	if head := l.head(i); head.Entry {
		return head.Key
	}
	return ""
}

// hasMoved reports whether block i is under another heading than in the base.
func (t lineage) hasMoved(i int) bool {
	z := t.blocks.origin[i]
	return z != none && t.sections.origin[t.side.blocks[i].section] != t.base.blocks[z].section
}

// hasChanged reports whether block i has other lines than in the base.
func (t lineage) hasChanged(i int) bool {
	z := t.blocks.origin[i]
	return z == none || t.base.keys[z] != t.side.keys[i]
}

// isRecut reports whether the side only inserted lines, yet cut blocks of the base apart in doing so,
// as a stray fence does.
func (t lineage) isRecut() bool {
	// After a fence that was never closed, each new one is read inside out.
	isFence := func(line markdown.Line) bool { return markdown.IsFenceLine(line.Key) }
	hasUnclosed := slices.ContainsFunc(t.base.lines, func(line markdown.Line) bool { return isFence(line) && !line.InCode })
	if hasUnclosed && markdown.Count(t.side.lines, isFence) > markdown.Count(t.base.lines, isFence) {
		return onlyAdds(t.base.lines, t.side.lines)
	}
	for z, i := range t.blocks.fate {
		if i == none && t.base.head(z).Bookkeeping == markdown.None ||
			i != none && t.hasChanged(i) && !onlyAdds(t.base.linesOf(z), t.side.linesOf(i)) {
			return onlyAdds(t.base.lines, t.side.lines)
		}
	}
	return false
}

// onlyAdds reports whether after has the lines of before in their order, blank and bookkeeping lines aside.
func onlyAdds(before, after []markdown.Line) bool {
	content := markdown.Without(before, func(line markdown.Line) bool { return line.Key == "" || line.Bookkeeping != markdown.None })
	return text.OnlyAdds(markdown.Keys(content), markdown.Keys(after))
}
