package validate

import (
	"bytes"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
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

func linesOf(data []byte) []markdown.Line {
	text, _ := markdown.Decode(data)
	return markdown.Split(text)
}

// textID is the same for two versions that differ only in what is not a change.
func textID(data []byte) brain.ID {
	text, _ := markdown.Decode(data)
	keys := make([]byte, 0, len(text)+1)
	for raw := range markdown.Lines(text) {
		if key := markdown.Key(raw); key != "" {
			keys = append(append(keys, key...), '\n')
		}
	}
	return brain.BlobID(keys)
}

func isBlank(data []byte) bool {
	const space = " \t\r\n\uFEFF"
	if markdown.IsUTF16(data) {
		text, _ := markdown.Decode(data)
		return strings.TrimLeft(text, space) == ""
	}
	return len(bytes.TrimLeft(data, space)) == 0
}

// onlyAdds reports whether next is old with lines inserted or bytes appended, and at most its header brought up to date.
// It is the guard's common case, so it makes one pass and parses nothing.
func onlyAdds(old, next []byte) bool {
	if bytes.HasPrefix(next, old) {
		return true
	}
	oldText, _ := markdown.Decode(old)
	nextText, _ := markdown.Decode(next)
	_, fromEnd := markdown.CommonLines(oldText, nextText)
	oldText, nextText = oldText[:len(oldText)-fromEnd], nextText[:len(nextText)-fromEnd]
	mayBeCode := false
	for raw := range strings.Lines(oldText) {
		want := markdown.Key(raw)
		mayBeCode = mayBeCode || strings.Contains(want, "```") || strings.Contains(want, "~~~")
		for found, first := want == "", true; !found; {
			if nextText == "" {
				return false
			}
			raw, nextText, _ = strings.Cut(nextText, "\n")
			key := markdown.Key(raw)
			found = key == want || first && !mayBeCode && markdown.IsHeader(want) && markdown.IsHeader(key)
			first = first && key == ""
		}
	}
	return true
}

// realLines returns the lines that are neither blank, bookkeeping nor placeholders.
func realLines(doc *markdown.Document, template markdown.Template) []markdown.Line {
	lines := make([]markdown.Line, 0, len(doc.Lines))
	for i, line := range doc.Lines {
		if line.Key != "" && line.Bookkeeping == markdown.None && !doc.IsPlaceholder(i, template) {
			lines = append(lines, line)
		}
	}
	return lines
}

// isTemplate reports whether the template was copied over the file.
func isTemplate(doc *markdown.Document, template markdown.Template) bool {
	held := tallyOf(doc.Lines)
	for key := range template {
		if key != "" && held[key] == 0 {
			return false
		}
	}
	return len(template) > 0 && doc.Unfilled(template)
}
