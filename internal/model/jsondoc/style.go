package jsondoc

import (
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/text"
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
	Encoding     text.Encoding
}

// StyleOf returns the layout and encoding of a document.
func StyleOf(data []byte) Style {
	content, encoding := text.Decode(data)
	style := Style{Encoding: encoding}
	style.CRLF = strings.Contains(content, "\r\n")
	style.FinalNewline = strings.HasSuffix(content, "\n")
	if _, rest, found := strings.Cut(strings.TrimSpace(content), "\n"); found {
		rest = strings.TrimLeft(rest, "\r\n")
		style.Indent = rest[:min(len(rest)-len(strings.TrimLeft(rest, " \t")), maxIndent)]
	}
	style.Spaced = style.Indent != "" || strings.Contains(content, `": `) || strings.Contains(content, `", `)
	return style
}

// Encode writes v as a document in the given style.
func (v *Value) Encode(style Style) []byte {
	content := style.appendValue(nil, v, 0)
	if style.FinalNewline {
		content = append(content, style.newline()...)
	}
	return style.Encoding.Encode(string(content))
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
