package validate

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

func (j *judge) checkLedger(w write) ruling {
	if addsConflictMarkers(w.old, w.next) {
		return ruling{
			reason: "it has git conflict markers",
			advice: "Keep the lines of both sides and append them without the markers.",
		}
	}
	if onlyAdds(w.old, w.next) {
		return ruling{onlyAdds: true}
	}
	old, next, template := markdown.Parse(markdown.Respell(w.old, w.next)), markdown.Parse(w.next), j.template(w.Path, w.old)
	if old.Unfilled(template, w.row.Rule) {
		if !slices.ContainsFunc(next.Lines, func(line markdown.Line) bool { return line.IsHeading() || isMemory(line) }) {
			return ruling{reason: "it was overwritten by text that has no heading or entry"}
		}
		return ruling{}
	}
	guarded := guardedLines(old, template, w.row.Rule)
	misplaced := text.FirstLost(guarded, next.Lines, keepsLine)
	if misplaced < 0 {
		return ruling{}
	}
	lost := markdown.Missing(next.Lines, guarded)
	if len(lost) == 0 {
		return ruling{reason: "old lines were reordered", line: guarded[misplaced].Key}
	}
	if isTemplate(next, template, w.row.Rule) {
		return ruling{reason: "the template was copied over it"}
	}
	return j.checkConsolidation(old, next, template, lost)
}

// keepsLine reports whether a line of a write stands for an old one. A half-written last line may be finished.
func keepsLine(old, next markdown.Line) bool {
	return next.Key == old.Key || !text.HasEnding(old.Raw) && strings.HasPrefix(next.Key, old.Key)
}

// addsConflictMarkers does not blame a write for markers that were there, even if it moves a fence off them.
func addsConflictMarkers(old, next []byte) bool {
	if !text.IsUTF16(next) && !bytes.Contains(next, []byte("<<<<<<<")) && !bytes.Contains(next, []byte(">>>>>>>")) {
		return false
	}
	oldAll, oldBare := countMarkers(old)
	nextAll, nextBare := countMarkers(next)
	return nextAll > oldAll && nextBare > oldBare
}

func countMarkers(data []byte) (all, outsideCode int) {
	markers := markdown.Without(markdown.Parse(data).Lines, func(line markdown.Line) bool { return !markdown.IsConflictMarker(line.Key) })
	return len(markers), markdown.Count(markers, func(line markdown.Line) bool { return !line.InCode })
}

// repeatsItself reports whether next is old with a whole copy of old appended.
func repeatsItself(old, next []byte) bool {
	return len(next) >= 2*len(old) && bytes.HasPrefix(next, old) && bytes.Contains(next[len(old):], old) && markdown.Parse(next).RepeatedEntries() > 1
}
