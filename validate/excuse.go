package validate

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// withoutExcused returns old with just one part of a write applied: the excused lines that it takes out are dropped,
// or replaced by at most as many. The rest of the write is then judged against that.
func withoutExcused(old *markdown.Document, excused []bool, next []markdown.Line) []byte {
	result, at := markdown.Document{Encoding: old.Encoding}, 0
	for _, hunk := range text.Diff(markdown.Keys(old.Lines), markdown.Keys(next)) {
		result.Lines = append(result.Lines, old.Lines[at:hunk.OldStart]...)
		at = hunk.OldEnd
		if !slices.Contains(excused[hunk.OldStart:hunk.OldEnd], false) {
			count := min(hunk.OldEnd-hunk.OldStart, hunk.NewEnd-hunk.NewStart)
			result.Lines = append(result.Lines, next[hunk.NewStart:hunk.NewStart+count]...)
			continue
		}
		for i := hunk.OldStart; i < hunk.OldEnd; i++ {
			if !excused[i] {
				result.Lines = append(result.Lines, old.Lines[i])
			}
		}
	}
	result.Lines = append(result.Lines, old.Lines[at:]...)
	return result.Bytes()
}
