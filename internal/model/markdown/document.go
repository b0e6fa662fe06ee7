// Package markdown is the model of a document that the guard and the merge share: lines, blocks, entries and fields.
// It never re-renders, so untouched text comes out byte for byte. It takes any bytes, in linear time.
package markdown

import (
	"cmp"
	"iter"
	"strings"
	"unicode"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Kind is the sort of block that a line belongs to.
type Kind uint8

// The kinds. An Item starts with "-", "*", "+" or a number. A fence or comment that is never closed is a Paragraph,
// so that it hides nothing after it.
const (
	Blank Kind = iota
	Paragraph
	Heading
	Item
	TableRow
	Quote
	Break
	Fence
	Comment
	FrontMatter
)

// Line is one line of a Document.
type Line struct {
	// Raw is the decoded line with its ending, if it has one.
	Raw string
	// Key is what is compared; it is "" for a blank line.
	Key string
	// Kind is that of the line's block: the sub-lines of an item are Item too, even blank ones between them.
	Kind Kind
	// Continues is set on each line of a block but the first.
	Continues bool
	// Level is 1 to 6 for a Heading.
	Level uint8
	// InCode is set on a fence's lines, also within an item.
	InCode bool
	// InRegistry is set from the Agent Registry's heading to the end of its section, and in a host's registration elsewhere.
	InRegistry bool
	// Entry is set on the first line of an entry.
	Entry bool
	// Bookkeeping is not None for a line that may change freely.
	Bookkeeping Bookkeeping
}

// Document is a parsed file.
type Document struct {
	Encoding text.Encoding
	Lines    []Line
}

// Block is Lines[Start:End]: a heading, an item with its sub-lines, a paragraph, a table row, a fence, a blank line.
// A bookkeeping line is never part of a paragraph or quote with other lines.
type Block struct {
	Kind       Kind
	Start, End int
}

// Parse reads data, which may be nil.
func Parse(data []byte) *Document {
	content, encoding := text.Decode(data)
	return &Document{Encoding: encoding, Lines: parseText(content)}
}

func parseText(content string) []Line {
	lines := Split(content)
	scan(lines)
	classify(lines)
	return lines
}

// LinesOf is Split for a file's bytes.
func LinesOf(data []byte) []Line { return Split(text.Of(data)) }

// EachLine is LinesOf for a caller that needs one line at a time.
func EachLine(data []byte) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for raw := range text.Lines(text.Of(data)) {
			if !yield(Line{Raw: raw, Key: text.Key(raw)}) {
				return
			}
		}
	}
}

// Split cuts text into lines that have only Raw and Key, for files that are not Markdown.
func Split(content string) []Line {
	lines := make([]Line, 0, strings.Count(content, "\n")+1)
	for raw := range text.Lines(content) {
		lines = append(lines, Line{Raw: raw, Key: text.Key(raw)})
	}
	return lines
}

// Bytes joins and encodes the lines. For an unchanged Document it returns what was parsed.
func (d *Document) Bytes() []byte {
	out := make([]byte, 0, sizeOf(d.Lines))
	for i := range d.Lines {
		out = append(out, d.Lines[i].Raw...)
	}
	return d.Encoding.EncodeBytes(out)
}

func sizeOf(lines []Line) (size int) {
	for i := range lines {
		size += len(lines[i].Raw)
	}
	return size
}

// Newline returns the ending of the first line, or "\n".
func (d *Document) Newline() string { return cmp.Or(NewlineOf(d.Lines), "\n") }

// NewlineOf returns the ending of the first line, or "" if the lines do not show one yet.
func NewlineOf(lines []Line) string {
	switch {
	case len(lines) == 0:
		return ""
	case len(lines) > 1 && strings.HasSuffix(lines[0].Raw, "\r"):
		return "\r"
	}
	return text.FirstNewline(lines[0].Raw)
}

// Blocks lists the blocks, which cover every line.
func (d *Document) Blocks() []Block {
	var blocks []Block
	for start := 0; start < len(d.Lines); {
		end := d.BlockEnd(start)
		blocks = append(blocks, Block{d.Lines[start].Kind, start, end})
		start = end
	}
	return blocks
}

// BlockEnd returns the index after the last line of the block that holds line i.
func (d *Document) BlockEnd(i int) int {
	i++
	for i < len(d.Lines) && d.Lines[i].Continues {
		i++
	}
	return i
}

// IsBlank is true for a line of nothing but white space, whatever block it is in.
func (l Line) IsBlank() bool { return l.Key == "" }

// IsHeading reports whether the line starts with one to six "#".
func (l Line) IsHeading() bool { return l.Kind == Heading }

// Title returns a heading's text without its marks. Those that end a word, as in "C#", are text.
func (l Line) Title() string {
	title := strings.TrimLeft(l.Key, "# \t")
	end := len(strings.TrimRight(title, "# \t"))
	return title[:end+runLength(title[end:], "#")]
}

// Tokens estimates what a language model makes of the text: a token for each CJK character, or four other bytes.
func (d *Document) Tokens() int {
	quarters := 0
	for i := range d.Lines {
		for _, r := range d.Lines[i].Raw {
			switch {
			case r <= unicode.MaxASCII:
				quarters++
			case r < firstCJKRune:
				quarters += 2
			default:
				quarters += 4
			}
		}
	}
	return (quarters + 3) / 4
}

// firstCJKRune starts the CJK blocks; emoji come later still.
const firstCJKRune = 0x2e80

// IsConflictMarker reports whether a line with this key opens or closes a git conflict.
// A lone "=======" does not count: it also underlines headings.
func IsConflictMarker(key string) bool {
	return (strings.HasPrefix(key, "<<<<<<<") || strings.HasPrefix(key, ">>>>>>>")) && (len(key) == 7 || key[7] == ' ')
}
