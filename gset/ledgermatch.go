package gset

import (
	"iter"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
)

// ledgerMatch relates the sections and blocks of one side of a ledger to those of the base.
type ledgerMatch struct {
	base, side       *ledger
	sections, blocks matching
}

// matchLedger matches the sections, then the blocks within each, and last the blocks that changed section.
func matchLedger(base, side *ledger) ledgerMatch {
	m := ledgerMatch{base, side, matchInOrder(base.paths, side.paths), newMatching(len(base.blocks), len(side.blocks))}
	m.sections.matchRest(keyAt(base.paths), keyAt(side.paths))
	m.sections.matchRest(base.headingKey, side.headingKey)
	for old, s := range m.sections.inSide {
		if s != none {
			m.blocks.match(base.sections[old].heading, side.sections[s].heading)
			m.matchBody(base.sections[old].body, side.sections[s].body)
		}
	}
	m.matchMoves(base.key, side.key)
	m.matchMoves(base.entryKey, side.entryKey)
	return m
}

// matchBody matches equal blocks, and then those that start alike but have gained or lost lines.
func (m ledgerMatch) matchBody(was, now span) {
	for old, i := range matchMoved(m.base.keys(was), m.side.keys(now)).inSide {
		if i != none {
			m.blocks.match(was.start+old, now.start+i)
		}
	}
	m.keepParagraphsWhole(was, now)
	m.blocks.offerRest(was, now, m.base.key, m.side.key, m.blocks.match)
	m.blocks.offerRest(was, now, m.base.headKey, m.side.headKey, func(old, i int) bool {
		before, after := m.base.linesOf(old), m.side.linesOf(i)
		if before[0].Kind == markdown.Item {
			return isOneEntry(before, after) && m.blocks.match(old, i)
		}
		// All fences start alike, so only their other lines can show that two are one.
		return before[0].Kind == after[0].Kind && sharesEnd(before, after) && m.blocks.match(old, i)
	})
}

// keepParagraphsWhole corrects a match that took a line of an old paragraph or table for the equal line of another,
// as happens to the row "|---|" when a new table is put above an old one.
func (m ledgerMatch) keepParagraphsWhole(was, now span) {
	follow := func(old, step int) {
		i := m.blocks.inSide[old-step] + step
		if m.blocks.inSide[old-step] != none && now.has(i) && m.base.key(old) == m.side.key(i) {
			m.blocks.rematch(old, i)
		}
	}
	for old := was.end - 1; old > was.start; old-- {
		if m.base.continuesPrevious(old) {
			follow(old-1, -1)
		}
	}
	for old := was.start + 1; old < was.end; old++ {
		if m.base.continuesPrevious(old) {
			follow(old, +1)
		}
	}
}

// isOneEntry reports whether two items with the same first line are one. Two that are wrapped may merely begin alike.
func isOneEntry(a, b []markdown.Line) bool {
	a, b = markdown.OwnLines(a), markdown.OwnLines(b)
	return onlyAdds(a, b) || onlyAdds(b, a)
}

// sharesEnd reports whether two fences or comments have the same first or last line of content.
func sharesEnd(a, b []markdown.Line) bool {
	return len(a) > 2 && len(b) > 2 && (a[1].Key == b[1].Key || a[len(a)-2].Key == b[len(b)-2].Key)
}

// matchMoves finds blocks under another heading. What belongs to a removed section went with it,
// so an equal line in a new section is new.
func (m ledgerMatch) matchMoves(baseKey, sideKey func(int) string) {
	m.blocks.matchRest(func(old int) string {
		if m.sections.inSide[m.base.sectionOf(old)] == none && !m.base.standsAlone(old) {
			return ""
		}
		return baseKey(old)
	}, sideKey)
}

// entryKey is the own text of an entry, or "" for another block.
func (l *ledger) entryKey(i int) string {
	if !l.head(i).Entry {
		return ""
	}
	return markdown.OwnText(l.linesOf(i))
}

// hasMoved reports whether block i is under another heading than in the base.
func (m ledgerMatch) hasMoved(i int) bool {
	old := m.blocks.inBase[i]
	return old != none && m.sections.inBase[m.side.sectionOf(i)] != m.base.sectionOf(old)
}

// hasChanged reports whether block i has other lines than in the base.
func (m ledgerMatch) hasChanged(i int) bool {
	old := m.blocks.inBase[i]
	return old == none || m.base.key(old) != m.side.key(i)
}

// splitsOldBlocks reports whether the side only inserted lines, yet blocks of the base are gone or have lost lines.
// A paragraph between an item and its sub-line does that, and so does a "```" that turns old entries into code.
func (m ledgerMatch) splitsOldBlocks() bool {
	// After a fence that was never closed, a new fence's first line closes that one, and its code is read as text.
	if had, hasUnclosed := m.base.fenceLines(); hasUnclosed {
		if has, _ := m.side.fenceLines(); has > had {
			return m.onlyAdds()
		}
	}
	for old, i := range m.blocks.inSide {
		if i == none && m.base.head(old).Bookkeeping == markdown.None ||
			i != none && m.hasChanged(i) && !onlyAdds(m.base.linesOf(old), m.side.linesOf(i)) {
			return m.onlyAdds()
		}
	}
	return false
}

// fenceLines counts the lines that could open or close a fence, and says whether one of them does neither.
func (l *ledger) fenceLines() (count int, hasUnclosed bool) {
	if !markdown.MentionsFence(l.lines.Text(0, l.lines.Len())) {
		return 0, false
	}
	for line := range l.lines.All() {
		if markdown.IsFenceLine(line.Key) {
			count, hasUnclosed = count+1, hasUnclosed || !line.InCode
		}
	}
	return count, hasUnclosed
}

func (m ledgerMatch) onlyAdds() bool { return m.base.isKeptIn(m.side.lines.All()) }

func (l *ledger) isKeptIn(after iter.Seq[markdown.Line]) bool {
	return areKept(l.lines.Len(), l.lines.At, after)
}

func onlyAdds(before, after []markdown.Line) bool {
	return areKept(len(before), func(i int) markdown.Line { return before[i] }, slices.Values(after))
}

// areKept reports whether after has these lines in their order, blank and bookkeeping lines aside.
func areKept(count int, lineAt func(int) markdown.Line, after iter.Seq[markdown.Line]) bool {
	at := -1
	nextKey := func() string {
		for at++; at < count; at++ {
			if line := lineAt(at); line.Key != "" && line.Bookkeeping == markdown.None {
				return line.Key
			}
		}
		return ""
	}
	wanted := nextKey()
	for line := range after {
		if line.Key == wanted {
			wanted = nextKey()
		}
	}
	return wanted == ""
}
