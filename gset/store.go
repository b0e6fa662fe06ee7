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
	content := hermes.Join(mergeEntries(hermes.Entries(v.base), hermes.Entries(v.sides[first]), hermes.Entries(v.sides[second])))
	if content != "" && changed(text.HasEnding(base), text.HasEnding(a), text.HasEnding(b)) {
		content += "\n"
	}
	merged := mergeFormats(baseFormat, aFormat, bFormat)
	return merged.encoding.Encode(strings.ReplaceAll(content, "\n", cmp.Or(merged.newline, "\n")))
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
