package jsondoc

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// maxIndent keeps an odd first line from inflating a whole document.
const maxIndent = 8

// Style is how a file lays JSON out. The zero Style is one line of UTF-8 with no spaces.
type Style struct {
	// Indent is one level of indentation. If it is empty, everything goes on one line.
	Indent string
	// Spaced puts a space after each colon, and after each comma within a line.
	Spaced       bool
	CRLF         bool
	FinalNewline bool

	bom   string
	utf16 encoding.Encoding
}

// StyleOf returns the layout and encoding of a document.
func StyleOf(data []byte) Style {
	text, style := decode(data)
	style.CRLF = bytes.Contains(text, []byte("\r\n"))
	style.FinalNewline = bytes.HasSuffix(text, []byte("\n"))
	if _, rest, found := bytes.Cut(bytes.TrimSpace(text), []byte("\n")); found {
		rest = bytes.TrimLeft(rest, "\r\n")
		style.Indent = string(rest[:min(len(rest)-len(bytes.TrimLeft(rest, " \t")), maxIndent)])
	}
	style.Spaced = style.Indent != "" || bytes.Contains(text, []byte(`": `)) || bytes.Contains(text, []byte(`", `))
	return style
}

// decode returns data as UTF-8 with no BOM, and a Style that knows the encoding.
func decode(data []byte) ([]byte, Style) {
	for _, style := range []Style{
		{bom: "\xef\xbb\xbf"},
		{bom: "\xff\xfe", utf16: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{bom: "\xfe\xff", utf16: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	} {
		if text, found := bytes.CutPrefix(data, []byte(style.bom)); found {
			if style.utf16 != nil {
				text, _ = style.utf16.NewDecoder().Bytes(text) // It replaces what it cannot read, and never fails.
			}
			return text, style
		}
	}
	return data, Style{}
}

// Encode writes v as a document in the given style.
func (v *Value) Encode(style Style) []byte {
	text := style.appendValue(nil, v, 0)
	if style.FinalNewline {
		text = append(text, style.newline()...)
	}
	if style.utf16 != nil {
		text, _ = style.utf16.NewEncoder().Bytes(text) // As in decode.
	}
	return append([]byte(style.bom), text...)
}

func (s Style) newline() string {
	if s.CRLF {
		return "\r\n"
	}
	return "\n"
}

func (s Style) appendValue(out []byte, v *Value, depth int) []byte {
	switch {
	case v == nil:
		return append(out, "null"...)
	case v.Kind == Array:
		return s.appendList(out, "[]", len(v.Items), depth, func(out []byte, i int) []byte {
			return s.appendValue(out, v.Items[i], depth+1)
		})
	case v.Kind == Object:
		return s.appendList(out, "{}", len(v.Members), depth, func(out []byte, i int) []byte {
			out = append(append(out, v.Members[i].Literal...), ':')
			if s.Spaced {
				out = append(out, ' ')
			}
			return s.appendValue(out, v.Members[i].Value, depth+1)
		})
	default:
		return append(out, v.Literal...)
	}
}

func (s Style) appendList(out []byte, brackets string, count, depth int, appendItem func([]byte, int) []byte) []byte {
	out = append(out, brackets[0])
	for i := range count {
		if i > 0 {
			out = append(out, ',')
			if s.Spaced && s.Indent == "" {
				out = append(out, ' ')
			}
		}
		out = appendItem(s.appendBreak(out, depth+1), i)
	}
	if count > 0 {
		out = s.appendBreak(out, depth)
	}
	return append(out, brackets[1])
}

func (s Style) appendBreak(out []byte, depth int) []byte {
	if s.Indent == "" {
		return out
	}
	return append(append(out, s.newline()...), strings.Repeat(s.Indent, depth)...)
}
