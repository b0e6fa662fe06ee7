package gset

import (
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// pairAdditions finds what both sides added, so that it appears once.
func (m *ledgerMerge) pairAdditions() {
	a, b := m.sides[first], m.sides[second]
	m.sections.offerNew(m.sections.whole(), func(side, s int) string { return m.sides[side].paths[s] }, func(s, t int) bool {
		m.sections.pair(s, t)
		m.blocks.pair(a.sections[s].heading, b.sections[t].heading)
		return true
	})
	for s, t := range m.sections.inOther[first] {
		if t != none {
			m.pairBodies([2]span{a.sections[s].body, b.sections[t].body})
		}
	}
	m.pairNew(m.blocks.whole(), m.keyAnywhere, m.pairEntries)
}

func (m *ledgerMerge) pairBodies(bodies [2]span) {
	a, b := m.sides[first], m.sides[second]
	if !m.hasBase {
		// The lines that both sides share are the base.
		for i, j := range text.Match(a.keys(bodies[first]), b.keys(bodies[second])) {
			if j != none {
				m.blocks.pair(bodies[first].start+i, bodies[second].start+j)
			}
		}
	}
	m.pairNew(bodies, func(side, i int) string { return m.sides[side].key(i) }, m.pairPassages)
	m.pairNew(bodies, func(side, i int) string { return m.sides[side].entryKey(i) }, m.pairEntries)
	m.pairNew(bodies, func(side, i int) string { return choose(m.sides[side].head(i).Entry, m.sides[side].head(i).Key, "") }, m.pairEntries)
}

// pairNew offers take the new blocks that have one key. What continues a new block is paired along with that, or not at all.
func (m *ledgerMerge) pairNew(within [2]span, key func(side, i int) string, take func(i, j int) bool) {
	m.blocks.offerNew(within, func(side, i int) string {
		if m.sides[side].needsPrevious[i] && m.blocks.inBase[side][i-1] == none {
			return ""
		}
		return key(side, i)
	}, take)
}

// pairPassages pairs two equal blocks and those that continue them, if one passage is the start of the other.
func (m *ledgerMerge) pairPassages(i, j int) bool {
	if !m.sides[first].standsAlone(i) && !m.haveSameContext(i, j) {
		return false
	}
	length := 1
	for ; m.isNewContinuation(first, i+length) && m.isNewContinuation(second, j+length); length++ {
		if m.sides[first].key(i+length) != m.sides[second].key(j+length) {
			return false
		}
	}
	for n := range length {
		m.blocks.pair(i+n, j+n)
	}
	return true
}

func (m *ledgerMerge) isNewContinuation(side, i int) bool {
	return i < len(m.sides[side].blocks) && m.sides[side].needsPrevious[i] && m.blocks.isNew(side, i)
}

// haveSameContext reports whether two equal blocks say the same thing. They do not in different tables,
// or after new text that may be their label: "- Size: 4" after "Boots:" is not "- Size: 4" after "Hat:".
func (m *ledgerMerge) haveSameContext(i, j int) bool {
	a, b := m.sides[first].tableOf(i), m.sides[second].tableOf(j)
	if m.byLine {
		// With no sections to go by, only the same place will do.
		return i == 0 && j == 0 || i > 0 && j > 0 && m.blocks.inOther[first][i-1] == j-1
	}
	if a != none && a != i {
		return b != none && m.blocks.inOther[first][a] == b
	}
	return !m.followsLabel(first, i) && !m.followsLabel(second, j) && !m.areOfTwoRecords(i, j)
}

// longestList is how far back a label or the start of a record is looked for, which keeps the merge linear.
const longestList = 20

// areOfTwoRecords reports whether two equal fields follow new ones that have one name and two values:
// "- Age: 3" after "- Pet: Rex" and after "- Pet: Tom".
func (m *ledgerMerge) areOfTwoRecords(i, j int) bool {
	others := m.newFieldsUpTo(second, j)
	for name, key := range m.newFieldsUpTo(first, i) {
		if other, found := others[name]; found && other != key {
			return true
		}
	}
	return false
}

// newFieldsUpTo returns the keys, by name, of the run of new fields that ends with block i.
func (m *ledgerMerge) newFieldsUpTo(side, i int) map[string]string {
	l, fields := m.sides[side], map[string]string{}
	for at := i; at >= max(0, i-longestList) && m.blocks.inBase[side][at] == none; at-- {
		name := markdown.FieldName(l.linesOf(at))
		if _, isRepeated := fields[name]; name == "" || isRepeated {
			break
		}
		fields[name] = l.key(at)
	}
	return fields
}

// followsLabel looks back over a few new entries, since a label stands above all of its list.
func (m *ledgerMerge) followsLabel(side, i int) bool {
	l := m.sides[side]
	if l.isSingleValue(i) {
		return false
	}
	for above := i - 1; above >= max(0, i-longestList) && m.blocks.isNew(side, above); above-- {
		before := l.head(above)
		if l.head(i).Kind == markdown.Break || !before.Entry || markdown.IsLabel(l.linesOf(above)) {
			return l.head(i).Kind == markdown.Break || before.Bookkeeping == markdown.None
		}
		if !l.head(i).Entry {
			break
		}
	}
	return false
}

// pairEntries pairs two blocks with the same first line, unless they may be two things with one title:
// "- Trip" over "  - Oslo" and over "  - Rome". It never refuses, so that a long block i is not offered again and again.
func (m *ledgerMerge) pairEntries(i, j int) bool {
	a, b := m.sides[first].linesOf(i), m.sides[second].linesOf(j)
	isPlain := m.hasBase && a[0].Entry && !markdown.InProtocolForm(a)
	if !isPlain && (!a[0].Entry || isOneEntry(a, b)) || (markdown.FieldName(a) == "" || m.haveSameContext(i, j)) && (onlyAdds(a, b) || onlyAdds(b, a)) {
		m.blocks.pair(i, j)
	}
	return true
}

// keyAnywhere is the key of a block that appears once even if the sides put it under different headings.
// A plain item under a subheading or a new heading (a day, a project) is part of that record, and has none.
func (m *ledgerMerge) keyAnywhere(side, i int) string {
	l := m.sides[side]
	head, s := l.head(i), l.sectionOf(i)
	switch {
	case !l.standsAlone(i) || head.Bookkeeping == markdown.LastUpdated:
		return ""
	case !head.Entry:
		return l.key(i)
	case markdown.InProtocolForm(l.linesOf(i)), l.sections[s].level <= markdown.CategoryLevel && (!m.hasBase || !m.sections.isNew(side, s)):
		return l.entryKey(i)
	}
	return ""
}
