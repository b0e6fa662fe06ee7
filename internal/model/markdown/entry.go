package markdown

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Entry is an entry's own text, taken apart. Host and Importance are set only for the protocol's form.
type Entry struct {
	Text, Host, Importance string
}

// ParseEntry reads "- text [Host] | Importance: high". For any other line, ok is false and Text is all but its markers.
func ParseEntry(key string) (entry Entry, ok bool) {
	if marker := listMarker(key); marker > 0 {
		if tagged, importance, found := cutImportance(key[marker:]); found {
			if text, host, found := cutHost(tagged); found {
				return Entry{Text: text, Host: host, Importance: importance}, true
			}
		}
	}
	return Entry{Text: stripMarkers(key)}, false
}

// OwnLines returns the lines that the item at the start of lines is wrapped onto, without its sub-items and the like.
func OwnLines(lines []Line) []Line {
	end := 1
	for IsItem(lines[0].Key) && end < len(lines) && lines[end].Continues && wrapsOnto(lines[0], lines[end]) {
		if entry, ok := ParseEntry(onOneLine(lines[:end])); ok && entry.Importance != "" || end == MostWrappedLines {
			break
		}
		end++
	}
	return lines[:end]
}

// MostWrappedLines bounds the search for an entry's end.
const MostWrappedLines = 40

// OwnText is OwnLines on one line.
func OwnText(lines []Line) string { return onOneLine(OwnLines(lines)) }

// EntryOf is ParseEntry for the entry that lines start with, which may be wrapped.
func EntryOf(lines []Line) (entry Entry, ok bool) { return ParseEntry(OwnText(lines)) }

// InProtocolForm reports whether lines start with "- text [Host] | Importance: …".
func InProtocolForm(lines []Line) bool {
	_, ok := EntryOf(lines)
	return ok
}

// FieldName returns the name, if lines start with "- Name: value", or else "". The colon of a time or an address is no field's.
func FieldName(lines []Line) string {
	const longestName = 24 // bytes
	if !strings.ContainsAny(lines[0].Key, ":：") || InProtocolForm(lines) {
		return ""
	}
	gist := Gist(lines[0].Key)
	name, value, found := text.CutAtColon(gist, longestName)
	if !found || gist[len(name)] == ':' && (leadingDigits(value) > 0 || strings.HasPrefix(value, "/")) {
		return ""
	}
	return name
}

// IsLabel reports whether a block is one line that ends in a colon, and so speaks of what follows.
func IsLabel(block []Line) bool { return len(block) == 1 && endsInColon(block[0].Key) }

func cutImportance(body string) (before, importance string, ok bool) {
	for rest := body; ; {
		bar := strings.LastIndexAny(rest, "|｜")
		if bar < 0 {
			return "", "", false
		}
		_, width := utf8.DecodeRuneInString(rest[bar:])
		label, value, isField := cutField(rest[bar+width:])
		if isField && isImportanceLabel(strings.TrimLeft(label, emphasis)) {
			return rest[:bar], strings.Trim(value, emphasis), true
		}
		rest = rest[:bar]
	}
}

func cutHost(tagged string) (text, host string, ok bool) {
	for _, pair := range [...][2]string{{"[", "]"}, {"【", "】"}} {
		if open := strings.LastIndex(tagged, pair[0]); open >= 0 {
			if host, after, found := strings.Cut(tagged[open+len(pair[0]):], pair[1]); found {
				return strings.TrimSpace(tagged[:open] + strings.TrimSpace(after)), host, true
			}
		}
	}
	return "", "", false
}

// EntryCount is what the Entries line should say.
func (d *Document) EntryCount() int {
	return Count(d.Lines, func(line Line) bool { return line.Entry })
}

// Unwrapped returns the document with the key of each entry's OwnLines in one line, for comparing entries.
// That is d itself if no entry has a second line.
func (d *Document) Unwrapped() *Document {
	if !slices.ContainsFunc(d.Lines, func(line Line) bool { return line.Kind == Item && line.Continues }) {
		return d
	}
	lines := make([]Line, 0, len(d.Lines))
	for i := 0; i < len(d.Lines); i++ {
		line := d.Lines[i]
		if line.Entry {
			own := OwnLines(d.Lines[i:])
			line.Key, i = onOneLine(own), i+len(own)-1
		}
		lines = append(lines, line)
	}
	return &Document{Encoding: d.Encoding, Lines: lines}
}

// RepeatedEntries counts the entries whose text an earlier one has too, as after a file was appended to itself.
func (d *Document) RepeatedEntries() int {
	keys := Keys(Without(d.Unwrapped().Lines, func(line Line) bool { return !line.Entry }))
	slices.Sort(keys)
	return len(keys) - len(slices.Compact(keys))
}
