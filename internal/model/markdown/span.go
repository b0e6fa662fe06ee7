package markdown

import (
	"regexp"
	"sync"
	"unicode"
)

// Span is Lines[Start:End]: a line, the lines that it is wrapped onto, and those that are indented below it.
type Span struct {
	Start, End int
	// Own is its text on one line, without what is below it.
	Own string
	// Passage is, for a sentence, the first line of the prose that it is cut from, and stretches are its parts of its lines.
	Passage   int
	stretches []stretch
}

// Spans lists, in order, the parts that can be taken out without breaking what is left. One may lie inside another.
// Blank lines, bookkeeping and the marks around code, tables and front matter are in none of their own.
func (d *Document) Spans() (spans []Span) {
	// open has the indexes of the spans that a line may still be indented below.
	var open []int
	for i := 0; i < len(d.Lines); i++ {
		line := d.Lines[i]
		if line.IsBlank() {
			continue
		}
		for len(open) > 0 && (!line.Continues || columnOf(line.Key) <= columnOf(d.Lines[spans[open[len(open)-1]].Start].Key)) {
			open = open[:len(open)-1]
		}
		end := i + 1
		if line.saysSomething() {
			end = d.ownEnd(i)
			if !line.InCode && (line.Kind == Item || line.Kind == FrontMatter) {
				open = append(open, len(spans))
			}
			spans = append(spans, Span{Start: i, End: end, Own: onOneLine(d.Lines[i:end])})
		}
		for _, outer := range open {
			spans[outer].End = end
		}
		i = end - 1
	}
	return spans
}

func (l Line) saysSomething() bool {
	key := unindent(l.Key)
	return l.Bookkeeping == None && !isBreak(key) && !isTableRule(key) && (!l.InCode || !IsFenceLine(stripMarkers(key)))
}

// ownEnd is stricter than Markdown, in which any line goes on from the one above: agents append unrelated lines so.
func (d *Document) ownEnd(start int) int {
	first, end := d.Lines[start], start+1
	switch {
	case first.InCode || first.Kind == FrontMatter || first.Kind == TableRow || first.Kind == Heading:
		return end
	case first.Kind == Paragraph && end < len(d.Lines) && underlineLevel(d.Lines[end].Key) == 1:
		return end + 1
	case first.Kind == Comment:
		return d.BlockEnd(start)
	case InProtocolForm(d.Lines[start:]):
		return start + len(OwnLines(d.Lines[start:]))
	}
	for ; end < len(d.Lines); end++ {
		next := d.Lines[end]
		isHanging := IsItem(unindent(first.Key)) && columnOf(next.Key) > columnOf(first.Key) && FieldName(d.Lines[end:end+1]) == ""
		mayGoOn := next.Continues || first.Kind == Item && next.Kind == Paragraph && next.Bookkeeping == None && unicode.IsLower(firstLetter(next.Key))
		if !mayGoOn || !wrapsOnto(first, next) || !isHanging && !d.sentenceGoesOn(start, end) {
			break
		}
	}
	return end
}

// WithoutSpans leaves no more blank lines where a span was than were on one side of it. The spans are sorted by Start.
func WithoutSpans(lines []Line, dropped []Span) (kept []Line) {
	lines, dropped = cutSentences(lines, dropped)
	from := 0
	for _, span := range dropped {
		kept, from = append(kept, lines[from:max(from, span.Start)]...), max(from, span.End)
		for from < len(lines) && lines[from].IsBlank() && (len(kept) == 0 || kept[len(kept)-1].IsBlank()) {
			from++
		}
	}
	return append(kept, lines[from:]...)
}

var pointer = lazyPattern(`^[-*+] +\[[^\]]*\]\((?:\./)?([^:)]+\.md)\)`)

// PointsTo returns the file that a line of an index leads to, or "".
func PointsTo(line string) string {
	if found := pointer().FindStringSubmatch(line); found != nil {
		return found[1]
	}
	return ""
}

// lazyPattern is for one that most commands never need, and so should not compile as they start.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
