package gset

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// mode is how a merge by line treats two changes at one place.
type mode int

const (
	// strict takes any two different changes as a clash.
	strict mode = iota
	// prose keeps two insertions, but not two replacements of one line.
	prose
	// keepAll is for logs, and keeps even equal lines: two people may both say "ok".
	keepAll
	// keepOnce is for the lines of an entry, and keeps everything, but equal lines once.
	keepOnce
)

// lines is one version of a text.
type lines struct {
	format
	raw, keys []string
	// parsed is set for Markdown.
	parsed []markdown.Line
}

// splitLines reads text that is not Markdown, in which only a line's ending is no part of its key.
func splitLines(content string, f format) lines {
	l := lines{format: f, raw: text.SplitAtLF(content)}
	for _, raw := range l.raw {
		l.keys = append(l.keys, text.WithEnding(raw, ""))
	}
	return l
}

func readPlain(data []byte) lines { return splitLines(decode(data)) }

func markdownLines(parsed []markdown.Line, f format) lines {
	l := lines{format: f, keys: markdown.Keys(parsed), parsed: parsed}
	for _, line := range parsed {
		l.raw = append(l.raw, line.Raw)
	}
	return l
}

// sharedLines stands in for a missing base. A blank line counts only beside a shared one,
// or two unrelated texts would be shuffled together paragraph by paragraph.
func sharedLines(a, b lines) lines {
	inSide := matchMoved(a.keys, b.keys).inSide
	adjoins := func(i, step int) bool {
		return i+step >= 0 && i+step < len(inSide) && a.keys[i+step] != "" && inSide[i+step] != none && inSide[i+step] == inSide[i]+step
	}
	shared := lines{format: b.format}
	for i, j := range inSide {
		if j != none && (a.keys[i] != "" || adjoins(i, -1) || adjoins(i, +1)) {
			shared.raw, shared.keys = append(shared.raw, b.raw[j]), append(shared.keys, b.keys[j])
		}
	}
	return shared
}

// lineMerge is a three-way merge by line. Where the sides clash it holds the second's lines.
type lineMerge struct {
	*alignment
	how    mode
	base   lines
	sides  [2]lines
	inSide [2][]int
	clash  bool
}

func mergeLines(base lines, sides [2]lines, how mode) *lineMerge {
	match := choose(how == strict, matchInOrder, matchMoved)
	a, b := match(base.keys, sides[first].keys), match(base.keys, sides[second].keys)
	m := &lineMerge{alignment: align(a, b), how: how, base: base, sides: sides, inSide: [2][]int{a.inSide, b.inSide}}
	for _, r := range sharedRegions(base.keys, [2][]string{sides[first].keys, sides[second].keys}) {
		m.mergeRegion(r)
	}
	if how != strict {
		m.keepLastCopies(func(side, i int) string { return sides[side].keys[i] })
	}
	return m
}

// mergeRegion decides whether the sides clash in a region, and whether equal lines that both added appear once.
func (m *lineMerge) mergeRegion(r region) {
	added := [2][]int{m.newItems(first, r.sides[first]), m.newItems(second, r.sides[second])}
	a, b := keysAt(m.sides[first].keys, added[first]), keysAt(m.sides[second].keys, added[second])
	oneHoldsOther := text.OnlyAdds(a, b) || text.OnlyAdds(b, a)
	var once, clash bool
	switch m.how {
	case strict:
		once = r.overlaps && slices.Equal(a, b)
		clash = r.overlaps && !once
	case prose:
		clash = !oneHoldsOther && m.bothReplaceALine(r) && hasText(a) && hasText(b)
		once = oneHoldsOther || !clash && isFlatList(a) && isFlatList(b)
	case keepAll:
		if once = oneHoldsOther && m.bothReplaceALine(r); !once {
			for i := range copiedPassage(a, b) {
				m.pair(added[first][i], added[second][i])
			}
		}
	default:
		once = true
	}
	if clash {
		m.favourSecond(r, added[first])
	}
	if once {
		for i, j := range text.Match(a, b) {
			if j != none {
				m.pair(added[first][i], added[second][j])
			}
		}
	}
}

// bothReplaceALine reports whether both sides removed or replaced one line of the region.
func (m *lineMerge) bothReplaceALine(r region) bool {
	isGone := func(old int) bool {
		return m.base.keys[old] != "" && m.inSide[first][old] == none && m.inSide[second][old] == none
	}
	return len(r.base.where(isGone)) > 0
}

func (m *lineMerge) favourSecond(r region, addedByFirst []int) {
	m.clash = true
	for _, i := range addedByFirst {
		m.dropped[first][i] = true
	}
	for j := r.sides[second].start; j < r.sides[second].end; j++ {
		m.dropped[second][j] = false
	}
}

func hasText(keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return key != "" })
}

// isFlatList reports whether each line stands alone, so that one of two equal lines can go.
func isFlatList(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return !markdown.IsItem(key) })
}

func (m *lineMerge) format() format {
	return mergeFormats(m.base.format, m.sides[first].format, m.sides[second].format)
}

func (m *lineMerge) writeTo(w *writer) {
	for _, it := range m.arrange(m.whole(), m.rankInsertions()) {
		if at := m.indexes(it); at[first] != none && at[second] != none {
			it = item{first, at[first]}
			// Equal keys may still differ in trailing spaces or in their ending.
			if old := m.inBase[first][it.index]; old != none && m.sides[first].raw[it.index] == m.base.raw[old] || m.secondHasLaterDate(at) {
				it = item{second, at[second]}
			}
		}
		w.add(m.sides[it.side].raw[it.index], m.sides[it.side].format)
	}
}
