package validate

import (
	"strings"
	"unicode"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

func garbageOf(data []byte) text.Garbage {
	if text.IsUTF16(data) {
		content, _ := text.Salvage(data)
		data = []byte(content)
	}
	return text.GarbageIn(data)
}

// readLines cuts a file that may be garbled into lines. A newline of UTF-16 leaves a NUL at the start of the next line;
// if that line is clean, the NUL is a line of its own.
func readLines(data []byte) *markdown.Document {
	content, encoding := text.Salvage(data)
	doc := &markdown.Document{Encoding: encoding}
	for _, raw := range text.GarbledLines(content) {
		if rest := strings.TrimLeft(raw, "\x00"); rest != raw && text.Key(rest) != "" && !strings.Contains(rest, "\x00") {
			stray := raw[:len(raw)-len(rest)]
			doc.Lines, raw = append(doc.Lines, markdown.Line{Raw: stray, Key: stray}), rest
		}
		doc.Lines = append(doc.Lines, markdown.Line{Raw: raw, Key: text.Key(raw)})
	}
	return doc
}

// has returns a test for lines with any of this garbage.
func has(garbage text.Garbage) func(markdown.Line) bool {
	return func(line markdown.Line) bool { return text.GarbageIn([]byte(line.Key))&garbage != 0 }
}

// isNarrow returns a test for lines that are UTF-8 in a file of this encoding.
func isNarrow(encoding text.Encoding) func(markdown.Line) bool {
	isWide := encoding == text.UTF16LE || encoding == text.UTF16BE
	return func(line markdown.Line) bool { return isWide && text.IsNarrow(encoding.EncodePart(line.Raw)) }
}

// isGarbled returns a test for lines with any garbage, in a file of this encoding.
func isGarbled(encoding text.Encoding) func(markdown.Line) bool {
	hasAny, narrow := has(text.NUL|text.Invalid|text.Replacement), isNarrow(encoding)
	return func(line markdown.Line) bool { return hasAny(line) || narrow(line) }
}

// skeleton is what a wrong encoding leaves of a line: its ASCII letters and digits.
func skeleton(line markdown.Line) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return r
	}, line.Key)
}

// skeletonsOf tells whether a skeleton is like that of one of the lines.
func skeletonsOf(lines []markdown.Line) *markdown.Rewordings {
	skeletons := make([]string, len(lines))
	for i, line := range lines {
		skeletons[i] = skeleton(line)
	}
	return markdown.NewRewordings(skeletons)
}
