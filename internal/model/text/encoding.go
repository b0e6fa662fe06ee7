// Package text is the one place where bytes become text. It also cuts text into lines, and compares them.
package text

import (
	"bytes"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Encoding is how a file spells its text. Only a byte order mark (BOM) tells it.
type Encoding uint8

// The encodings. Plain covers UTF-8 and anything unknown, such as GBK, which is compared as bytes.
const (
	Plain Encoding = iota
	UTF8BOM
	UTF16LE
	UTF16BE
)

const bom = "\uFEFF"

var (
	marks = [...]string{Plain: "", UTF8BOM: bom, UTF16LE: "\xff\xfe", UTF16BE: "\xfe\xff"}
	utf16 = map[Encoding]encoding.Encoding{
		UTF16LE: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		UTF16BE: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	}
)

// declared returns the encoding whose mark data starts with.
func declared(data []byte) Encoding {
	for e := UTF8BOM; e <= UTF16BE; e++ {
		if bytes.HasPrefix(data, []byte(marks[e])) {
			return e
		}
	}
	return Plain
}

// Decode returns the text of data without its BOM; line endings stay.
// Encode gives data back exactly, so damaged UTF-16 counts as Plain.
// The text shares the memory of data, which must not be changed while the text, or a part of it, is in use.
func Decode(data []byte) (string, Encoding) {
	e := declared(data)
	body := data[len(marks[e]):]
	if utf16[e] == nil {
		return asString(body), e
	}
	decoded, _ := utf16[e].NewDecoder().String(string(body)) // Damage is no error: it becomes U+FFFD.
	if strings.Contains(decoded, "\uFFFD") && !bytes.Equal(e.Encode(decoded), data) {
		return asString(data), Plain
	}
	return decoded, e
}

// asString is string(data) without the copy. One write is decoded dozens of times, and a file may have 50 MiB.
func asString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// Of is Decode for a caller that writes nothing back.
func Of(data []byte) string {
	decoded, _ := Decode(data)
	return decoded
}

// Encode is the inverse of Decode. Text that UTF-16 cannot hold is written Plain rather than damaged.
func (e Encoding) Encode(text string) []byte {
	if utf16[e] == nil {
		return append(append(make([]byte, 0, len(marks[e])+len(text)), marks[e]...), text...)
	}
	if !utf8.ValidString(text) {
		return []byte(text)
	}
	data, _ := utf16[e].NewEncoder().Bytes([]byte(bom + text)) // Valid UTF-8 cannot fail.
	return data
}

// EncodeBytes is Encode for text that was put together as bytes. It may return those very bytes.
func (e Encoding) EncodeBytes(text []byte) []byte {
	if e == Plain && text != nil {
		return text
	}
	return e.Encode(asString(text))
}

// EncodePart is Encode for text that goes inside a file or at its end, and so has no BOM.
func (e Encoding) EncodePart(text string) []byte {
	return bytes.TrimPrefix(e.Encode(text), []byte(marks[e]))
}

// TrimBOM prepares data for a parser that reads nothing but UTF-8.
func TrimBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte(bom)) }

// IsUTF16 reports whether data starts with the BOM of UTF-16.
func IsUTF16(data []byte) bool { return utf16[declared(data)] != nil }

// IsDamaged reports whether data is UTF-16 that cannot be decoded, so that its lines cannot be told apart.
func IsDamaged(data []byte) bool {
	if !IsUTF16(data) {
		return false
	}
	_, e := Decode(data)
	return e == Plain
}

// binaryWindow is how many bytes git searches for a NUL.
const binaryWindow = 8000

// IsBinary reports whether data has a NUL near its start, as git does, UTF-16 aside.
func IsBinary(data []byte) bool {
	return !IsUTF16(data) && bytes.IndexByte(data[:min(len(data), binaryWindow)], 0) >= 0
}

// IsBlank reports whether data holds nothing but white space.
func IsBlank(data []byte) bool {
	if IsUTF16(data) {
		data = []byte(Of(data))
	}
	return len(bytes.TrimLeft(data, " \t\r\n"+bom)) == 0
}
