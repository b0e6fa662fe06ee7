package gset

import (
	"crypto/sha256"
	"sort"
	"strconv"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// ledger is one version of a ledger, cut into sections and blocks. A merge holds three, so it keeps little for each line.
type ledger struct {
	format
	size   int
	lines  markdown.Packed
	blocks []block
	// needsPrevious is set for a block that means little without the one before it: it continues a paragraph or a table's head.
	needsPrevious []bool
	// tables has, for each row, the first row of its table.
	tables map[int]int
	// long has the blocks that are too long to unpack each time that they are compared.
	long     map[int]unpacked
	sections []section
	// paths has a key for each section, which tells headings with the same text apart by those above them.
	paths []string
}

// block is what a merge keeps in one piece: a heading, an item with its sub-lines, a fence, or else one line.
// The blank lines before it are its gap, and are not compared.
type block struct{ start, end int32 }

func (b block) lines() span { return span{int(b.start), int(b.end)} }

type unpacked struct {
	lines []markdown.Line
	key   string
}

// A block is long from this many lines or bytes.
const longLines, longBytes = 64, 4 << 10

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
	l := &ledger{format: formatOf(doc), size: len(data), lines: markdown.Pack(text.Of(data), doc.Lines), sections: []section{{heading: none, parent: none}}}
	most := markdown.CountText(doc.Lines)
	l.blocks, l.needsPrevious, l.tables, l.long = make([]block, 0, most), make([]bool, 0, most), map[int]int{}, map[int]unpacked{}
	for start, end := 0, 0; start < len(doc.Lines); start = end {
		line := &doc.Lines[start]
		if end = start + 1; line.Key == "" {
			continue
		}
		if !byLine && !isProse(line.Kind) {
			end = doc.BlockEnd(start)
		}
		l.addBlock(doc.Lines, span{start, end}, byLine)
	}
	l.nameSections()
	return l
}

func isProse(kind markdown.Kind) bool { return kind == markdown.Paragraph || kind == markdown.Quote }

func (l *ledger) addBlock(all []markdown.Line, lines span, byLine bool) {
	i, head := len(l.blocks), &all[lines.start]
	b, needsPrevious := block{int32(lines.start), int32(lines.end)}, head.Continues
	follows := i > 0 && l.blocks[i-1].end == b.start
	switch {
	case byLine:
		needsPrevious = follows && head.Bookkeeping == markdown.None && (!head.Entry || markdown.FieldName(all[lines.start:]) != "")
	case head.Kind == markdown.Heading:
		l.sections = append(l.sections, section{heading: i, level: head.Level, body: span{i + 1, i + 1}})
	case head.Kind == markdown.TableRow && follows && l.tableOf(i-1) != none:
		l.tables[i], needsPrevious = l.tableOf(i-1), strings.Trim(head.Key, "|-: ") == ""
	case head.Kind == markdown.TableRow:
		l.tables[i] = i
	}
	l.sections[len(l.sections)-1].body.end = i + 1
	l.blocks, l.needsPrevious = append(l.blocks, b), append(l.needsPrevious, needsPrevious)
	if count := lines.end - lines.start; count >= longLines || count > 1 && len(l.lines.Text(lines.start, lines.end)) >= longBytes {
		l.long[i] = unpacked{l.linesOf(i), l.key(i)}
	}
}

// key is what blocks are compared by. "Entries: 1" and "Entries: 2" have the same key.
func (l *ledger) key(i int) string {
	lines := l.blocks[i].lines()
	switch {
	case l.isSingleValue(i):
		return "\n" + strconv.Itoa(int(l.head(i).Bookkeeping))
	case lines.size() == 1:
		return l.head(i).Key
	}
	if long, isLong := l.long[i]; isLong {
		return long.key
	}
	var key strings.Builder
	key.Grow(len(l.lines.Text(lines.start, lines.end)) + len("\n"))
	for at := lines.start; at < lines.end; at++ {
		if line := l.lines.At(at); !line.IsBlank() {
			key.WriteString(line.Key)
			key.WriteByte('\n')
		}
	}
	return key.String()
}

func (l *ledger) keys(blocks span) []string {
	keys := make([]string, blocks.size())
	for i := range keys {
		keys[i] = l.key(blocks.start + i)
	}
	return keys
}

// isSingleValue reports whether block i is a bookkeeping line of which a merge keeps one. Two Notes both stay.
func (l *ledger) isSingleValue(i int) bool {
	kind := l.head(i).Bookkeeping
	return kind != markdown.None && kind != markdown.Notes && l.blocks[i].lines().size() == 1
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
		sum := sha256.Sum256([]byte(above + "\n" + l.key(sec.heading)))
		l.paths[s] = string(sum[:])
	}
}

func (l *ledger) headingKey(s int) string {
	if s == 0 {
		return ""
	}
	return l.key(l.sections[s].heading)
}

func (l *ledger) linesOf(i int) []markdown.Line {
	if long, isLong := l.long[i]; isLong {
		return long.lines
	}
	return l.lines.Slice(int(l.blocks[i].start), int(l.blocks[i].end))
}

func (l *ledger) sectionOf(i int) int {
	return sort.Search(len(l.sections), func(s int) bool { return l.sections[s].body.end > i })
}

// tableOf returns the first row of the table that block i belongs to, or none.
func (l *ledger) tableOf(i int) int {
	row, isRow := l.tables[i]
	return choose(isRow, row, none)
}

func (l *ledger) blockLines(i int) lines { return markdownLines(l.linesOf(i), l.format) }

func (l *ledger) head(i int) markdown.Line { return l.lines.At(int(l.blocks[i].start)) }

// continuesPrevious reports whether block i continues a paragraph or a table.
func (l *ledger) continuesPrevious(i int) bool {
	table := l.tableOf(i)
	return l.needsPrevious[i] || table != none && table != i
}

// gapBefore returns the blank lines before block i; i may be one past the last block.
func (l *ledger) gapBefore(i int) span {
	gap := span{0, l.lines.Len()}
	if i > 0 {
		gap.start = int(l.blocks[i-1].end)
	}
	if i < len(l.blocks) {
		gap.end = int(l.blocks[i].start)
	}
	return gap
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

// isField reports whether block i reads "- Name: value". It then describes its heading, and says nothing elsewhere.
func (l *ledger) isField(i int) bool {
	// Where each line is a block, the item may go on in the next ones.
	start := int(l.blocks[i].start)
	end := start + 1
	for end < min(l.lines.Len(), start+markdown.MostWrappedLines) && l.lines.At(end).Continues {
		end++
	}
	return markdown.FieldName(l.lines.Slice(start, end)) != ""
}

// standsAlone reports whether block i means the same under any heading.
func (l *ledger) standsAlone(i int) bool {
	head := l.head(i)
	return head.Entry && !l.isField(i) || l.isSingleValue(i) && head.Bookkeeping != markdown.Status
}
