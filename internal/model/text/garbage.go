package text

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Garbage is a set of the signs that text was written or read in the wrong encoding.
type Garbage uint8

// The signs.
const (
	NUL Garbage = 1 << iota
	// Invalid bytes are not UTF-8.
	Invalid
	// Replacement is U+FFFD, which a program leaves for what it could not read.
	Replacement
	// Narrow is UTF-8 within UTF-16.
	Narrow
)

// GarbageIn takes UTF-8.
func GarbageIn(data []byte) (found Garbage) {
	if bytes.IndexByte(data, 0) >= 0 {
		found |= NUL
	}
	if !utf8.Valid(data) {
		found |= Invalid
	}
	if bytes.Contains(data, []byte("\uFFFD")) {
		found |= Replacement
	}
	return found
}

// Salvage is Decode, but reads on past damage in UTF-16, which becomes U+FFFD.
func Salvage(data []byte) (string, Encoding) {
	e := declared(data)
	if utf16[e] == nil {
		return Decode(data)
	}
	decoded, _ := utf16[e].NewDecoder().String(string(data[len(marks[e]):])) // Damage is no error.
	return decoded, e
}

// GarbledLines is Lines for text that may have UTF-16 in it, where the byte of a newline is also half of a character
// such as "上". A line of UTF-16 ends in that byte and a NUL, and has an even length.
func GarbledLines(content string) []string {
	if !strings.Contains(content, "\x00") {
		return slices.Collect(Lines(content))
	}
	var lines []string
	start, afterWideLine := 0, 0
	for raw := range strings.Lines(content) {
		end := start + len(raw)
		if strings.HasPrefix(content[end:], "\x00") {
			for start > afterWideLine && (end+1-start)%2 == 1 && mayBeWide(lines[len(lines)-1]) {
				start, lines = start-len(lines[len(lines)-1]), lines[:len(lines)-1]
			}
			afterWideLine = end + 1
		}
		lines, start = append(lines, content[start:end]), end
	}
	return lines
}

// mayBeWide is false for words with spaces between them, since a space in UTF-16 comes with a NUL.
func mayBeWide(part string) bool {
	return strings.Contains(part, "\x00") || !strings.Contains(part, " ")
}

// WholeCharacters returns a file without the start of a character at its end, whose rest may be on its way.
func WholeCharacters(data []byte) []byte {
	if e := declared(data); utf16[e] != nil {
		const surrogateMask, firstSurrogate = 0xfc, 0xd8
		data = data[:len(data)&^1]
		high := data[len(data)-1]
		if e == UTF16BE {
			high = data[len(data)-2]
		}
		if high&surrogateMask == firstSurrogate {
			return data[:len(data)-2]
		}
		return data
	}
	for start := max(len(data)-utf8.UTFMax+1, 0); start < len(data); start++ {
		if !utf8.FullRune(data[start:]) {
			return data[:start]
		}
	}
	return data
}

// shortestNarrowRun is how many bytes of UTF-16 are not all text in UTF-8 by chance, as those of "你好" are.
const shortestNarrowRun = 16

// IsNarrow reports whether a part of a UTF-16 file starts with UTF-8 text. Two such bytes mostly make a valid Chinese
// character, so no decoder objects. But UTF-16 has an even length, and a NUL in each space and line ending.
func IsNarrow(part []byte) bool {
	head, _, goesOn := strings.Cut(string(part), "\x00")
	if goesOn {
		head = head[:strings.LastIndexByte(head[:max(len(head)-1, 0)], '\n')+1]
	}
	isControl := func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) }
	if !utf8.ValidString(head) || strings.ContainsFunc(head, isControl) {
		return false
	}
	// In Gujarati and Punjabi, every other byte is that of a newline.
	if newlines := strings.Count(head, "\n"); newlines > 0 && newlines >= len(head)/2 {
		return !goesOn && strings.Trim(head, "\r\n") == ""
	}
	return strings.HasSuffix(head, "\n") || len(head) >= shortestNarrowRun || len(head) > 1 && len(head)%2 == 1
}
