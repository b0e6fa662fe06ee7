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
	hasBase, flat    bool
	lineages         [2]lineage
	sections, blocks *alignment
}

// mergeLedger takes, for each side, the lines that the other side has archived; they matter only with no base.
func mergeLedger(v versions, archived [2]map[string]bool) []byte {
	m := alignLedgers(v, false)
	for _, side := range bothSides {
		m.keepChanged(side)
		m.dropArchived(side, archived[side])
	}
	return markdown.Recount(m.write(mergeFormats(m.base.format, m.sides[first].format, m.sides[second].format)))
}

// rebaseLedger is Rebase for a ledger. It reports a clash if it removes a block that current has changed.
func rebaseLedger(v versions) (result []byte, clash bool) {
	v.base = withoutStrandedLine(v)
	m := alignLedgers(v, false)
	m.keepChanged(second)
	current := m.sides[first]
	result = m.write(current.format)
	if onlyAdds(m.base.lines, m.sides[second].lines) && !onlyAdds(current.lines, markdown.Parse(result).Lines) {
		// A heading put into the middle of a section took lines past those that current added there.
		m = alignLedgers(v, true)
		result = m.write(current.format)
	}
	for i, dropped := range m.blocks.dropped[first] {
		clash = clash || dropped && m.blocks.twin[first][i] == none && m.lineages[first].hasChanged(i)
	}
	if bytes.Equal(result, v.sides[first]) {
		return result, false
	}
	return markdown.Recount(result), clash
}

// withoutStrandedLine returns the base without a half-written last line that written finishes, if current has
// gone on past it. Finishing it there would change an old line, so the whole line is added instead.
func withoutStrandedLine(v versions) []byte {
	if len(v.base) == 0 || !v.extends(second) {
		return v.base
	}
	seen, f := decode(v.base)
	current, _ := decode(v.sides[first])
	written, _ := decode(v.sides[second])
	half := text.Unfinished(seen)
	start := len(seen) - len(half)
	whole, _, _ := strings.Cut(written[min(start, len(written)):], "\n")
	if half == "" || strings.Contains(half, "\r") || half == text.Unfinished(current) || text.Key(whole) == text.Key(half) {
		return v.base
	}
	return f.encoding.Encode(seen[:start])
}

func alignLedgers(v versions, flat bool) *ledgerMerge {
	m := &ledgerMerge{base: readLedger(v.base, flat), hasBase: v.base != nil, flat: flat}
	for _, side := range bothSides {
		m.sides[side] = readLedger(v.sides[side], flat)
		m.lineages[side] = traceLedger(m.base, m.sides[side])
		if !flat && m.lineages[side].isRecut() {
			return alignLedgers(v, true)
		}
	}
	a, b := m.lineages[first], m.lineages[second]
	m.sections, m.blocks = align(a.sections, b.sections), align(a.blocks, b.blocks)
	m.tieAdditions()
	m.placeTwins()
	m.blocks.keepLastCopies(func(side, i int) string {
		if head := m.sides[side].head(i); head.Kind == markdown.Heading || head.InRegistry && !head.Entry {
			return ""
		}
		return m.sides[side].keys[i]
	})
	return m
}

// placeTwins drops one of two twins that stand under different headings. A side that moved the block decides.
func (m *ledgerMerge) placeTwins() {
	for i, j := range m.blocks.twin[first] {
		if j == none || m.sections.twin[first][m.sides[first].blocks[i].section] == m.sides[second].blocks[j].section {
			continue
		}
		if m.lineages[second].hasMoved(j) {
			m.blocks.dropped[first][i] = true
		} else {
			m.blocks.dropped[second][j] = true
		}
	}
}

// keepChanged keeps the blocks that this side changed, though the other side removed them.
func (m *ledgerMerge) keepChanged(side int) {
	for i, dropped := range m.blocks.dropped[side] {
		if dropped && m.blocks.twin[side][i] == none && m.lineages[side].hasChanged(i) {
			m.blocks.dropped[side][i] = false
		}
	}
}

// dropArchived drops what only this side has and the other has archived. Under a heading that the other side never
// had, an equal line is another line, unless it is an entry.
func (m *ledgerMerge) dropArchived(side int, archived map[string]bool) {
	if len(archived) == 0 {
		return
	}
	l := m.sides[side]
	isLive := func(line markdown.Line) bool { return line.Key != "" && !archived[line.Key] }
	for s, sec := range l.sections {
		isNew := m.sections.isNew(side, s)
		m.sections.dropped[side][s] = isNew && archived[l.headingKey(s)]
		for i := sec.body.start; i < sec.body.end; i++ {
			if m.blocks.isNew(side, i) && !slices.ContainsFunc(l.linesOf(i), isLive) {
				m.blocks.dropped[side][i] = !isNew || m.sections.dropped[side][s] || l.standsAlone(i)
			}
		}
	}
}

// keepHeadings keeps a dropped heading above whatever stays in its section, but does not bring back a title for it.
func (m *ledgerMerge) keepHeadings(side int) {
	l, dropped := m.sides[side], m.sections.dropped[side]
	for s := len(l.sections) - 1; s > 0; s-- {
		sec := l.sections[s]
		if slices.Contains(m.blocks.dropped[side][sec.body.start:sec.body.end], false) {
			dropped[s] = false
		}
		if !dropped[s] && m.sections.twin[side][s] == none && !l.sections[sec.parent].isTitle {
			dropped[sec.parent] = false
		}
	}
}

// order lists the blocks of the merge.
func (m *ledgerMerge) order() []item {
	m.keepHeadings(first)
	m.keepHeadings(second)
	// A subsection goes before a new section, or it would end up inside it.
	depth := func(it item) int { return int(m.sides[it.side].sections[it.index].level) }
	blocks := make([]item, 0, len(m.sides[first].blocks))
	for _, it := range m.sections.weave(m.sections.whole(), depth) {
		var bodies [2]span
		for side, s := range m.sections.indexes(it) {
			if s != none {
				bodies[side] = m.sides[side].sections[s].body
			}
		}
		if heading := m.sides[it.side].sections[it.index].heading; heading != none {
			blocks = append(blocks, item{it.side, heading})
		}
		blocks = append(blocks, m.blocks.weave(bodies, m.cling)...)
	}
	return blocks
}

// cling ranks the rest of a paragraph or table before other new text, which would cut it off.
func (m *ledgerMerge) cling(it item) int {
	if m.sides[it.side].clings(it.index) {
		return 1
	}
	return 0
}
