// Package markdown is the text model that the guard and the merge share: lines, blocks, entries and fields.
// It never re-renders, so untouched text comes out byte for byte. It takes any bytes, in linear time.
package markdown

import (
	"iter"
	"strings"
	"unicode"
)

// Kind is the sort of block that a line belongs to.
type Kind uint8

// The kinds. An Item starts with "-", "*" or "+". A fence or comment that is never closed is a Paragraph,
// so that it hides nothing after it.
const (
	Blank Kind = iota
	Paragraph
	Heading
	Item
	Numbered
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
	Encoding Encoding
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
	text, encoding := Decode(data)
	return &Document{Encoding: encoding, Lines: ParseText(text)}
}

// ParseText reads text that is already decoded.
func ParseText(text string) []Line {
	lines := Split(text)
	scan(lines)
	classify(lines)
	return lines
}

// Split cuts text into lines that have only Raw and Key, for files that are not Markdown.
func Split(text string) []Line {
	lines := make([]Line, 0, strings.Count(text, "\n")+1)
	for raw := range Lines(text) {
		lines = append(lines, Line{Raw: raw, Key: Key(raw)})
	}
	return lines
}

// Lines yields each line with its ending. A lone CR is an ending only in a text whose first line has one.
func Lines(text string) iter.Seq[string] {
	if !endsLinesWithCR(text) {
		return strings.Lines(text)
	}
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			end := strings.IndexAny(rest, "\r\n") + 1
			if end == 0 {
				end = len(rest)
			} else if strings.HasPrefix(rest[end-1:], "\r\n") {
				end++
			}
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

func endsLinesWithCR(text string) bool {
	end := strings.IndexAny(text, "\r\n")
	return end >= 0 && !strings.HasPrefix(strings.TrimLeft(text[end:], "\r"), "\n")
}

// decodeWithLF returns text that has the same lines as data, and an LF in each ending.
func decodeWithLF(data []byte) string {
	text, _ := Decode(data)
	if endsLinesWithCR(text) {
		return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	return text
}

// HasEnding is false for a last line that may be half-written.
func HasEnding(raw string) bool { return strings.HasSuffix(raw, "\n") || strings.HasSuffix(raw, "\r") }

// Key drops what is not a change: the line ending, trailing spaces, and a BOM left by joining two files.
func Key(raw string) string {
	end := len(raw)
	for end > 0 && (raw[end-1] == '\n' || raw[end-1] == '\r' || raw[end-1] == ' ' || raw[end-1] == '\t') {
		end--
	}
	return strings.TrimPrefix(raw[:end], bom)
}

// Bytes joins and encodes the lines. For an unchanged Document it returns what was parsed.
func (d *Document) Bytes() []byte {
	var text strings.Builder
	for i := range d.Lines {
		text.WriteString(d.Lines[i].Raw)
	}
	return d.Encoding.Encode(text.String())
}

// Newline returns the ending of the first line, or "\n".
func (d *Document) Newline() string {
	if len(d.Lines) > 0 && strings.HasSuffix(d.Lines[0].Raw, "\r\n") {
		return "\r\n"
	}
	if len(d.Lines) > 1 && strings.HasSuffix(d.Lines[0].Raw, "\r") {
		return "\r"
	}
	return "\n"
}

// WithEnding returns raw with newline as its ending.
func WithEnding(raw, newline string) string {
	return strings.TrimSuffix(strings.TrimSuffix(raw, "\n"), "\r") + newline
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

// Title returns a heading's text without its marks.
func (l Line) Title() string { return strings.Trim(l.Key, "# \t") }

// Tokens estimates what a language model makes of the text: a token for each CJK character, or four other bytes.
func (d *Document) Tokens() int {
	quarters := 0
	for i := range d.Lines {
		for _, r := range d.Lines[i].Raw {
			switch {
			case r <= unicode.MaxASCII:
				quarters++
			case r < firstWideRune:
				quarters += 2
			default:
				quarters += 4
			}
		}
	}
	return (quarters + 3) / 4
}

// firstWideRune starts the CJK blocks; emoji come later still.
const firstWideRune = 0x2e80

// IsConflictMarker reports whether a line with this key opens or closes a git conflict.
// A lone "=======" does not count: it also underlines headings.
func IsConflictMarker(key string) bool {
	return (strings.HasPrefix(key, "<<<<<<<") || strings.HasPrefix(key, ">>>>>>>")) && (len(key) == 7 || key[7] == ' ')
}
