package markdown

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Entry is the first line of an entry, taken apart. Host and Importance are set only for the protocol's form.
type Entry struct {
	Text, Host, Importance string
}

// ParseEntry reads "- text [Host] | Importance: high". For any other line, ok is false and Text is all but its markers.
func ParseEntry(key string) (entry Entry, ok bool) {
	if body, isItem := strings.CutPrefix(key, "- "); isItem {
		if tagged, importance, found := cutImportance(body); found {
			if text, host, found := cutHost(tagged); found {
				return Entry{Text: text, Host: host, Importance: importance}, true
			}
		}
	}
	return Entry{Text: stripMarkers(key)}, false
}

// InProtocolForm reports whether key reads "- text [Host] | Importance: …".
func InProtocolForm(key string) bool {
	_, ok := ParseEntry(key)
	return ok
}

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

// RepeatedEntries counts the entries whose first line an earlier one has too, as after a file was appended to itself.
func (d *Document) RepeatedEntries() int {
	keys := Keys(Without(d.Lines, func(line Line) bool { return !line.Entry }))
	slices.Sort(keys)
	return len(keys) - len(slices.Compact(keys))
}

// AddedEntries lists the entries that next has and old lacks, in order. Only the changed part is compared.
func AddedEntries(old, next []byte) []Entry {
	oldText, nextText := text.WithLF(text.Of(old)), text.WithLF(text.Of(next))
	start, fromEnd := text.CommonLines(oldText, nextText)
	had := map[string]int{}
	for raw := range strings.Lines(oldText[start : len(oldText)-fromEnd]) {
		had[text.Key(raw)]++
	}
	var added []Entry
	var lines []Line
	index := strings.Count(nextText[:start], "\n") - 1
	hasCode := MentionsFence(nextText)
	for raw := range strings.Lines(nextText[start : len(nextText)-fromEnd]) {
		index++
		key := text.Key(raw)
		if had[key]--; had[key] >= 0 || !strings.HasPrefix(key, "- ") {
			continue
		}
		// Only a fence can keep a line in the protocol's form from being an entry; others need their context.
		entry, isEntry := ParseEntry(key)
		if !isEntry || hasCode {
			if lines == nil {
				lines = Parse(next).Lines
			}
			isEntry = lines[index].Entry
		}
		if isEntry {
			added = append(added, entry)
		}
	}
	return added
}
