package gset

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// ledgerMerge unites two versions of a ledger by section and block.
type ledgerMerge struct {
	base             *ledger
	sides            [2]*ledger
	hasBase, byLine  bool
	matches          [2]ledgerMatch
	sections, blocks *alignment
}

// mergeLedger takes, for each side, the lines that the other side has archived; they matter only with no base.
func mergeLedger(v versions, archived [2]gists) []byte {
	m := alignLedgers(v, false)
	for _, side := range bothSides {
		m.keepChanged(side)
		m.dropArchived(side, archived[side])
	}
	return markdown.Recount(m.write(mergeFormats(m.base.format, m.sides[first].format, m.sides[second].format)))
}

// rebaseLedger is Rebase for a ledger. It reports a clash if it removes a block that current has changed.
func rebaseLedger(v versions) (result []byte, clash bool) {
	before := v.sides[first]
	v.base = withoutHalfLine(v)
	v, clash = v.spelledAlike()
	m := alignLedgers(v, false)
	m.keepChanged(second)
	current := m.sides[first]
	result = m.write(current.format)
	if m.matches[second].onlyAdds() && !current.isKeptIn(markdown.EachLine(result)) {
		// The writer put a heading into the middle of a section, and the merge by section then reordered current.
		m = alignLedgers(v, true)
		result = m.write(current.format)
	}
	for i, dropped := range m.blocks.dropped[first] {
		clash = clash || dropped && m.blocks.inOther[first][i] == none && m.matches[first].hasChanged(i)
	}
	if bytes.Equal(result, v.sides[first]) {
		return result, clash && !same(result, before)
	}
	return markdown.Recount(result), clash
}

// withoutHalfLine returns the base without a half-written last line that written finishes, if current has gone on
// past it. If the base ends in "- Lik", written in "- Likes tea" and current in "- Lik\n- Rows", finishing the line
// would change an old one, so "- Likes tea" is added instead.
func withoutHalfLine(v versions) []byte {
	if len(v.base) == 0 || !v.extends(second) {
		return v.base
	}
	seen, f := decode(v.base)
	current, written := text.Of(v.sides[first]), text.Of(v.sides[second])
	half := text.Unfinished(seen)
	start := len(seen) - len(half)
	whole, _, _ := strings.Cut(written[min(start, len(written)):], "\n")
	if half == "" || strings.Contains(half, "\r") || half == text.Unfinished(current) || text.Key(whole) == text.Key(half) {
		return v.base
	}
	return f.encoding.Encode(seen[:start])
}

// alignLedgers goes by section and block, unless byLine is set or a side has split old blocks.
func alignLedgers(v versions, byLine bool) *ledgerMerge {
	m := &ledgerMerge{base: readLedger(v.base, byLine), hasBase: v.base != nil, byLine: byLine}
	for _, side := range bothSides {
		m.sides[side] = readLedger(v.sides[side], byLine)
		m.matches[side] = matchLedger(m.base, m.sides[side])
		if !byLine && m.matches[side].splitsOldBlocks() {
			return alignLedgers(v, true)
		}
	}
	a, b := m.matches[first], m.matches[second]
	m.sections, m.blocks = align(a.sections, b.sections), align(a.blocks, b.blocks)
	m.pairAdditions()
	m.placePairs()
	m.blocks.keepLastCopies(func(side, i int) string {
		if head := m.sides[side].head(i); head.Kind == markdown.Heading || head.InRegistry && !head.Entry {
			return ""
		}
		return m.sides[side].key(i)
	})
	return m
}

// placePairs drops one block of a pair that stands under two different headings. A side that moved the block decides.
func (m *ledgerMerge) placePairs() {
	for i, j := range m.blocks.inOther[first] {
		if j == none || m.sections.inOther[first][m.sides[first].sectionOf(i)] == m.sides[second].sectionOf(j) {
			continue
		}
		if m.matches[second].hasMoved(j) {
			m.blocks.dropped[first][i] = true
		} else {
			m.blocks.dropped[second][j] = true
		}
	}
}

// keepChanged keeps the blocks that this side changed, though the other side removed them.
func (m *ledgerMerge) keepChanged(side int) {
	for i, dropped := range m.blocks.dropped[side] {
		if dropped && m.blocks.inOther[side][i] == none && m.matches[side].hasChanged(i) {
			m.blocks.dropped[side][i] = false
		}
	}
}

// dropArchived drops what only this side has and the other has archived. Under a heading that the other side never
// had, an equal line is another line, unless it is an entry.
func (m *ledgerMerge) dropArchived(side int, archived gists) {
	if len(archived) == 0 {
		return
	}
	l := m.sides[side]
	isLive := func(line markdown.Line) bool { return line.Key != "" && !archived.has(line.Key) }
	for s, sec := range l.sections {
		isNew := m.sections.isNew(side, s)
		m.sections.dropped[side][s] = isNew && archived.has(l.headingKey(s))
		for i := sec.body.start; i < sec.body.end; i++ {
			if m.blocks.isNew(side, i) && !slices.ContainsFunc(l.linesOf(i), isLive) {
				m.blocks.dropped[side][i] = !isNew || m.sections.dropped[side][s] || l.standsAlone(i)
			}
		}
	}
}

// keepHeadings keeps a dropped heading if anything stays under it. A dropped title of the whole file stays dropped.
func (m *ledgerMerge) keepHeadings(side int) {
	l, dropped := m.sides[side], m.sections.dropped[side]
	for s := len(l.sections) - 1; s > 0; s-- {
		sec := l.sections[s]
		if slices.Contains(m.blocks.dropped[side][sec.body.start:sec.body.end], false) {
			dropped[s] = false
		}
		if !dropped[s] && m.sections.inOther[side][s] == none && !l.sections[sec.parent].isTitle {
			dropped[sec.parent] = false
		}
	}
}

// order visits the blocks of the merge.
func (m *ledgerMerge) order(visit func(item)) {
	m.keepHeadings(first)
	m.keepHeadings(second)
	// A subsection goes before a new section, or it would end up inside it.
	depth := func(it item) int { return int(m.sides[it.side].sections[it.index].level) }
	// The rest of a paragraph or table goes before other new text, which would cut it off.
	continuing := func(it item) int { return choose(m.sides[it.side].continuesPrevious(it.index), 1, 0) }
	for _, it := range m.sections.arrange(m.sections.whole(), depth) {
		var bodies [2]span
		for side, s := range m.sections.indexes(it) {
			if s != none {
				bodies[side] = m.sides[side].sections[s].body
			}
		}
		if heading := m.sides[it.side].sections[it.index].heading; heading != none {
			visit(item{it.side, heading})
		}
		m.blocks.visitArranged(bodies, continuing, visit)
	}
}
