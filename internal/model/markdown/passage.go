package markdown

import (
	"strconv"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// A passage is the lines that a formatter respells as one: a code fence, or a line with those that it wraps onto.
type passage struct {
	of *Packed
	// start and end are those of its lines.
	start, end int32
	// number is set for an item whose number is no part of a count, as in "17. Mai: dentist". Two such must be equal.
	number int32
	// depth counts the items that it is nested in.
	depth  uint16
	isCode bool
}

// passagesOf takes scanned lines, and the same packed. It leaves out the blank ones and the front matter.
func passagesOf(lines []Line, packed *Packed) []passage {
	passages := make([]passage, 0, CountText(lines))
	// items has the column at which the text of each open item starts.
	var items []int
	var count numbering
	for start, end := 0, 0; start < len(lines); start = end {
		key := lines[start].Key
		if end = start + 1; key == "" || lines[start].Kind == FrontMatter {
			continue
		}
		end = passageEnd(lines, start)
		column := columnOf(key)
		for len(items) > 0 && column < items[len(items)-1] {
			items = items[:len(items)-1]
		}
		p := passage{of: packed, start: int32(start), end: int32(end), isCode: lines[start].InCode || len(items) == 0 && column > deepestIndent}
		if marker := listMarker(unindent(key)); marker > 0 && !isBreak(unindent(key)) {
			p.depth, items, p.number = uint16(len(items)), append(items, column+marker+len(" ")), int32(count.textIn(unindent(key)))
		} else if lines[start].Kind == Heading {
			count.goesOn = false
		}
		passages = append(passages, p)
	}
	return passages
}

// numbering follows the numbered items of a file. A count starts at 0 or 1, and goes on to the next heading,
// or past it with the next number.
type numbering struct {
	next   int
	goesOn bool
}

// textIn returns the item's number if that is no part of a count, or else 0.
func (n *numbering) textIn(item string) int {
	digits := item[:leadingDigits(item)]
	if digits == "" {
		return 0
	}
	number, _ := strconv.Atoi(digits) // A marker's number is short.
	if n.goesOn = n.goesOn || number <= 1 || number == n.next; !n.goesOn {
		return number
	}
	n.next = number + 1
	return 0
}

func columnOf(key string) int {
	const tabWidth = 4
	return indent(key) + (tabWidth-1)*strings.Count(key[:indent(key)], "\t")
}

func passageEnd(lines []Line, start int) int {
	end := start + 1
	if lines[start].InCode {
		opening, _ := fenceOf(stripMarkers(lines[start].Key))
		for !opening.isClosedBy(lines[end].Key) {
			end++
		}
		return end + 1
	}
	if kind := kindOf(stripMarkers(lines[start].Key)); kind == Heading || kind == Blank || isBreak(unindent(lines[start].Key)) {
		return end
	}
	for ; end < len(lines); end++ {
		if lines[start].Kind == Paragraph && underlineLevel(lines[end].Key) > 0 {
			return end + 1
		}
		if !wrapsOnto(lines[start], lines[end]) || partsFields(lines[start], lines[end]) {
			break
		}
	}
	return end
}

// wrapsOnto reports whether the text that begins on first may go on in next.
func wrapsOnto(first, next Line) bool {
	if next.Key == "" || IsItem(next.Key) {
		return false
	}
	firstMarkers, _ := cutMarkers(first.Key)
	markers, rest := cutMarkers(next.Key)
	if strings.Contains(markers, "-") || strings.Count(markers, ">") > strings.Count(firstMarkers, ">") {
		return false
	}
	definesLink := strings.HasPrefix(rest, "[") && strings.Contains(rest, "]:")
	opensComment := next.Kind == Comment && !next.Continues
	kind := kindOf(rest)
	return (kind == Paragraph || kind == TableRow) && !next.InCode && !definesLink && !opensComment
}

// partsFields reports whether two lines are fields, one of them a core field. Joined, they would be one value.
func partsFields(first, next Line) bool {
	_, _, isField := cutField(next.Key)
	isCore := func(line Line) bool {
		_, _, ok := inlineField(line.Key)
		return ok
	}
	return isField && next.Kind == Paragraph && (isCore(first) || isCore(next))
}

// underlineLevel returns the level of the heading that this line makes of the text above it, or 0.
func underlineLevel(key string) int {
	switch {
	case key == "":
		return 0
	case strings.Trim(key, "=") == "":
		return 1
	case len(key) > 1 && strings.Trim(key, "-") == "":
		return 2
	}
	return 0
}

// onOneLine returns the text of a passage's lines, unwrapped.
func onOneLine(lines []Line) string {
	marks := ""
	if len(lines) == 1 {
		return lines[0].Key
	}
	if level := underlineLevel(lines[len(lines)-1].Key); level > 0 {
		lines, marks = lines[:len(lines)-1], strings.Repeat("#", level)+" "
	}
	parts := Keys(lines)
	for i := 1; i < len(parts); i++ {
		parts[i] = stripMarkers(parts[i])
	}
	return marks + strings.Join(parts, " ")
}

func (p passage) size() int { return int(p.end - p.start) }

func (p passage) lines() []Line { return p.of.Slice(int(p.start), int(p.end)) }

// key returns that of the passage's nth line.
func (p passage) key(n int) string { return text.Key(p.of.Text(int(p.start)+n, int(p.start)+n+1)) }

func (p passage) hasKeysOf(other passage) bool {
	same := 0
	for p.size() == other.size() && same < p.size() && p.key(same) == other.key(same) {
		same++
	}
	return same == p.size()
}

func (p passage) isItem() bool { return IsItem(unindent(p.key(0))) }

func (p passage) sketch() sketch { return sketch(0).with(p.of.Text(int(p.start), int(p.end))) }

func (p passage) gist() string {
	lines := p.lines()
	first := lines[0]
	switch {
	case !p.isCode:
		return strconv.Itoa(int(p.depth)) + " " + Gist(onOneLine(lines))
	case !first.InCode:
		return strings.ReplaceAll(strings.Join(Keys(lines), "\n"), "\t", "    ")
	}
	// Code is compared as it is written, but for its fence and the fence's indent.
	markers, rest := cutMarkers(first.Key)
	_, info := fenceOf(rest)
	code := Keys(lines[1 : len(lines)-1])
	for i, key := range code {
		code[i] = key[min(indent(key), len(first.Key)-len(rest)):]
	}
	return markers + "```" + squeeze(info) + "\n" + strings.Join(code, "\n")
}

// eachLine makes a passage of each line, for those that were changed in some lines only. Code has none.
func eachLine(passages []passage) (lines []passage) {
	for _, p := range passages {
		for i := p.start; i < p.end; i++ {
			if !p.isCode {
				lines = append(lines, passage{of: p.of, start: i, end: i + 1, depth: p.depth, number: p.number})
			}
			p.depth, p.number = 0, 0
		}
	}
	return lines
}
