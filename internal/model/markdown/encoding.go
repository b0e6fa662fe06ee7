package markdown

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
)

// Encoding is how a file spells its text.
type Encoding uint8

// The encodings. Plain covers UTF-8 and anything unknown, such as GBK, which is compared as bytes.
const (
	Plain Encoding = iota
	UTF8BOM
	UTF16LE
	UTF16BE
)

const bom = "\uFEFF"

// Decode returns the text of data without its byte order mark; line endings stay.
// Encode gives data back exactly, so damaged UTF-16 counts as Plain.
func Decode(data []byte) (string, Encoding) {
	if rest, found := bytes.CutPrefix(data, []byte(bom)); found {
		return string(rest), UTF8BOM
	}
	if encoding := wideEncoding(data); encoding != Plain {
		if text, ok := decodeWide(data[2:], encoding); ok {
			return text, encoding
		}
	}
	return string(data), Plain
}

// Encode is the inverse of Decode. Text that UTF-16 cannot hold is written Plain rather than damaged.
func (e Encoding) Encode(text string) []byte {
	switch {
	case e == UTF8BOM:
		return []byte(bom + text)
	case e == Plain || !utf8.ValidString(text):
		return []byte(text)
	}
	order := e.order()
	data := order.AppendUint16(make([]byte, 0, 2*len(text)+2), 0xfeff)
	var units [2]uint16
	for _, r := range text {
		for _, unit := range utf16.AppendRune(units[:0], r) {
			data = order.AppendUint16(data, unit)
		}
	}
	return data
}

// legible reads a label that is not UTF-8 as GBK, so that such a file has its fields too. Values stay bytes.
func legible(label string) string {
	if utf8.ValidString(label) {
		return label
	}
	decoded, _ := simplifiedchinese.GBK.NewDecoder().String(label) // What is not GBK becomes U+FFFD.
	return decoded
}

// IsUTF16 reports whether data starts with a UTF-16 byte order mark.
func IsUTF16(data []byte) bool { return wideEncoding(data) != Plain }

// IsBinary reports whether data has a NUL in its first 8,000 bytes, as git does, UTF-16 aside.
func IsBinary(data []byte) bool {
	return !IsUTF16(data) && bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0
}

func wideEncoding(data []byte) Encoding {
	switch string(data[:min(len(data), 2)]) {
	case "\xff\xfe":
		return UTF16LE
	case "\xfe\xff":
		return UTF16BE
	}
	return Plain
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

func (e Encoding) order() byteOrder {
	if e == UTF16BE {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func decodeWide(data []byte, encoding Encoding) (string, bool) {
	order := encoding.order()
	text := make([]byte, 0, len(data))
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if len(data) < 4 {
				return "", false
			}
			data = data[2:]
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return "", false
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return string(text), len(data) == 0
}
