package markdown

import (
	"slices"
	"strconv"
	"strings"
)

// Bookkeeping is the sort of a line that describes the ledger, and is no memory.
type Bookkeeping uint8

// The sorts. Status and Notes occur only under the Agent Registry.
const (
	None Bookkeeping = iota
	Entries
	LastConsolidated
	LastUpdated
	Status
	Notes
)

// bookkeepingOf looks at the value too, since a memory may begin with the same words.
func bookkeepingOf(key string, inRegistry bool) Bookkeeping {
	text := unwrapped(key)
	if !strings.HasPrefix(text, "- ") && len(text) <= longestLabel && mayBeHeader(text) {
		if found := bareStamp.FindStringSubmatch(text); found != nil {
			return lookUp(found[1], bookkeepingLabels)
		}
	}
	label, value, ok := cutField(text)
	if !ok || !inRegistry && !mayBeHeader(label) || InProtocolForm(key) {
		return None
	}
	isItem := listMarker(unindent(key)) > 0
	kind := lookUp(label, bookkeepingLabels)
	value = bareValue(value)
	switch kind {
	case Status, Notes:
		ok = inRegistry
	case Entries:
		ok = isCount(value) || isInItalics(key)
	case LastConsolidated, LastUpdated:
		ok = isDate(value, isItem) || isInItalics(key)
	case None:
	}
	if !ok {
		return None
	}
	return kind
}

// isInItalics reports whether the whole line is in italics, as a header is and a memory is not.
func isInItalics(key string) bool {
	text := strings.TrimLeft(key, "> ")
	mark := text[0]
	return len(text) <= longestTitle && (mark == '*' || mark == '_') && text[1] != ' ' && text[1] != mark && text[len(text)-1] == mark
}

// unwrapped returns the inside of a line that is all in parentheses.
func unwrapped(key string) string {
	text := strings.TrimLeft(key, "*_")
	for _, pair := range [...][2]string{{"(", ")"}, {"（", "）"}} {
		if inner, found := strings.CutPrefix(text, pair[0]); found {
			if inner, found = strings.CutSuffix(strings.TrimRight(inner, "*_"), pair[1]); found {
				return inner
			}
		}
	}
	return key
}

func bareValue(value string) string {
	return strings.Trim(strings.TrimSuffix(value, "-->"), emphasis+`"'`)
}

func isCount(value string) bool {
	// The whole header may be on one line.
	if at := strings.IndexAny(value, "|·•;"); at > 0 && mayBeHeader(value[at:]) {
		value = bareValue(value[:at])
	}
	return countValue.MatchString(value) || isPlaceholderValue(value)
}

// isDate reports whether the value of a line such as "Last updated:" is a date, and so no memory.
// It goes by the number of words. An item could well be a memory, so it gets less room.
func isDate(value string, isItem bool) bool {
	const (
		inPlaceOfDate = 2 // "not yet"
		afterDate     = 3 // "2030-01-02 by the agent"
		inPhrase      = 4 // "by the agent on 2030-01-02", or the bilingual "尚未整理 / not yet"
	)
	words := wordCount(withoutParenthesized(value))
	if dateValue.MatchString(value) {
		return words <= afterDate || !isItem
	}
	isPhrase := !isItem && fullDate.MatchString(value) || strings.Contains(value, "/")
	return words <= inPlaceOfDate || isPhrase && words <= inPhrase
}

// Value returns what follows the label of a bookkeeping line or other field, without emphasis.
func (l Line) Value() string {
	_, value, _ := cutField(l.Key)
	return bareValue(value)
}

// findCount locates the number on the first Entries line that has one: it is line.Raw[start:end]. The line may be nil.
func (d *Document) findCount() (line *Line, start, end int) {
	const digits = "0123456789"
	at := slices.IndexFunc(d.Lines, func(l Line) bool { return l.Bookkeeping == Entries && strings.ContainsAny(l.Value(), digits) })
	if at < 0 {
		return nil, 0, 0
	}
	line = &d.Lines[at]
	start = strings.LastIndex(line.Raw, line.Value()) + strings.IndexAny(line.Value(), digits)
	end = start + leadingDigits(line.Raw[start:])
	for strings.HasPrefix(line.Raw[end:], ",") && leadingDigits(line.Raw[end+1:]) == len("000") {
		end += len(",000")
	}
	return line, start, end
}

// StatedCount returns the number on the first Entries line.
func (d *Document) StatedCount() (count int, ok bool) {
	line, start, end := d.findCount()
	if line == nil {
		return 0, false
	}
	count, err := strconv.Atoi(strings.ReplaceAll(line.Raw[start:end], ",", ""))
	return count, err == nil
}

// Recount returns data with the true number on its first Entries line, and every other byte as it was.
func Recount(data []byte) []byte {
	doc := Parse(data)
	line, start, end := doc.findCount()
	if line == nil {
		return data
	}
	line.Raw = line.Raw[:start] + strconv.Itoa(doc.EntryCount()) + line.Raw[end:]
	return doc.Bytes()
}

// IsHeader reports whether a line with this key is bookkeeping wherever it stands, code fences aside.
func IsHeader(key string) bool {
	return bookkeepingOf(key, false) != None && !strings.Contains(key, "\r")
}
