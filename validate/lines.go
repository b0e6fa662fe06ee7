package validate

import (
	"bytes"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// tally counts the non-blank lines of a text by key.
type tally map[string]int

func tallyOf(lines []markdown.Line) tally {
	counts := make(tally, min(len(lines), 1<<16))
	for i := range lines {
		if key := lines[i].Key; key != "" {
			counts[key]++
		}
	}
	return counts
}

// isMost reports whether part is over half of whole. It is where every rule draws the line between an edit and ruin.
func isMost(part, whole int) bool { return 2*part > whole }

// textID is the same for two versions that differ only in what is not a change.
func textID(data []byte) brain.ID {
	keys := make([]byte, 0, len(data)+1)
	for key := range text.Keys(data) {
		if key != "" {
			keys = append(append(keys, key...), '\n')
		}
	}
	return brain.BlobID(keys)
}

// onlyAdds reports whether next is old with lines inserted or bytes appended, and at most its header brought up to date.
// It is the guard's common case, so it makes one pass and parses nothing.
func onlyAdds(old, next []byte) bool {
	if bytes.HasPrefix(next, old) {
		return true
	}
	oldText, nextText := text.Of(old), text.Of(next)
	_, fromEnd := text.CommonLines(oldText, nextText)
	// A header line may give way to another that stands in its place, unless both could be inside a code fence.
	inPlace, mayBeCode, searched := true, false, 0
	followsFence := func(upToWant string) bool {
		mayBeCode, searched = mayBeCode || markdown.MentionsFence(upToWant[searched:]), len(upToWant)
		return mayBeCode
	}
	return markdown.KeepsLines(oldText[:len(oldText)-fromEnd], nextText[:len(nextText)-fromEnd], func(want, key, upToWant string) bool {
		inPlace = key == want || inPlace && markdown.IsAlwaysBookkeeping(want) && markdown.IsAlwaysBookkeeping(key) && !followsFence(upToWant)
		return inPlace
	})
}

// guardedLines returns the lines that are neither blank, bookkeeping nor placeholders.
func guardedLines(doc *markdown.Document, template markdown.Template, rule profile.Rule) []markdown.Line {
	lines := make([]markdown.Line, 0, len(doc.Lines))
	for i, line := range doc.Lines {
		if isGuarded(doc, i, template, rule) {
			lines = append(lines, line)
		}
	}
	return lines
}

func isGuarded(doc *markdown.Document, i int, template markdown.Template, rule profile.Rule) bool {
	return doc.Lines[i].Key != "" && doc.Lines[i].Bookkeeping == markdown.None && !doc.IsPlaceholder(i, template, rule)
}

// isTemplate reports whether the template was copied over the file.
func isTemplate(doc *markdown.Document, template markdown.Template, rule profile.Rule) bool {
	if len(template) == 0 || !doc.Unfilled(template, rule) {
		return false
	}
	held := markdown.Gists(doc.Bytes())
	for gist := range template {
		if gist != "" && !held[gist] {
			return false
		}
	}
	return true
}
