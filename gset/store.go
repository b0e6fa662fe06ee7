package gset

import (
	"cmp"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/hermes"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// isStore reports whether the file is one of Hermes's lists of entries.
func (v versions) isStore(row profile.Row) bool {
	return hermes.IsStore(row.Store, v.base, v.sides[first], v.sides[second])
}

// mergeStore merges the entries as a set. An edit removes one entry and adds another, so nothing clashes.
func mergeStore(v versions) []byte {
	base, baseFormat := decode(v.base)
	a, aFormat := decode(v.sides[first])
	b, bFormat := decode(v.sides[second])
	old, entries := hermes.Entries(v.base), [2][]string{hermes.Entries(v.sides[first]), hermes.Entries(v.sides[second])}
	content, isUnited := unitedByLine(old, entries)
	if !isUnited {
		content = hermes.Join(mergeEntries(old, entries[first], entries[second]))
	}
	if content != "" && changed(text.HasEnding(base), text.HasEnding(a), text.HasEnding(b)) {
		content += "\n"
	}
	merged := mergeFormats(baseFormat, aFormat, bFormat)
	return merged.encoding.Encode(strings.ReplaceAll(content, "\n", cmp.Or(merged.newline, "\n")))
}

// unitedByLine merges a store that is all one entry, if the sides only added lines to it. As a set it would be doubled.
func unitedByLine(base []string, sides [2][]string) (entry string, ok bool) {
	if len(base) > 1 || len(sides[first]) != 1 || len(sides[second]) != 1 {
		return "", false
	}
	read := func(entry string) lines { return splitLines(entry+"\n", format{}) }
	grown := [2]lines{read(sides[first][0]), read(sides[second][0])}
	start := grown[choose(len(grown[first].keys) < len(grown[second].keys), first, second)]
	if len(base) == 1 {
		start = read(base[0])
	}
	if !text.OnlyAdds(start.keys, grown[first].keys) || !text.OnlyAdds(start.keys, grown[second].keys) {
		return "", false
	}
	var w writer
	mergeLines(start, grown, keepOnce).writeTo(&w)
	return strings.TrimSpace(string(w.content)), true
}

// mergeEntries keeps the order of a. What only b added goes before the next entry of b's that a has too,
// so an edited entry keeps its place.
func mergeEntries(base, a, b []string) (merged []string) {
	inBase, inA, inB := setOf(base), setOf(a), setOf(b)
	before := map[string][]string{}
	var added []string
	for _, entry := range b {
		if inA[entry] {
			before[entry], added = added, nil
		} else if !inBase[entry] {
			added = append(added, entry)
		}
	}
	for _, entry := range a {
		if merged = append(merged, before[entry]...); inB[entry] || !inBase[entry] {
			merged = append(merged, entry)
		}
	}
	return append(merged, added...)
}

func setOf(entries []string) map[string]bool {
	set := make(map[string]bool, len(entries))
	for _, entry := range entries {
		set[entry] = true
	}
	return set
}
