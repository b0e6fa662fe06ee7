// Package hermes reads and writes the files in which Hermes keeps its memory: entries, parted by a line of "§".
package hermes

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Sign parts two entries, on a line of its own.
const Sign = "§"

// Entries returns what Hermes loads from a store: each entry once, trimmed, with LF endings.
// Unlike Hermes it takes a sign at either end, or beside another, for no part of an entry.
func Entries(data []byte) []string {
	var entries []string
	var entry strings.Builder
	listed := map[string]bool{"": true}
	end := func() {
		if trimmed := strings.TrimSpace(entry.String()); !listed[trimmed] {
			entries, listed[trimmed] = append(entries, trimmed), true
		}
		entry.Reset()
	}
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text.Of(data))) {
		if entry.Len() == 0 {
			line = strings.TrimLeftFunc(line, unicode.IsSpace)
		}
		if text.Key(line) == Sign {
			end()
		} else {
			entry.WriteString(line)
		}
	}
	end()
	return entries
}

// Join spells entries as Hermes does. Some of its releases refuse to edit a store that is spelled otherwise.
func Join(entries []string) string { return strings.Join(entries, "\n"+Sign+"\n") }

// Size is the number of characters that Hermes holds against a store's limit.
func Size(data []byte) int { return utf8.RuneCountInString(Join(Entries(data))) }

// IsStore reports whether these versions of a file are a store, and not a Markdown document of the same name.
// A store of one entry has no sign to tell it by. But Hermes ends no file in a newline, and seldom writes a heading.
func IsStore(store profile.Store, versions ...[]byte) bool {
	if store == "" || slices.ContainsFunc(versions, text.IsBinary) || slices.ContainsFunc(versions, text.IsDamaged) {
		return false
	}
	allAreDocuments, allAreNotes, allAreEnded := true, true, true
	for _, data := range versions {
		if text.IsBlank(data) {
			continue
		}
		lines := markdown.Parse(data).Lines
		if slices.ContainsFunc(lines, func(line markdown.Line) bool { return line.Key == Sign && !line.InCode }) {
			return true
		}
		isEnded, hasHeading := text.HasEnding(lines[len(lines)-1].Raw), slices.ContainsFunc(lines, markdown.Line.IsHeading)
		isNote := lines[0].Kind == markdown.Paragraph && !hasHeading && !slices.ContainsFunc(lines, markdown.Line.IsBlank)
		allAreDocuments, allAreNotes, allAreEnded = allAreDocuments && isEnded && hasHeading, allAreNotes && isNote, allAreEnded && isEnded
	}
	if store == profile.LikelyStore {
		return !allAreDocuments
	}
	return allAreNotes && !allAreEnded
}
