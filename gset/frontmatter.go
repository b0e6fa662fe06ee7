package gset

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// withOneFrontMatter merges the front matter by key, and gives it to all three versions, so that only their bodies are
// left to merge. Where the sides clash it has the second's value.
func (v versions) withOneFrontMatter() (_ versions, clash bool) {
	var old [2][]markdown.Line
	var sides [2][]markdown.Property
	for _, side := range bothSides {
		old[side], sides[side] = markdown.FrontMatterOf(text.Of(v.sides[side]))
	}
	if markdown.SameKeys(old[first], old[second]) {
		return v, false
	}
	inBase, base := markdown.FrontMatterOf(text.Of(v.base))
	for _, side := range bothSides {
		if isInBody(inBase, old[side], v.sides[side]) || isInBody(old[side], inBase, v.base) {
			return v, false
		}
	}
	merged, clash := mergeProperties(base, sides)
	if frame := choose(len(old[second]) > 0, old[second], old[first]); len(merged) > 0 {
		merged = slices.Concat(frame[:1], merged, frame[len(frame)-1:])
	}
	if v.base != nil {
		v.base = withFrontMatter(v.base, merged)
	}
	v.sides = [2][]byte{withFrontMatter(v.sides[first], merged), withFrontMatter(v.sides[second], merged)}
	return v, clash
}

// isInBody reports whether data, whose own front matter is has, lacks some of front's lines only since they stand
// further down, as after a title was put above them.
func isInBody(front, has []markdown.Line, data []byte) bool {
	lacking := markdown.Missing(has, front)
	return len(lacking) > 0 && len(markdown.Missing(markdown.LinesOf(data), front)) == 0
}

func withFrontMatter(data []byte, lines []markdown.Line) []byte {
	content, f := decode(data)
	old, _ := markdown.FrontMatterOf(content)
	if markdown.SameKeys(old, lines) {
		return data
	}
	for _, line := range old {
		content = content[len(line.Raw):]
	}
	w := writer{format: f}
	for _, line := range lines {
		w.add(text.WithEnding(line.Raw, "\n"), format{})
	}
	w.content = append(w.content, content...)
	return w.bytes()
}

func mergeProperties(base []markdown.Property, sides [2][]markdown.Property) (lines []markdown.Line, clash bool) {
	names := [2][]string{namesOf(sides[first]), namesOf(sides[second])}
	a := align(matchMoved(namesOf(base), names[first]), matchMoved(namesOf(base), names[second]))
	a.offerNew(a.whole(), func(side, i int) string { return names[side][i] }, func(i, j int) bool {
		a.pair(i, j)
		return true
	})
	for _, side := range bothSides {
		for i, p := range sides[side] {
			// An edit beats a removal.
			a.dropped[side][i] = a.dropped[side][i] && p.Value() == base[a.inBase[side][i]].Value()
		}
	}
	for _, it := range a.arrange(a.whole(), noRank) {
		merged, at := sides[it.side][it.index].Lines, a.indexes(it)
		if at[first] != none && at[second] != none {
			var old markdown.Property
			if from := a.inBase[first][at[first]]; from != none {
				old = base[from]
			}
			var clashes bool
			merged, clashes = mergeProperty(old, sides[first][at[first]], sides[second][at[second]])
			clash = clash || clashes
		}
		lines = append(lines, indentedLike(merged, lines)...)
	}
	return lines, clash
}

func namesOf(properties []markdown.Property) (names []string) {
	for _, p := range properties {
		names = append(names, p.Name)
	}
	return names
}

// mergeProperty takes the zero old for a key that both sides added.
func mergeProperty(old, a, b markdown.Property) (merged []markdown.Line, clash bool) {
	isKept := func(p markdown.Property) bool { return old.Lines != nil && p.Value() == old.Value() }
	switch {
	case markdown.SameKeys(a.Lines, old.Lines):
		return b.Lines, false
	case markdown.SameKeys(b.Lines, old.Lines), a.Value() == b.Value(), isKept(b):
		return a.Lines, false
	case isKept(a):
		return b.Lines, false
	case a.IsBookkeeping() && b.IsBookkeeping():
		return choose(markdown.CompareDates(a.Lines[0].Key, b.Lines[0].Key) > 0, a.Lines, b.Lines), false
	case len(a.Parts) > 0 && len(b.Parts) > 0:
		parts, clash := mergeProperties(old.Parts, [2][]markdown.Property{a.Parts, b.Parts})
		return append(a.Lines[:1:1], parts...), clash
	case len(old.Lines) > 1:
		merge, w := mergeLines(markdownLines(old.Lines, format{}), [2]lines{markdownLines(a.Lines, format{}), markdownLines(b.Lines, format{})}, strict), writer{}
		if merge.writeTo(&w); !merge.clash {
			return markdown.LinesOf(w.bytes()), false
		}
	}
	return b.Lines, true
}

// indentedLike lines a property up with those before it, which may be the other side's.
func indentedLike(lines, before []markdown.Line) []markdown.Line {
	indentOf := func(line markdown.Line) string { return line.Key[:len(line.Key)-len(strings.TrimLeft(line.Key, " "))] }
	if len(before) == 0 {
		return lines
	}
	from, to := indentOf(lines[0]), indentOf(before[0])
	lines = slices.Clone(lines)
	for i, line := range lines {
		if line.Key != "" {
			lines[i].Raw, lines[i].Key = to+strings.TrimPrefix(line.Raw, from), to+strings.TrimPrefix(line.Key, from)
		}
	}
	return lines
}
