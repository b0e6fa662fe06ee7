package markdown

import (
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

const openers, closers = `*_"'“‘(（「『[`, `*_"'”’)）」』`

var (
	stop = lazyPattern(`[.!?]+[` + closers + `]*(?:\s+|$)|[。！？]+[` + closers + `]*\s*`)
	// abbreviation matches those that seldom end a sentence, and initial those that may.
	abbreviation = lazyPattern(`(?:^|[\s(])(?:Dr|Mr|Mrs|Ms|Mx|Prof|Rev|Fr|Capt|Sgt|Lt|Col|Gen|Mt|St|approx|cf|esp|excl|incl|vs|e\.g|i\.e)\.$`)
	initial      = lazyPattern(`(?:^|[\s.])\pL\.$`)
	pairedMark   = lazyPattern("\"|`+|\\*+|~~|\\b_+|_+\\b")
)

// sentenceStarts returns where each sentence of prose but the first begins. In doubt two are one.
func sentenceStarts(prose string) (starts []int) {
	if !strings.ContainsAny(prose, ".!?。！？") {
		return nil
	}
	from, depth, marks, isLowerCase := 0, 0, 0, unicode.IsLower(firstLetter(prose))
	for _, at := range stop().FindAllStringIndex(prose, -1) {
		piece := prose[from:at[1]]
		from, depth, marks = at[1], depth+countOf(piece, "([“（「『")-countOf(piece, ")]”）」』"), marks+len(pairedMark().FindAllString(piece, -1))
		piece, next := strings.TrimSpace(piece), firstLetter(prose[from:])
		mayStart := unicode.IsLetter(next) && (isLowerCase || !unicode.IsLower(next)) || unicode.IsDigit(next) && prose[at[0]] >= utf8.RuneSelf
		if mayStart && depth <= 0 && marks%2 == 0 && !abbreviation().MatchString(piece) && !initial().MatchString(piece) {
			starts = append(starts, from)
		}
	}
	return starts
}

func firstLetter(prose string) rune {
	r, _ := utf8.DecodeRuneInString(strings.TrimLeft(prose, openers))
	return r
}

func countOf(prose, chars string) (count int) {
	for _, r := range chars {
		count += strings.Count(prose, string(r))
	}
	return count
}

// stretch is part of a line. It counts the bytes of the line's legible text.
type stretch struct{ line, from, to int }

// IsSentence reports whether the span is one of several sentences that share lines.
func (s Span) IsSentence() bool { return s.stretches != nil }

// LeastSpans is Spans with prose cut into its sentences, and without the header that a table cannot lose.
// An item, a field and a turn of a conversation stay whole, since what they start with is about all of them.
func (d *Document) LeastSpans() (spans []Span) {
	for _, span := range d.Spans() {
		first := d.Lines[span.Start]
		isProse := first.Kind == Paragraph || first.Kind == Quote || first.Kind == Item
		markers, _ := cutMarkers(first.Key)
		switch {
		case !first.InCode && span.End < len(d.Lines) && strings.Contains(first.Key, "|") && isTableRule(stripMarkers(d.Lines[span.End].Key)):
		case isProse && !first.InCode && !strings.Contains(markers, "-") && kindOf(stripMarkers(span.Own)) == Paragraph &&
			FieldName(d.Lines[span.Start:span.End]) == "" && !InProtocolForm(d.Lines[span.Start:span.End]):
			spans = append(spans, d.sentencesOf(span)...)
		default:
			spans = append(spans, span)
		}
	}
	return spans
}

// proseOf returns a line's legible text, and how many bytes of markers and indent come before it.
func proseOf(line Line) (prose string, margin int) {
	whole := strings.TrimRightFunc(text.Legible(line.Raw), unicode.IsSpace)
	prose = stripMarkers(whole)
	return prose, len(whole) - len(prose)
}

func (d *Document) sentencesOf(span Span) (sentences []Span) {
	lines, margins := make([]string, span.End-span.Start), make([]int, span.End-span.Start)
	for i := range lines {
		lines[i], margins[i] = proseOf(d.Lines[span.Start+i])
	}
	prose := strings.Join(lines, " ")
	starts := sentenceStarts(prose)
	if len(starts) == 0 {
		return []Span{span}
	}
	markers, _ := cutMarkers(d.Lines[span.Start].Key)
	// Line i begins at lineStart in prose.
	from, i, lineStart := 0, 0, 0
	for _, to := range append(starts, len(prose)) {
		sentence := Span{Start: span.Start + i, Own: text.Key(markers + prose[from:to]), Passage: span.Start}
		for from < to {
			lineEnd := lineStart + len(lines[i])
			sentence.stretches = append(sentence.stretches, stretch{span.Start + i, margins[i] + from - lineStart, margins[i] + min(to, lineEnd) - lineStart})
			if sentence.End, from = span.Start+i+1, min(to, lineEnd+1); from > lineEnd {
				i, lineStart = i+1, from
			}
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}

// cutSentences takes the sentences among the dropped spans out of their lines. It returns the whole lines that are to go.
func cutSentences(lines []Line, dropped []Span) (left []Line, whole []Span) {
	left = slices.Clone(lines)
	for _, span := range slices.Backward(dropped) {
		if !span.IsSentence() {
			whole = append(whole, span)
		}
		for _, s := range slices.Backward(span.stretches) {
			original, raw := lines[s.line].Raw, left[s.line].Raw
			body := strings.TrimRight(raw, "\r\n")
			before, after := body[:rawOffset(original, s.from)], body[min(len(body), rawOffset(original, s.to)):]
			if strings.TrimSpace(after) == "" {
				before = strings.TrimRight(before, " \t")
			}
			if left[s.line].Raw = before + after + raw[len(body):]; strings.Trim(before+after, "> \t") == "" {
				whole = append(whole, Span{Start: s.line, End: s.line + 1})
			}
		}
	}
	slices.Reverse(whole)
	return left, whole
}

// rawOffset returns the place in a line that has this offset in its legible text.
func rawOffset(raw string, offset int) int {
	if !text.IsLegacy(raw) {
		return offset
	}
	// The mark keeps a start of the line from passing for UTF-8.
	const mark = "\xff"
	wanted := text.Legible(mark + " " + raw)[:len(text.Legible(mark+" "))+offset]
	return sort.Search(len(raw), func(n int) bool { return strings.HasPrefix(text.Legible(mark+" "+raw[:n]), wanted) })
}
