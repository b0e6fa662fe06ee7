package text

import (
	"iter"
	"slices"
	"strings"
)

// Lines yields each line with its ending. A lone CR is an ending only in a text whose first line has one.
func Lines(text string) iter.Seq[string] {
	if !EndsLinesWithCR(text) {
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

// EndsLinesWithCR reports whether the first line of text ends in a lone CR.
func EndsLinesWithCR(text string) bool {
	end := strings.IndexAny(text, "\r\n")
	return end >= 0 && !strings.HasPrefix(strings.TrimLeft(text[end:], "\r"), "\n")
}

// WithLF returns the same lines as text has, with an LF in each ending, for code that counts lines by LF.
func WithLF(text string) string {
	if EndsLinesWithCR(text) {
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

// WithEnding returns raw with newline as its ending.
func WithEnding(raw, newline string) string {
	return strings.TrimSuffix(strings.TrimSuffix(raw, "\n"), "\r") + newline
}

// SplitAtLF cuts text after each "\n", so the lines join up to text again.
func SplitAtLF(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// steps are long, to cover a large file quickly, and then short, to find the very byte.
var steps = [...]int{16 << 10, 128, 8, 1}

// CommonEnds returns how many bytes a and b share at their start and, after those, at their end.
func CommonEnds[T string | []byte](a, b T) (start, fromEnd int) {
	start = commonStart(a, b)
	return start, commonEnd(a[start:], b[start:])
}

func commonStart[T string | []byte](a, b T) (length int) {
	for _, step := range steps {
		for length+step <= min(len(a), len(b)) && string(a[length:][:step]) == string(b[length:][:step]) {
			length += step
		}
	}
	return length
}

func commonEnd[T string | []byte](a, b T) (length int) {
	for _, step := range steps {
		for length+step <= min(len(a), len(b)) && string(a[len(a)-length-step:][:step]) == string(b[len(b)-length-step:][:step]) {
			length += step
		}
	}
	return length
}

// CommonStart returns the length of the whole lines that a and b both start with.
func CommonStart(a, b string) int { return strings.LastIndexByte(a[:commonStart(a, b)], '\n') + 1 }

// CommonLines is CommonEnds for whole lines.
func CommonLines(a, b string) (start, fromEnd int) {
	start = CommonStart(a, b)
	a, b = a[start:], b[start:]
	fromEnd = commonEnd(a, b)
	if !startsLine(a, len(a)-fromEnd) || !startsLine(b, len(b)-fromEnd) {
		_, whole, _ := strings.Cut(a[len(a)-fromEnd:], "\n")
		fromEnd = len(whole)
	}
	return start, fromEnd
}

// ChangedLines returns next without the lines that it starts and ends with as old does.
func ChangedLines(old, next []byte) []byte {
	start, fromEnd := CommonLines(asString(old), asString(next))
	return next[start : len(next)-fromEnd]
}

func startsLine(text string, at int) bool { return at == 0 || text[at-1] == '\n' }

// Keys yields the key of each line of a file.
func Keys(data []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		for raw := range Lines(Of(data)) {
			if !yield(Key(raw)) {
				return
			}
		}
	}
}

// KeySet returns the keys of a file's lines.
func KeySet(data []byte) map[string]bool {
	keys := map[string]bool{}
	for key := range Keys(data) {
		keys[key] = true
	}
	return keys
}

// FirstNewline returns the first LF or CRLF in text, or "".
func FirstNewline(text string) string {
	switch end := strings.IndexByte(text, '\n'); {
	case end < 0:
		return ""
	case end > 0 && text[end-1] == '\r':
		return "\r\n"
	}
	return "\n"
}

// Unfinished returns what follows the last newline.
func Unfinished(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// FirstLost looks for the lines of old in next, in their order, and returns the index of the first that is not there,
// or -1. Each line of next is shown to keeps once, with the old line whose turn it is.
func FirstLost[T any](old, next []T, keeps func(old, next T) bool) int {
	found := 0
	for i := 0; i < len(next) && found < len(old); i++ {
		if keeps(old[found], next[i]) {
			found++
		}
	}
	if found == len(old) {
		return -1
	}
	return found
}

// OnlyAdds reports whether next is old with nothing but insertions.
func OnlyAdds[T comparable](old, next []T) bool {
	return FirstLost(old, next, func(a, b T) bool { return a == b }) < 0
}
