package text

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// IsLegacy reports whether decoded text is not UTF-8, and so in one of the code pages that have no BOM.
// The only one that is ever guessed is GBK, in which Chinese Windows saves files.
func IsLegacy(text string) bool { return !utf8.ValidString(text) }

// Legible reads legacy text as GBK, for looking up a label. A wrong guess costs nothing: it matches no known word.
func Legible(text string) string {
	if !IsLegacy(text) {
		return text
	}
	decoded, _ := simplifiedchinese.GBK.NewDecoder().String(text) // What is not GBK becomes U+FFFD.
	return decoded
}

// ToUTF8 is Legible for text that will be stored, so ok is set only if it was UTF-8 or clearly GBK. Western code
// pages often decode as GBK too, but seldom to its common characters, both of whose bytes are above 0xA0.
func ToUTF8(text string) (converted string, ok bool) {
	if !IsLegacy(text) {
		return text, true
	}
	common, rare := 0, 0
	for i := 0; i < len(text); i++ {
		if text[i] < utf8.RuneSelf {
			continue
		}
		if i++; i < len(text) && text[i-1] > 0xa0 && text[i] > 0xa0 {
			common++
		} else {
			rare++
		}
	}
	converted = Legible(text)
	return converted, common > 0 && common >= rare && !strings.ContainsRune(converted, utf8.RuneError)
}

// ToGBK is the inverse of Legible, if GBK has all the characters.
func ToGBK(text string) (converted string, ok bool) {
	converted, err := simplifiedchinese.GBK.NewEncoder().String(text)
	return converted, err == nil
}

// Readable returns text in UTF-8, for a reader.
func Readable(text string) string {
	if !IsLegacy(text) {
		return text
	}
	_, isGBK := ToUTF8(text)
	var lines strings.Builder
	for line := range Lines(text) {
		lines.WriteString(ReadableLine(line, isGBK))
	}
	return lines.String()
}

// ReadableLine reads a line by itself, as a shell appends in its own encoding, whatever the file has.
func ReadableLine(line string, inGBKFile bool) string {
	if _, isClear := ToUTF8(line); isClear || inGBKFile {
		return Legible(line)
	}
	return BytesAsRunes(line)
}

// CutAtColon cuts a line around the first ":" or full-width "：" within limit bytes. Both parts keep their bytes.
func CutAtColon(line string, limit int) (before, after string, found bool) {
	const gbkColon = "\xa3\xba"
	head, end := line[:min(len(line), limit)], 0
	for _, colon := range [...]string{":", "：", gbkColon} {
		at := strings.Index(head, colon)
		if at >= 0 && (!found || at < len(before)) && (colon != gbkColon || IsLegacy(line)) {
			before, end, found = line[:at], at+len(colon), true
		}
	}
	return before, line[end:], found
}

// BytesAsRunes gives each byte a rune of its own, so that legacy text can be compared without a guess.
func BytesAsRunes(text string) string {
	runes, _ := charmap.ISO8859_1.NewDecoder().String(text) // Every byte has a meaning in it.
	return runes
}
