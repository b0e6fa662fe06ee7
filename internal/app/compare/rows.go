package compare

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/rivo/uniseg"
)

const (
	// contextLines is how many unchanged lines stay on each side of a change.
	contextLines = 2
	// rowLines and lineBytes bound a row, and so the work of comparing its words.
	rowLines, lineBytes = 12, 2000
	// Of two passages that share less than one part in leastShared, no word is singled out.
	leastShared = 3
)

// Row is a few lines as they were and as they became, or else a count of unchanged lines that are left out.
type Row struct {
	Before, After string
	Skipped       int
}

// Changed reports whether the two sides differ.
func (r Row) Changed() bool { return r.Before != r.After }

// Rows lists the changes between two texts, with a little of what is around them. Equal texts have none.
func Rows(before, after Text) (rows []Row) {
	old, next := linesOf(before.Content), linesOf(after.Content)
	hunks, at := text.Diff(old, next), 0
	for i, hunk := range hunks {
		rows = append(rows, unchanged(old[at:hunk.OldStart], i > 0, true)...)
		removed, added := old[hunk.OldStart:hunk.OldEnd], next[hunk.NewStart:hunk.NewEnd]
		for len(removed)+len(added) > 0 {
			left, right := min(len(removed), rowLines), min(len(added), rowLines)
			rows = append(rows, Row{Before: strings.Join(removed[:left], ""), After: strings.Join(added[:right], "")})
			removed, added = removed[left:], added[right:]
		}
		at = hunk.OldEnd
	}
	if len(hunks) == 0 {
		return nil
	}
	return append(rows, unchanged(old[at:], true, false)...)
}

// linesOf ends the last line, so that an append does not seem to change it, and cuts up very long ones.
func linesOf(content string) (lines []string) {
	for line := range strings.Lines(content) {
		if !strings.HasSuffix(line, "\n") {
			line += "\n"
		}
		if len(line) <= lineBytes {
			lines = append(lines, line)
		} else {
			lines = append(lines, Pieces(line, lineBytes)...)
		}
	}
	return lines
}

// unchanged keeps those of the lines that are near a change.
func unchanged(lines []string, followsChange, precedesChange bool) []Row {
	same := func(lines []string) Row {
		joined := strings.Join(lines, "")
		return Row{Before: joined, After: joined}
	}
	head, tail := 0, 0
	if followsChange {
		head = contextLines
	}
	if precedesChange {
		tail = contextLines
	}
	var rows []Row
	if skipped := len(lines) - head - tail; skipped > 1 {
		rows = []Row{same(lines[:head]), {Skipped: skipped}, same(lines[len(lines)-tail:])}
	} else {
		rows = []Row{same(lines)}
	}
	return slices.DeleteFunc(rows, func(row Row) bool { return row == Row{} })
}

// Span is a run of words, which the other side of its row has too unless it is Changed.
type Span struct {
	Text    string
	Changed bool
}

// Words singles out the words in which the sides differ. In Chinese each character counts as a word.
func (r Row) Words() (before, after []Span) {
	if r.Before == "" || r.After == "" {
		return whole(r.Before), whole(r.After)
	}
	old, next := wordsOf(r.Before), wordsOf(r.After)
	oldAt, nextAt, shared := 0, 0, 0
	for _, hunk := range append(text.Diff(old, next), text.Hunk{OldStart: len(old), OldEnd: len(old), NewStart: len(next), NewEnd: len(next)}) {
		same := strings.Join(old[oldAt:hunk.OldStart], "")
		shared += len(strings.TrimSpace(same))
		// A space between two changed words reads better as a part of the change.
		isGap := same == " " && oldAt > 0 && hunk.OldStart < len(old)
		before = extend(extend(before, same, isGap), strings.Join(old[hunk.OldStart:hunk.OldEnd], ""), true)
		after = extend(extend(after, strings.Join(next[nextAt:hunk.NewStart], ""), isGap), strings.Join(next[hunk.NewStart:hunk.NewEnd], ""), true)
		oldAt, nextAt = hunk.OldEnd, hunk.NewEnd
	}
	if leastShared*shared < min(len(r.Before), len(r.After)) {
		return whole(r.Before), whole(r.After)
	}
	return before, after
}

func whole(passage string) []Span { return extend(nil, passage, false) }

func extend(spans []Span, words string, changed bool) []Span {
	if last := len(spans) - 1; last >= 0 && spans[last].Changed == changed {
		spans[last].Text += words
	} else if words != "" {
		spans = append(spans, Span{words, changed})
	}
	return spans
}

func wordsOf(passage string) (words []string) {
	for word, state := "", -1; passage != ""; {
		word, passage, state = uniseg.FirstWordInString(passage, state)
		words = append(words, word)
	}
	return words
}
