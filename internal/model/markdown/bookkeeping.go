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

// standing is where in a file a line stands. The header ends at the first entry or category.
type standing uint8

const (
	inHeader standing = iota
	inBody
	inRegistry
)

// bookkeepingOf goes by the value too, since a memory may begin with the same words. An item in the body is always one.
func bookkeepingOf(key string, where standing) Bookkeeping {
	isItem := listMarker(unindent(key)) > 0
	if isItem && where == inBody {
		return None
	}
	text := unwrapped(key)
	if !isItem && len(text) <= longestLabel && mayBeHeader(text) {
		if found := bareStamp.FindStringSubmatch(text); found != nil {
			return lookUp(found[1], bookkeepingLabels)
		}
	}
	label, value, ok := cutField(text)
	if !ok || where != inRegistry && !mayBeHeader(label) || InProtocolForm([]Line{{Key: key}}) {
		return None
	}
	kind := lookUp(label, bookkeepingLabels)
	value = bareValue(value)
	switch kind {
	case Status, Notes:
		ok = where == inRegistry
	case Entries:
		ok = isCount(value) || isInItalics(key)
	case LastConsolidated, LastUpdated:
		// Up here, only an item such as "- Last updated: my passport" could be a memory.
		isNoMemory := where != inBody && (!isItem || kind == LastConsolidated)
		ok = isDate(value) || isFiller(value) || isInItalics(key) || isNoMemory && (standsForDate(value) || findDate(value).spelling != "")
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
	return countValue.MatchString(value) || isFiller(value) || isPrompt(value)
}

// isDate reports whether a value is a date, with at most a remark in parentheses or who wrote it.
func isDate(value string) bool {
	date := findDate(value).spelling
	rest := strings.Trim(withoutParenthesized(strings.Replace(value, date, "", 1)), " ,")
	isZone := rest == strings.ToUpper(rest) && wordCount(rest) == 1 && !isCJK(rest)
	return date != "" && (wordCount(rest) == 0 || isZone || strings.HasPrefix(rest, "by "))
}

// standsForDate reports whether a value is as short as "not yet", in one language or in two.
func standsForDate(value string) bool {
	const mostWords = 2
	return wordCount(withoutParenthesized(value)) <= mostWords*(1+strings.Count(value, "/"))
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
	count := strconv.Itoa(doc.EntryCount())
	if count == line.Raw[start:end] {
		return data
	}
	line.Raw = line.Raw[:start] + count + line.Raw[end:]
	return doc.Bytes()
}

// IsHeader reports whether a line with this key is bookkeeping if it stands in a file's header.
func IsHeader(key string) bool { return bookkeepingOf(key, inHeader) != None }

// IsAlwaysBookkeeping reports whether a line with this key is bookkeeping wherever it stands, code fences aside.
func IsAlwaysBookkeeping(key string) bool {
	return bookkeepingOf(key, inBody) != None && !strings.Contains(key, "\r")
}
