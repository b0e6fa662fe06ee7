package gset

import (
	"crypto/sha256"
	"strconv"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
)

// ledger is one version of a ledger, cut into sections and blocks.
type ledger struct {
	format
	size     int
	lines    []markdown.Line
	blocks   []block
	keys     []string // of each block
	sections []section
	// paths has a key for each section, which tells headings with the same text apart by those above them.
	paths []string
}

// block is what a merge keeps in one piece: a heading, an item with its sub-lines, a fence, or else one line.
// The blank lines before it are its gap, and are not compared.
type block struct {
	lines   span
	section int
	// table is the first row of the table that this row belongs to.
	table int
	// needsPrevious is set if the block means little without the one before it: it continues a paragraph or a table's head.
	needsPrevious bool
}

// section is a heading and the blocks up to the next one. The first section has no heading.
type section struct {
	heading, parent int
	level           uint8
	isTitle         bool
	body            span
}

// readLedger with byLine set makes every line a block, and finds no sections.
func readLedger(data []byte, byLine bool) *ledger {
	doc := markdown.Parse(data)
	l := &ledger{format: formatOf(doc), size: len(data), lines: doc.Lines, sections: []section{{heading: none, parent: none}}}
	l.blocks, l.keys = make([]block, 0, len(doc.Lines)), make([]string, 0, len(doc.Lines))
	for start, end := 0, 0; start < len(doc.Lines); start = end {
		line := &doc.Lines[start]
		if end = start + 1; line.Key == "" {
			continue
		}
		if !byLine && !isProse(line.Kind) {
			end = doc.BlockEnd(start)
		}
		l.addBlock(span{start, end}, byLine)
	}
	l.nameSections()
	return l
}

func isProse(kind markdown.Kind) bool { return kind == markdown.Paragraph || kind == markdown.Quote }

func (l *ledger) addBlock(lines span, byLine bool) {
	i, head := len(l.blocks), &l.lines[lines.start]
	b := block{lines: lines, table: none, needsPrevious: head.Continues}
	follows := i > 0 && l.blocks[i-1].lines.end == lines.start
	switch {
	case byLine:
		b.needsPrevious = follows && head.Bookkeeping == markdown.None && (!head.Entry || l.isField(lines.start))
	case head.Kind == markdown.Heading:
		l.sections = append(l.sections, section{heading: i, level: head.Level, body: span{i + 1, i + 1}})
	case head.Kind == markdown.TableRow && follows && l.blocks[i-1].table != none:
		b.table, b.needsPrevious = l.blocks[i-1].table, strings.Trim(head.Key, "|-: ") == ""
	case head.Kind == markdown.TableRow:
		b.table = i
	}
	b.section = len(l.sections) - 1
	l.sections[b.section].body.end = i + 1
	l.blocks, l.keys = append(l.blocks, b), append(l.keys, blockKey(l.lines[lines.start:lines.end]))
}

// blockKey is what blocks are compared by. "Entries: 1" and "Entries: 2" have the same key.
func blockKey(lines []markdown.Line) string {
	switch {
	case isSingleValue(lines):
		return "\n" + strconv.Itoa(int(lines[0].Bookkeeping))
	case len(lines) == 1:
		return lines[0].Key
	}
	return strings.Join(markdown.Keys(markdown.Without(lines, markdown.Line.IsBlank)), "\n") + "\n"
}

// isSingleValue reports whether a block is a bookkeeping line of which a merge keeps one. Two Notes both stay.
func isSingleValue(lines []markdown.Line) bool {
	return len(lines) == 1 && lines[0].Bookkeeping != markdown.None && lines[0].Bookkeeping != markdown.Notes
}

// nameSections fills in the paths. It leaves the file's title out of them, since two brains may word it differently,
// but counts its repeats: each starts another copy of a file that was appended to itself.
func (l *ledger) nameSections() {
	l.paths = make([]string, len(l.sections))
	copies := 0
	for s := 1; s < len(l.sections); s++ {
		sec := &l.sections[s]
		for sec.parent = s - 1; l.sections[sec.parent].level >= sec.level; {
			sec.parent = l.sections[sec.parent].parent
		}
		if sec.isTitle = sec.level == 1 && l.headingKey(s) == l.headingKey(1); sec.isTitle && s > 1 {
			copies++
		}
		above := strconv.Itoa(copies)
		if sec.parent > 0 && !l.sections[sec.parent].isTitle {
			above = l.paths[sec.parent]
		}
		sum := sha256.Sum256([]byte(above + "\n" + l.keys[sec.heading]))
		l.paths[s] = string(sum[:])
	}
}

func (l *ledger) headingKey(s int) string {
	if s == 0 {
		return ""
	}
	return l.keys[l.sections[s].heading]
}

func (l *ledger) linesOf(i int) []markdown.Line {
	return l.lines[l.blocks[i].lines.start:l.blocks[i].lines.end]
}

func (l *ledger) blockLines(i int) lines { return markdownLines(l.linesOf(i), l.format) }

func (l *ledger) head(i int) *markdown.Line { return &l.lines[l.blocks[i].lines.start] }

// continuesPrevious reports whether block i continues a paragraph or a table.
func (l *ledger) continuesPrevious(i int) bool {
	b := l.blocks[i]
	return b.needsPrevious || b.table != none && b.table != i
}

// gapBefore returns the blank lines before block i; i may be one past the last block.
func (l *ledger) gapBefore(i int) []markdown.Line {
	gap := span{0, len(l.lines)}
	if i > 0 {
		gap.start = l.blocks[i-1].lines.end
	}
	if i < len(l.blocks) {
		gap.end = l.blocks[i].lines.start
	}
	return l.lines[gap.start:gap.end]
}

// headKey is the first line of a block that can gain lines, such as an item; it is "" for any other.
func (l *ledger) headKey(i int) string {
	switch head := l.head(i); head.Kind {
	case markdown.Item, markdown.Fence, markdown.Comment:
		return head.Key
	default:
		return ""
	}
}

// isField reports whether the item at line i reads "- Name: value". It then describes its heading, and says nothing elsewhere.
func (l *ledger) isField(i int) bool { return markdown.FieldName(l.lines[i:]) != "" }

// standsAlone reports whether block i means the same under any heading.
func (l *ledger) standsAlone(i int) bool {
	head := l.head(i)
	return head.Entry && !l.isField(l.blocks[i].lines.start) || isSingleValue(l.linesOf(i)) && head.Bookkeeping != markdown.Status
}
