package validate

import (
	"bytes"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/origin"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// withoutRemovedGarbage excuses the garbled lines that the write takes out of old.
func (w write) withoutRemovedGarbage() []byte { return w.excuseGarbage(false) }

// withMendedLines excuses only those for which it has a readable line that is like them. Its writer saw them.
func (w write) withMendedLines() []byte { return w.excuseGarbage(true) }

func (w write) excuseGarbage(onlyMended bool) []byte {
	if !w.mustBeReadable() || toleratedIn(w.old) == 0 {
		return w.old
	}
	old, next := readLines(w.old), readLines(w.next)
	added := markdown.Missing(old.Lines, next.Lines)
	if slices.ContainsFunc(added, isGarbled(next.Encoding)) {
		return w.old // A change from one garbled line to another is an edit like any other.
	}
	mayGo := isGarbled(old.Encoding)
	if isInGBK(old) {
		written := tallyOf(added)
		mayGo = func(line markdown.Line) bool { return text.IsLegacy(line.Key) && written[text.Legible(line.Key)] > 0 }
	}
	mended, excused := skeletonsOf(added), make([]bool, len(old.Lines))
	for i, line := range old.Lines {
		excused[i] = mayGo(line) && (!onlyMended || mended.Has(skeleton(line)))
	}
	if !slices.Contains(excused, true) {
		return w.old
	}
	return withoutExcused(old, excused, next.Lines)
}

// isInGBK reports whether a file is not garbled, but written in GBK. Its lines are memories, and may only be converted.
func isInGBK(doc *markdown.Document) bool {
	if !isMost(markdown.Count(doc.Lines, has(text.Invalid)), markdown.CountText(doc.Lines)) {
		return false
	}
	_, isClear := text.ToUTF8(string(doc.Bytes()))
	return isClear && !slices.ContainsFunc(doc.Lines, has(text.NUL))
}

// replacesGarbage reports whether a write has new lines, and lacks garbled ones. It may never have seen those.
func (w write) replacesGarbage() bool {
	if bytes.Equal(w.withoutRemovedGarbage(), w.old) {
		return false
	}
	_, adds := origin.Change(w.old, w.next)
	return adds
}
