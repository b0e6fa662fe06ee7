package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/rivo/uniseg"
)

const (
	// Editors and formatters wrap between these columns.
	narrowestWrap, widestWrap = 60, 130
	// longestSentence is in lines.
	longestSentence = 12
	// fewestWrappedWords keeps a list of single words from passing for a sentence.
	fewestWrappedWords = 3
)

// leadingWords end no sentence.
var leadingWords = strings.Fields("a an the and or but nor not never of to in on at by for from with without as than that if unless " +
	"is are was were be been has have had must his her their my your its")

// sentenceGoesOn reports whether the sentence at the end of Lines[start:end] goes on in the next line, or that line stands alone.
// In doubt it goes on: half of a sentence may say something else.
func (d *Document) sentenceGoesOn(start, end int) bool {
	last, next := d.proseAt(end-1), d.proseAt(end)
	if endsInStop(last) {
		return abbreviation().MatchString(last) && FieldName(d.Lines[end:end+1]) == ""
	}
	markers, _ := cutMarkers(d.Lines[start].Key)
	isPlain := !strings.Contains(markers, "-") && FieldName(d.Lines[start:start+1]) == ""
	lastRune, _ := utf8.DecodeLastRuneInString(last)
	leadsOn := strings.ContainsRune(",，、", lastRune) || slices.Contains(leadingWords, last[strings.LastIndexByte(last, ' ')+1:])
	isLower := unicode.IsLower(firstLetter(next))
	// Whoever writes a fact on each line starts them all alike.
	changesCase := isLower && isPlain && unicode.IsUpper(firstLetter(d.proseAt(start))) && strings.Count(last, " ") >= fewestWrappedWords-1
	switch {
	case FieldName(d.Lines[end:end+1]) != "":
		return (leadsOn || changesCase) && isLower && d.reachesStop(end)
	case isLower:
		return leadsOn || changesCase || !isPlain && fillsLine(last) || d.reachesStop(end)
	case endsInColon(last) || !d.reachesStop(end):
		return false
	}
	return leadsOn || fillsLine(d.Lines[end-1].Key) || isPlain && (hasStop(last) || !d.isInList(start, end))
}

// isInList reports whether the line before end is a title, or one of several that start with a capital and have no stop.
func (d *Document) isInList(start, end int) bool {
	isFact := func(i int) bool { return unicode.IsUpper(firstLetter(d.proseAt(i))) && !hasStop(d.proseAt(i)) }
	last := d.proseAt(end - 1)
	return strings.HasPrefix(last, "**") && strings.HasSuffix(last, "**") ||
		start == end-1 && isFact(start) && (d.Lines[start].Continues && isFact(start-1) || isFact(end) && !unicode.IsLower(firstLetter(d.proseAt(end+1))))
}

// reachesStop reports whether a sentence ends in this line, or in one that it may be wrapped onto.
func (d *Document) reachesStop(from int) bool {
	for i := from; i < min(len(d.Lines), from+longestSentence); i++ {
		if i > from && (!d.Lines[i].Continues || !wrapsOnto(d.Lines[from], d.Lines[i])) {
			break
		}
		if hasStop(d.proseAt(i)) {
			return true
		}
	}
	return false
}

func (d *Document) proseAt(i int) string {
	if i >= len(d.Lines) {
		return ""
	}
	return stripMarkers(text.Legible(d.Lines[i].Key))
}

func endsInStop(prose string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(prose, closers))
	return strings.ContainsRune(".!?。！？", last)
}

func hasStop(prose string) bool { return endsInStop(prose) || len(sentenceStarts(prose)) > 0 }

func fillsLine(key string) bool {
	if len(key) > utf8.UTFMax*widestWrap {
		return false
	}
	width := uniseg.StringWidth(key)
	return narrowestWrap <= width && width <= widestWrap
}
