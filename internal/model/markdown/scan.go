package markdown

import "strings"

// scanner gives each line its block.
type scanner struct {
	lines []Line
	// A search that found no closing line is not repeated over the same lines.
	unclosedUntil map[fence]int
	noCommentEnd  bool
}

// fence is an opening or closing run of backticks or tildes.
type fence struct {
	mark   byte
	length int
	inItem bool
}

// CategoryLevel is that of the headings that part a ledger, the registry among them. DeepestLevel is "######".
const CategoryLevel, DeepestLevel = 2, 6

const (
	fewestMarks   = 3  // marks in a fence, a break or an underline
	longestFence  = 12 // longer ones count as this long, which bounds the searches that can fail
	deepestIndent = 3  // of a line that starts a block
	longestNumber = 9  // digits of a numbered item
)

func scan(lines []Line) {
	s := scanner{lines: lines, unclosedUntil: map[fence]int{}}
	for i := s.frontMatter(); i < len(lines); {
		i = s.block(i)
	}
}

// mark makes lines[start:end] one block and returns end.
func (s *scanner) mark(kind Kind, start, end int) int {
	for i := start; i < end; i++ {
		s.lines[i].Kind, s.lines[i].Continues = kind, i > start
	}
	return end
}

// frontMatter returns the end of the front matter, or 0. A "---" above anything but "key: value" is a break.
func (s *scanner) frontMatter() int {
	if len(s.lines) < 3 || s.lines[0].Key != "---" {
		return 0
	}
	if first := s.lines[1].Key; !strings.Contains(first, ":") || kindOf(first) != Paragraph || first[0] == '*' {
		return 0
	}
	for i := 2; i < len(s.lines); i++ {
		if key := s.lines[i].Key; key == "---" || key == "..." {
			markBookkeeping(s.lines[1:i])
			return s.mark(FrontMatter, 0, i+1)
		}
	}
	return 0
}

func markBookkeeping(frontMatter []Line) {
	for i := range frontMatter {
		line := &frontMatter[i]
		if line.Bookkeeping = bookkeepingOf(line.Key, inHeader); line.Bookkeeping == None && isTimeStamp(line.Key) {
			line.Bookkeeping = LastUpdated
		}
	}
}

// block marks the block that starts at line i and returns its end.
func (s *scanner) block(i int) int {
	line := &s.lines[i]
	kind := kindOf(line.Key)
	if kind == Item {
		return s.mark(kind, i, s.itemEnd(i))
	}
	if end := s.code(i, false); end > i {
		return s.mark(Fence, i, end)
	}
	if end := s.commentEnd(i); end > i {
		return s.mark(Comment, i, end)
	}
	line.Kind = kind
	line.Continues = (kind == Paragraph || kind == Quote) && i > 0 && s.lines[i-1].Kind == kind
	if kind == Heading {
		line.Level = uint8(runLength(unindent(line.Key), "#"))
	}
	return i + 1
}

func (s *scanner) itemEnd(start int) int {
	end := max(start+1, s.code(start, true))
	for i := end; i < len(s.lines); {
		switch key := s.lines[i].Key; {
		case key == "":
			i++
		case indent(key) == 0:
			return end
		default:
			i = max(i+1, s.code(i, true))
			end = i
		}
	}
	return end
}

// code marks the fence that opens at line start and returns its end, or start if there is none.
func (s *scanner) code(start int, inItem bool) int {
	key := s.lines[start].Key
	if inItem && !strings.HasPrefix(unindent(key), ">") {
		key = stripMarkers(key)
	}
	opening, info := fenceOf(key)
	opening.inItem = inItem
	if opening.length < fewestMarks || opening.mark == '`' && strings.Contains(info, "`") || start < s.unclosedUntil[opening] {
		return start
	}
	end := start + 1
	for ; end < len(s.lines); end++ {
		key := s.lines[end].Key
		if inItem && key != "" && indent(key) == 0 {
			break
		}
		if opening.isClosedBy(key) {
			for i := start; i <= end; i++ {
				s.lines[i].InCode = true
			}
			return end + 1
		}
	}
	s.unclosedUntil[opening] = end
	return start
}

func (opening fence) isClosedBy(key string) bool {
	closing, rest := fenceOf(key)
	return rest == "" && closing.mark == opening.mark && closing.length >= opening.length
}

// IsFenceLine reports whether a line with this key could open or close a code fence.
func IsFenceLine(key string) bool {
	found, _ := fenceOf(stripMarkers(key))
	return found.length >= fewestMarks
}

// MentionsFence is a quick test that fails for any text without a code fence.
func MentionsFence(text string) bool { return containsAny(text, "```", "~~~") }

func fenceOf(key string) (found fence, rest string) {
	text := unindent(key)
	if text == "" || text[0] != '`' && text[0] != '~' {
		return fence{}, text
	}
	length := runLength(text, text[:1])
	return fence{mark: text[0], length: min(length, longestFence)}, text[length:]
}

// commentEnd returns the end of the comment that opens at line start, or start if there is none.
func (s *scanner) commentEnd(start int) int {
	if s.noCommentEnd || !strings.HasPrefix(unindent(s.lines[start].Key), "<!--") {
		return start
	}
	for i := start; i < len(s.lines); i++ {
		if strings.Contains(s.lines[i].Key, "-->") {
			return i + 1
		}
	}
	s.noCommentEnd = true
	return start
}

// kindOf tells what a line is on its own.
func kindOf(key string) Kind {
	text := unindent(key)
	switch {
	case text == "":
		return Blank
	case indent(key) > deepestIndent:
		return Paragraph
	case isBreak(text):
		return Break
	case text[0] == '>':
		return Quote
	case text[0] == '|':
		return TableRow
	}
	if level := runLength(text, "#"); level > 0 && level <= DeepestLevel && endsWord(text, level) {
		return Heading
	}
	if listMarker(key) > 0 {
		return Item
	}
	return Paragraph
}

// IsItem reports whether a line with this key starts a list item that is not indented.
func IsItem(key string) bool { return listMarker(key) > 0 }

// listMarker returns the length of the "-" or "12." that text starts with, or 0.
func listMarker(text string) int {
	digits := leadingDigits(text)
	marks := "-*+"
	if digits > 0 {
		marks = ".)"
	}
	if digits < len(text) && digits <= longestNumber && strings.IndexByte(marks, text[digits]) >= 0 && endsWord(text, digits+1) {
		return digits + 1
	}
	return 0
}

func isBreak(text string) bool {
	mark := text[:1]
	return (mark == "-" || mark == "*" || mark == "_") && text[len(text)-1] == text[0] &&
		strings.Trim(text, mark+" ") == "" && strings.Count(text, mark) >= fewestMarks
}

func endsWord(text string, at int) bool {
	return at == len(text) || text[at] == ' ' || text[at] == '\t' || strings.HasPrefix(text[at:], "\u00a0")
}

func leadingDigits(text string) (count int) {
	for count < len(text) && '0' <= text[count] && text[count] <= '9' {
		count++
	}
	return count
}

func runLength(text, mark string) int { return len(text) - len(strings.TrimLeft(text, mark)) }

func indent(key string) int { return len(key) - len(unindent(key)) }

func unindent(key string) string {
	for key != "" && (key[0] == ' ' || key[0] == '\t') {
		key = key[1:]
	}
	return key
}
