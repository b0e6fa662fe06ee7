package gset

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// The same text is the same file: line endings, a BOM and UTF-16 are only its spelling.

// sameText merges two spellings of one text. It follows the side that converted the file. With no base it takes the
// normal spelling, so that a CRLF checkout does not convert the brain that it joins.
func (v versions) sameText(row profile.Row) ([]byte, bool) {
	a, b := v.sides[first], v.sides[second]
	if !text.Same(a, b) || row.Rule == profile.State && isValidJSON(v.base) && isValidJSON(a) {
		return nil, false // Equal counters still add up.
	}
	if v.base == nil {
		return choose(bytes.Equal(b, text.Normalized(b)), b, a), true
	}
	_, was := decode(v.base)
	_, now := decode(a)
	return choose(now == was, b, a), true
}

// isOnlyConverted reports whether a side changed nothing but line endings or encoding.
func (v versions) isOnlyConverted(side int) bool {
	return v.base != nil && text.Same(v.base, v.sides[side])
}

// withoutFalseClash gives the file to one side, if the other has no text of its own to keep as a copy.
func (m *treeMerge) withoutFalseClash(row profile.Row, name string, v versions, clash outcome) outcome {
	for _, side := range bothSides {
		data, rival := v.sides[side], v.sides[other(side)]
		isLonger := !brain.IsJSON(name) && v.onlyAddsLines(side)
		if v.isOnlyConverted(other(side)) || isLonger || v.base == nil && m.hasCopy(side, profile.CopyNamer(row.Rule), name, rival) {
			return outcome{data: data}
		}
	}
	return clash
}

// onlyAddsLines reports whether a side is the other with whole lines after it: "port=8080" is no addition to "port=80".
func (v versions) onlyAddsLines(side int) bool {
	old, next := v.sides[other(side)], v.sides[side]
	if v.isBinary() || !v.extends(other(side)) || !text.Continues(old, next) {
		return false
	}
	return text.Unfinished(text.WithLF(text.Of(old))) == "" || strings.HasPrefix(strings.TrimLeft(text.Added(old, next), "\r"), "\n")
}

// longerLedger returns the side that only adds lines to the other, unless the other has archived one of them.
// Merged entry by entry, an entry that the added lines continue could appear twice.
func (v versions) longerLedger(archived [2]gists) ([]byte, bool) {
	for _, side := range bothSides {
		if v.onlyAddsLines(side) {
			added := text.SplitAtLF(text.Added(v.sides[other(side)], v.sides[side]))
			isArchived := func(line string) bool { return text.Key(line) != "" && archived[side].has(text.Key(line)) }
			return markdown.Recount(v.sides[side]), !slices.ContainsFunc(added, isArchived)
		}
	}
	return nil, false
}

// hasCopy reports whether a side keeps data as a copy of the file already. A copy is named after its bytes,
// so it is looked for in the two spellings between which git converts.
func (m *treeMerge) hasCopy(side int, nameFor brain.CopyNamer, name string, data []byte) bool {
	normal := text.Normalized(data)
	return slices.ContainsFunc([][]byte{data, normal, bytes.ReplaceAll(normal, []byte("\n"), []byte("\r\n"))}, func(spelling []byte) bool {
		kept := m.File(m.trees[side], nameFor(name, brain.BlobID(spelling)))
		return kept.Exists() && text.Same(data, m.Read(kept.ID))
	})
}

func (m *treeMerge) haveSameText(a, b brain.File) bool {
	return a.ID == b.ID || a.Exists() && b.Exists() && text.Same(m.Read(a.ID), m.Read(b.ID))
}
