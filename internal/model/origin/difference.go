package origin

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// difference has the keys of the lines in which two texts differ.
type difference struct {
	hunks          []hunk
	removed, added []string
	// isInside is set unless the one text only goes on from the end of the other.
	isInside bool
}

// hunk is one place at which some lines gave way to others.
type hunk struct{ removed, added []string }

// compare takes a half-written last line that next finishes as added, but not as removed.
func compare(old, next string) (d difference) {
	start, fromEnd := text.CommonLines(old, next)
	if strings.HasPrefix(next, old) {
		start, fromEnd = len(old)-len(text.Unfinished(old)), 0
		if rest := next[len(old):]; rest != "" && rest[0] != '\n' && rest[0] != '\r' {
			old = old[:start]
		}
	}
	before, after := keysOf(old[start:len(old)-fromEnd]), keysOf(next[start:len(next)-fromEnd])
	for _, at := range text.Diff(before, after) {
		h := hunk{before[at.OldStart:at.OldEnd], after[at.NewStart:at.NewEnd]}
		d.isInside = d.isInside || at.OldStart < len(before) || strings.TrimSpace(old[len(old)-fromEnd:]) != ""
		d.hunks, d.removed, d.added = append(d.hunks, h), append(d.removed, h.removed...), append(d.added, h.added...)
	}
	return d
}

func (d difference) bytes() int { return size(d.removed) + size(d.added) }

func size(keys []string) (total int) {
	for _, key := range keys {
		total += len(key) + len("\n")
	}
	return total
}

// keyOf is "" for a line that says nothing about what its writer saw: a blank one, or a count or date that any write changes.
func keyOf(raw string) string {
	if key := text.Key(raw); !markdown.IsHeader(key) {
		return key
	}
	return ""
}

func keysOf(content string) (keys []string) {
	for raw := range text.Lines(content) {
		if key := keyOf(raw); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

func count(keys []string) map[string]int {
	counts := map[string]int{}
	for _, key := range keys {
		counts[key]++
	}
	return counts
}

// Change says whether next lacks lines of old, and whether it has others.
func Change(old, next []byte) (removes, adds bool) {
	d := compare(text.Of(old), text.Of(next))
	return len(d.removed) > 0, len(d.added) > 0
}

// Revives reports whether the write brings back a line that earlier had and Held lacks.
func (w Write) Revives(earlier []byte) bool {
	old := text.Of(earlier)
	held, written := w.spelledAs(old, text.Of(w.Held)), w.spelledAs(old, text.Of(w.Written))
	gone := map[string]bool{}
	for _, key := range compare(old, held).removed {
		gone[key] = !w.InLog || IsTelling(key)
	}
	return slices.ContainsFunc(compare(held, written).added, func(key string) bool { return gone[key] })
}
