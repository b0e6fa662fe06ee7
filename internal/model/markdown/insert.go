package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// NewEntry is an entry with its sub-lines, and the title of the heading it was written under.
type NewEntry struct {
	Heading string
	Lines   []Line
}

// InsertEntries returns the ledger with each entry under its heading, or else after the last entry outside the registry.
func InsertEntries(ledger *Document, entries []NewEntry) []byte {
	inserted, added := map[int][]Line{}, 0
	for _, entry := range entries {
		at := placeUnder(ledger, entry.Heading)
		if at < 0 {
			at = defaultPlace(ledger)
		}
		inserted[at] = append(inserted[at], entry.Lines...)
		added += sizeOf(entry.Lines) + len("\r\n")*(len(entry.Lines)+2)
	}
	newline := ledger.Newline()
	var out bytes.Buffer
	out.Grow(sizeOf(ledger.Lines) + added)
	for at := 0; at <= len(ledger.Lines); at++ {
		if lines := inserted[at]; len(lines) > 0 {
			if at > 0 && !text.HasEnding(ledger.Lines[at-1].Raw) {
				out.WriteString(newline)
			}
			if at > 0 && ledger.Lines[at-1].Kind != Item && ledger.Lines[at-1].Key != "" {
				out.WriteString(newline)
			}
			for _, line := range lines {
				out.WriteString(text.WithEnding(line.Raw, newline))
			}
		}
		if at < len(ledger.Lines) {
			out.WriteString(ledger.Lines[at].Raw)
		}
	}
	return ledger.Encoding.EncodeBytes(out.Bytes())
}

// placeUnder returns where an entry goes under the heading with this title, or -1 if that is no place for one.
func placeUnder(ledger *Document, title string) int {
	find := func(matches func(a, b string) bool) int {
		return slices.IndexFunc(ledger.Lines, func(line Line) bool {
			return line.Kind == Heading && !line.InRegistry && matches(line.Title(), title)
		})
	}
	start := find(strings.EqualFold)
	if start < 0 && title != "" {
		start = find(SameTitle)
	}
	if start < 0 {
		return -1
	}
	end := ledger.NextHeading(start + 1)
	if at := afterLastEntry(ledger, start, end); at >= 0 || ledger.Lines[start].Level == 1 {
		return at
	}
	return afterText(ledger, end)
}

func defaultPlace(ledger *Document) int {
	if at := afterLastEntry(ledger, 0, len(ledger.Lines)); at >= 0 {
		return at
	}
	if registry := slices.IndexFunc(ledger.Lines, func(line Line) bool { return line.InRegistry }); registry >= 0 {
		return afterText(ledger, registry)
	}
	return afterText(ledger, len(ledger.Lines))
}

func afterLastEntry(ledger *Document, start, end int) int {
	for i := end - 1; i >= start; i-- {
		if ledger.Lines[i].Entry && !ledger.Lines[i].InRegistry {
			return ledger.BlockEnd(i)
		}
	}
	return -1
}

// afterText backs up from end over blank lines and dividers.
func afterText(ledger *Document, end int) int {
	for end > 0 && (ledger.Lines[end-1].Kind == Blank || ledger.Lines[end-1].Kind == Break) {
		end--
	}
	return end
}
