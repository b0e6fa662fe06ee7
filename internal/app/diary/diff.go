// Package diary turns a brain's history into something to read: what happened, what changed, and where a
// memory came from. The text of files comes out with credentials masked and control characters escaped.
package diary

import (
	"bytes"
	"fmt"
	"iter"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// contextLines is how many unchanged lines a diff shows on each side of a change.
const contextLines = 3

// page is a file's lines, to be shown one at a time.
type page struct {
	lines []string
	// hidden has the credential on each line that has one.
	hidden map[int]secrets.Finding
	isGBK  bool
}

func newPage(data []byte) page {
	content := text.WithLF(text.Of(data))
	p := page{lines: text.SplitAtLF(content), hidden: map[int]secrets.Finding{}}
	_, p.isGBK = text.ToUTF8(content)
	for _, finding := range secrets.Find([]byte(content)) {
		for line := finding.Line; line <= finding.LastLine; line++ {
			if other := p.hidden[line-1]; other.LastLine == other.Line {
				p.hidden[line-1] = finding
			}
		}
	}
	return p
}

func (p page) shown(i int) string {
	finding, found := p.hidden[i]
	mark := secrets.HiddenMark(finding.Kind)
	if finding.LastLine > finding.Line || finding.Unfinished {
		// Seen alone, a line of a private key or the start of a credential cannot be told from other text.
		return mark
	}
	line := strings.TrimSuffix(strings.TrimSuffix(p.lines[i], "\n"), "\r")
	if text.IsLegacy(line) {
		// Masked first, as decoding may take the first letter of a credential for half of a character.
		line = text.ReadableLine(secrets.Mask(line), p.isGBK)
	}
	line = plain.Text(line)
	if found {
		// A masked credential looks just like a redacted one.
		line += "  " + mark
	}
	return line
}

// Diff yields the lines of a unified diff, without the two that name the files. Each starts with @, +, -, \ or a space.
func Diff(old, next []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		if text.IsBinary(old) || text.IsBinary(next) {
			yield(fmt.Sprintf(`\ Not text: %d bytes before, %d after`, len(old), len(next)))
			return
		}
		before, after := newPage(old), newPage(next)
		hunks := text.Diff(before.lines, after.lines)
		if len(hunks) == 0 && !bytes.Equal(old, next) {
			yield(`\ Only the encoding differs`)
		}
		for len(hunks) > 0 {
			near := 1
			for near < len(hunks) && hunks[near].OldStart-hunks[near-1].OldEnd <= 2*contextLines {
				near++
			}
			if !yieldHunks(before, after, hunks[:near], yield) {
				return
			}
			hunks = hunks[near:]
		}
	}
}

func yieldHunks(before, after page, hunks []text.Hunk, yield func(string) bool) bool {
	first, last := hunks[0], hunks[len(hunks)-1]
	lead, trail := min(contextLines, first.OldStart), min(contextLines, len(before.lines)-last.OldEnd)
	at := first.OldStart - lead
	if !yield(fmt.Sprintf("@@ -%s +%s @@", lineRange(at, last.OldEnd+trail), lineRange(first.NewStart-lead, last.NewEnd+trail))) {
		return false
	}
	for _, hunk := range hunks {
		if !before.yieldLines(" ", at, hunk.OldStart, yield) || !before.yieldLines("-", hunk.OldStart, hunk.OldEnd, yield) ||
			!after.yieldLines("+", hunk.NewStart, hunk.NewEnd, yield) {
			return false
		}
		at = hunk.OldEnd
	}
	return before.yieldLines(" ", at, at+trail, yield)
}

func (p page) yieldLines(mark string, start, end int, yield func(string) bool) bool {
	for i := start; i < end; i++ {
		if !yield(mark+p.shown(i)) || !strings.HasSuffix(p.lines[i], "\n") && !yield(`\ No newline at end of file`) {
			return false
		}
	}
	return true
}

func lineRange(start, end int) string {
	return fmt.Sprintf("%d,%d", min(start+1, end), end-start)
}
