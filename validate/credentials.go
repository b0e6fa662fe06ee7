package validate

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// removedCredentials lists where old has a credential that next has less often.
func removedCredentials(old, next []byte) []secrets.Finding {
	found := secrets.Find(old)
	if len(found) == 0 {
		return nil
	}
	surplus := map[string]int{}
	for _, credential := range found {
		surplus[credential.Fingerprint]++
	}
	for _, credential := range secrets.Find(next) {
		surplus[credential.Fingerprint]--
	}
	return slices.DeleteFunc(found, func(credential secrets.Finding) bool { return surplus[credential.Fingerprint] <= 0 })
}

// withoutRemovedCredentials returns old with just one part of the write applied: the lines from which it takes
// a credential are dropped, or replaced by at most as many. The rest of the write is then judged against that.
func withoutRemovedCredentials(old, next []byte) []byte {
	removed := removedCredentials(old, next)
	if len(removed) == 0 {
		return old
	}
	content, encoding := text.Decode(old)
	oldLines, nextLines := markdown.Split(content), markdown.LinesOf(next)
	holds := make([]bool, len(oldLines))
	for _, credential := range removed {
		for i := credential.Line - 1; i < min(max(credential.Line, credential.LastLine), len(holds)); i++ {
			holds[i] = true
		}
	}
	result, at := markdown.Document{Encoding: encoding}, 0
	for _, hunk := range text.Diff(markdown.Keys(oldLines), markdown.Keys(nextLines)) {
		result.Lines = append(result.Lines, oldLines[at:hunk.OldStart]...)
		at = hunk.OldEnd
		if !slices.Contains(holds[hunk.OldStart:hunk.OldEnd], false) {
			count := min(hunk.OldEnd-hunk.OldStart, hunk.NewEnd-hunk.NewStart)
			result.Lines = append(result.Lines, nextLines[hunk.NewStart:hunk.NewStart+count]...)
			continue
		}
		for i := hunk.OldStart; i < hunk.OldEnd; i++ {
			if !holds[i] {
				result.Lines = append(result.Lines, oldLines[i])
			}
		}
	}
	result.Lines = append(result.Lines, oldLines[at:]...)
	return result.Bytes()
}

// keyBlockLines maps the lines of private-key blocks to their kind; seen alone, such a line cannot be recognised.
func keyBlockLines(data []byte) map[string]string {
	hidden := map[string]string{}
	var lines []markdown.Line
	for _, credential := range secrets.Find(data) {
		if credential.LastLine <= credential.Line {
			continue
		}
		if lines == nil {
			lines = markdown.LinesOf(data)
		}
		for _, line := range lines[credential.Line-1 : min(credential.LastLine, len(lines))] {
			hidden[line.Key] = "[" + credential.Kind + "]"
		}
	}
	return hidden
}
