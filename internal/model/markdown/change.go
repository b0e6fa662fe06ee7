package markdown

import (
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// These compare two versions without parsing them, and pass over what is equal at the speed of memory.

// KeepsLines reports whether next has the lines of old in their order, blank ones aside. Where the two differ, each line
// of next is shown to keeps with the old line whose turn it is, and the part of old that ends in that line.
func KeepsLines(old, next string, keeps func(want, key, upToWant string) bool) bool {
	for rest := old; ; {
		start := text.CommonStart(rest, next)
		var want, key string
		if want, rest = cutKey(rest[start:]); want == "" {
			return true
		}
		for key, next = cutKey(next[start:]); key == "" || !keeps(want, key, old[:len(old)-len(rest)]); key, next = cutKey(next) {
			if key == "" {
				return false
			}
		}
	}
}

// cutKey returns the key of the first line that is not blank, or "", and what follows that line.
func cutKey(content string) (key, rest string) {
	for rest = content; key == "" && rest != ""; key = text.Key(key) {
		key, rest, _ = strings.Cut(rest, "\n")
	}
	return key, rest
}

// PastBookkeeping drops the lines that two texts start with, as far as those are equal or both bookkeeping.
// Otherwise a count that was brought up to date would make the whole of a ledger differ.
func PastBookkeeping(a, b string) (restA, restB string) {
	for restA, restB = a, b; ; {
		start := text.CommonStart(restA, restB)
		restA, restB = restA[start:], restB[start:]
		lineA, afterA, _ := strings.Cut(restA, "\n")
		lineB, afterB, _ := strings.Cut(restB, "\n")
		if keyA, keyB := text.Key(lineA), text.Key(lineB); keyA == "" || keyB == "" || !IsAlwaysBookkeeping(keyA) || !IsAlwaysBookkeeping(keyB) {
			break
		}
		restA, restB = afterA, afterB
	}
	// The first line of a text says where its lines end.
	for _, content := range [...]string{a, b, restA, restB} {
		if text.EndsLinesWithCR(content) {
			return a, b
		}
	}
	return restA, restB
}

// AddedEntries lists the entries that next has and old lacks, in order. Only the changed part is compared.
func AddedEntries(old, next []byte) []Entry {
	oldText, nextText := text.WithLF(text.Of(old)), text.WithLF(text.Of(next))
	oldText = RespellText(oldText, nextText)
	start, fromEnd := text.CommonLines(oldText, nextText)
	end := len(nextText) - fromEnd
	before, after := PastBookkeeping(oldText[start:len(oldText)-fromEnd], nextText[start:end])
	had := text.TallyOf(TextKeys(before))
	var added []Entry
	var lines []Line
	around, offset := surroundings(nextText, end-len(after), end)
	index, hasCode := strings.Count(around[:offset], "\n")-1, MentionsFence(around)
	for raw := range strings.Lines(after) {
		index++
		key := text.Key(raw)
		if had.Take(key) || listMarker(key) == 0 {
			continue
		}
		// Only a fence can keep a line in the protocol's form from being an entry; others need their context.
		entry, isEntry := ParseEntry(key)
		if !isEntry || hasCode || entry.Importance == "" {
			if lines == nil {
				lines = parseText(around)
			}
			isEntry = lines[index].Entry
			entry, _ = EntryOf(lines[index:])
		}
		if isEntry {
			added = append(added, entry)
		}
	}
	return added
}

// longestContext is taken to be more than any fence, comment or registry has.
const longestContext = 64 << 10

// surroundings returns as much of content as it takes to parse content[start:end], and where that part starts in it.
func surroundings(content string, start, end int) (around string, offset int) {
	from := strings.LastIndexByte(content[:max(start-longestContext, 0)], '\n') + 1
	around = content[from:min(end+longestContext, len(content))]
	// Only the start of the file tells whether a fence's line opens or closes it, and whether a CR ends a line.
	if MentionsFence(around) || text.EndsLinesWithCR(around) {
		return content, start
	}
	return around, start - from
}
