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

// changedParts takes a half-written last line that next finishes as added, but not as removed.
// It also returns the lines that both end with.
func changedParts(old, next string) (before, after, end string) {
	if rest, extends := strings.CutPrefix(next, old); extends {
		start := len(old) - len(text.Unfinished(old))
		if rest != "" && rest[0] != '\n' && rest[0] != '\r' {
			return "", next[start:], ""
		}
		return old[start:], next[start:], ""
	}
	start, fromEnd := text.CommonLines(old, next)
	return old[start : len(old)-fromEnd], next[start : len(next)-fromEnd], old[len(old)-fromEnd:]
}

func compare(old, next string) difference { return compareParts(changedParts(old, next)) }

func compareParts(old, next, end string) (d difference) {
	before, after := keysOf(old), keysOf(next)
	hunks, removed, added := text.Diff(before, after), 0, 0
	for _, at := range hunks {
		removed, added = removed+at.OldEnd-at.OldStart, added+at.NewEnd-at.NewStart
	}
	// The hunks are parts of these, and so do not keep the keys of the lines between them in memory.
	d.removed, d.added = make([]string, 0, removed), make([]string, 0, added)
	for _, at := range hunks {
		removed, added = len(d.removed), len(d.added)
		d.removed, d.added = append(d.removed, before[at.OldStart:at.OldEnd]...), append(d.added, after[at.NewStart:at.NewEnd]...)
		d.hunks = append(d.hunks, hunk{d.removed[removed:], d.added[added:]})
		d.isInside = d.isInside || at.OldStart < len(before) || strings.TrimSpace(end) != ""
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

func keysOf(content string) []string {
	keys := make([]string, 0, strings.Count(content, "\n")+1)
	for raw := range text.Lines(content) {
		if key := keyOf(raw); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// Change says whether next lacks lines of old, and whether it has others.
func Change(old, next []byte) (removes, adds bool) {
	before, after, _ := changedParts(text.Of(old), text.Of(next))
	before, after = markdown.PastBookkeeping(before, after)
	d := compareParts(before, after, "")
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
