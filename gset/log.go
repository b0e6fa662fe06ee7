package gset

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// isLineLog reports whether a file's additions can be put into one file.
func isLineLog(row profile.Row, name string, v versions) bool {
	return row.Rule.IsLog() && !brain.IsJSON(name) && !v.isBinary()
}

func (v versions) extends(side int) bool { return text.Continues(v.base, v.sides[side]) }

// longer returns the side that only continues the other, if both extend the base.
func (v versions) longer() ([]byte, bool) {
	for _, side := range bothSides {
		if v.extends(other(side)) && text.Continues(v.sides[other(side)], v.sides[side]) {
			return v.sides[side], true
		}
	}
	return nil, false
}

// mergeLog keeps every run of lines that either side inserted, whole, but a copied passage once.
func mergeLog(v versions, distinct bool) []byte {
	baseText, baseFormat := decode(v.base)
	a, aFormat := decode(v.sides[first])
	b, bFormat := decode(v.sides[second])
	// If both sides only appended, the base's whole lines are copied unread. Otherwise any of them may have moved.
	start := len(baseText) - len(text.Unfinished(baseText))
	if !strings.HasPrefix(a, baseText) || !strings.HasPrefix(b, baseText) {
		start = 0
	}
	sides := [2]lines{splitLines(a[start:], aFormat), splitLines(b[start:], bFormat)}
	base := splitLines(baseText[start:], baseFormat)
	if v.base == nil {
		count := commonStart(sides[first].keys, sides[second].keys)
		base = lines{format: bFormat, raw: sides[second].raw[:count], keys: sides[second].keys[:count]}
	}
	merge := mergeLines(base, sides, keepAll)
	if distinct {
		merge.dropRepeatedRecords()
	}
	w := writer{format: merge.format()}
	w.content = append(make([]byte, 0, len(a)+len(b)-start), a[:start]...)
	merge.writeTo(&w)
	return w.bytes()
}

func commonStart(a, b []string) int {
	count := 0
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}

// shortestPassage is the fewest lines of text that two laptops are not taken to have written alike by chance.
const shortestPassage = 3

// copiedPassage returns the length of the passage with which two additions both begin, or 0. Both laptops got it by
// a copy, as from a cloned home or a cloud folder. Where both go on, each keeps the blank lines that set it off.
func copiedPassage(a, b []string) int {
	shared, end, lines := commonStart(a, b), 0, 0
	for i, key := range a[:shared] {
		if strings.TrimSpace(key) != "" {
			end, lines = i+1, lines+1
		}
	}
	if lines < shortestPassage {
		return 0
	}
	return choose(shared < min(len(a), len(b)), end, shared)
}

// dropRepeatedRecords keeps one of a record that both sides added.
func (m *lineMerge) dropRepeatedRecords() {
	m.offerNew(m.whole(), func(side, i int) string { return recordKey(m.sides[side].keys[i]) }, func(_, j int) bool {
		m.dropped[second][j] = true
		return true
	})
}

func recordKey(line string) string {
	record, _ := jsondoc.Parse([]byte(line)) // A broken line is compared as text.
	return cmp.Or(record.Canonical(), strings.TrimSpace(line))
}

// mergeArchive never mixes two documents. But if one side rewrote the file, which only the owner or a repair can,
// and the other added to the old text, the addition is carried over.
func mergeArchive(v versions, mayAppend bool) outcome {
	for _, side := range bothSides {
		if v.extends(side) || !v.extends(other(side)) {
			continue
		}
		if mayAppend {
			return outcome{data: appendTo(v.sides[side], v.base, v.sides[other(side)], false)}
		}
		return v.keepBoth(side)
	}
	return v.keepBoth(first)
}

// rebaseLog is Rebase for logs, archives and sealed files.
func rebaseLog(row profile.Row, name string, v versions) (result []byte, clash bool) {
	current, written := v.sides[first], v.sides[second]
	switch longer, continues := v.longer(); {
	case v.base == nil && continues:
		return longer, false
	case v.base == nil && isLineLog(row, name, v):
		return appendLines(current, written, row.Distinct), false
	case v.base == nil:
		return written, true
	case bytes.HasPrefix(written, v.base) && row.Rule != profile.Sealed:
		return appendTo(current, v.base, written, row.Distinct), false
	case text.Same(current, written), v.isOnlyConverted(second):
		return current, false
	case v.isOnlyConverted(first):
		return written, false
	case v.extends(second) && row.Rule != profile.Sealed:
		return appendTo(current, v.base, written, row.Distinct), false
	case row.Rule == profile.Sealed || brain.IsJSON(name) || v.isBinary():
		return written, true
	}
	merged := mergeLineLog(row, v)
	return merged.data, merged.clash
}

// appendLines appends the lines of written that follow its common start with current, unless they are there already.
func appendLines(current, written []byte, distinct bool) []byte {
	old, next := readPlain(current), readPlain(written)
	if text.OnlyAdds(next.keys, old.keys) {
		return current
	}
	return appendText(current, strings.Join(next.raw[commonStart(old.keys, next.keys):], ""), distinct)
}

// appendTo appends to current what written, which extends seen, has after it.
func appendTo(current, seen, written []byte, distinct bool) []byte {
	if rest, isExact := bytes.CutPrefix(written, seen); isExact && (isBinary(current) || isBinary(written) || text.IsDamaged(seen)) {
		return slices.Concat(current, rest)
	}
	added := text.Added(seen, written)
	if unfinished := text.Unfinished(text.Of(seen)); unfinished != "" {
		content, f := decode(current)
		if text.Unfinished(content) == unfinished {
			return append(slices.Clip(current), f.encoding.EncodePart(added)...)
		}
		// The line that this newline ends was ended already.
		if strings.HasSuffix(content, "\n") {
			added = strings.TrimPrefix(added, text.FirstNewline(added))
		}
	}
	return appendText(current, added, distinct)
}

// appendText starts added on a line of its own.
func appendText(current []byte, added string, distinct bool) []byte {
	content, f := decode(current)
	if distinct {
		added = withoutRecordsOf(content, added)
	}
	if added != "" && content != "" && !strings.HasSuffix(content, "\n") && !strings.HasPrefix(strings.TrimPrefix(added, "\r"), "\n") {
		added = cmp.Or(f.newline, "\n") + added
	}
	return append(slices.Clip(current), f.encoding.EncodePart(added)...)
}

func withoutRecordsOf(content, added string) string {
	held := map[string]bool{}
	for line := range strings.Lines(content) {
		held[recordKey(line)] = true
	}
	return strings.Join(slices.DeleteFunc(text.SplitAtLF(added), func(line string) bool { return held[recordKey(line)] }), "")
}
