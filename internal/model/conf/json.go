package conf

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
)

// JSON is that format, with what the program that reads it allows besides.
type JSON struct {
	Comments bool
	// Loose allows JSON5's trailing commas, bare keys and single quotes.
	Loose bool
}

func (j JSON) parse(source string) (*jsondoc.Value, error) {
	if strings.TrimSpace(source) == "" {
		return &jsondoc.Value{Kind: jsondoc.Object}, nil
	}
	var strict strings.Builder
	for at := 0; at < len(source); {
		end := tokenEnd(source, at)
		strict.WriteString(j.strict(source[at:end], source[end:]))
		at = end
	}
	return jsondoc.Parse([]byte(strict.String()))
}

// strict spells a token as plain JSON does, on the same line.
func (j JSON) strict(token, rest string) string {
	nextIsOneOf := func(signs string) bool {
		at := skipSpace(rest, 0)
		return at < len(rest) && strings.IndexByte(signs, rest[at]) >= 0
	}
	switch {
	case j.Comments && isComment(token) && token[0] == '/':
		return strings.Repeat("\n", strings.Count(token, "\n")) + strings.Repeat(" ", len(token)-lineStart(token, len(token)))
	case !j.Loose:
		return token
	case token == "," && nextIsOneOf("]}"):
		return " "
	case token[0] == '\'' && len(token) > 1:
		return `"` + strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `\'`, `'`, `"`, `\"`).Replace(token[1:len(token)-1]) + `"`
	case isWord(token[0]) && (nextIsOneOf(":") || isLooseNumber(token)):
		return `"` + token + `"`
	}
	return token
}

func isLooseNumber(word string) bool {
	_, notFloat := strconv.ParseFloat(word, 64)
	_, notInteger := strconv.ParseInt(word, 0, 64)
	return (notFloat == nil || notInteger == nil) && !json.Valid([]byte(word))
}

func (JSON) splice(source string, _ *jsondoc.Value, path Path, value *jsondoc.Value) []cut {
	style := jsondoc.Style{Indent: "  ", Spaced: true}
	if strings.TrimSpace(source) == "" {
		style.FinalNewline = true
		return []cut{{0, len(source), string(with(&jsondoc.Value{Kind: jsondoc.Object}, path, value).Encode(style))}}
	}
	holder := scanSpan(source, skipSpace(source, 0))
	if len(holder.children) > 0 {
		style.Indent = indentAt(source, holder.children[0].start)
		style.Spaced = style.Indent != "" || strings.Contains(source, `": `)
	}
	for _, step := range path.parent() {
		at := holder.find(source, step)
		if at < 0 {
			return nil
		}
		holder = holder.children[at]
	}
	return holder.splice(source, path.last(), value, style)
}

// span is where a value is written in brackets and commas, as in JSON or in a list of TOML.
type span struct {
	// start is that of its key, if it has one. comma is the offset of the one after it, or 0.
	start, value, end, comma int
	children                 []span
}

// scanSpan reads a value that is known to be well formed.
func scanSpan(source string, at int) span {
	s := span{start: at, value: at, end: tokenEnd(source, at)}
	if next := skipSpace(source, s.end); strings.HasPrefix(source[next:], ":") {
		s = scanSpan(source, skipSpace(source, next+1))
		s.start = at
		return s
	}
	if source[at] != '{' && source[at] != '[' {
		return s
	}
	for at = skipSpace(source, s.end); at < len(source) && source[at] != '}' && source[at] != ']'; {
		child := scanSpan(source, at)
		if at = skipSpace(source, child.end); strings.HasPrefix(source[at:], ",") {
			child.comma, at = at, skipSpace(source, at+1)
		}
		s.children = append(s.children, child)
	}
	s.end = min(at+1, len(source))
	return s
}

// find returns the position of a child, or -1. Of two equal keys the last counts.
func (s span) find(source, step string) int {
	for at, child := range slices.Backward(s.children) {
		name := strconv.Itoa(at)
		if child.start != child.value {
			key := source[child.start:tokenEnd(source, child.start)]
			if json.Unmarshal([]byte(key), &name) != nil {
				name = strings.Trim(key, "'")
			}
		}
		if name == step {
			return at
		}
	}
	return -1
}

// splice sets or removes a child, laid out like its neighbours.
func (s span) splice(source, step string, value *jsondoc.Value, style jsondoc.Style) []cut {
	at, isOneLine := s.find(source, step), !strings.Contains(source[s.value:s.end], "\n")
	if value == nil {
		return s.remove(source, at)
	}
	if isOneLine && len(s.children) > 0 {
		style.Indent = ""
	}
	spell := func(indent string) string { return strings.ReplaceAll(string(value.Encode(style)), "\n", "\n"+indent) }
	if at >= 0 {
		child := s.children[at]
		return []cut{{child.value, child.end, spell(indentAt(source, child.start))}}
	}
	space, key := "", ""
	if style.Spaced {
		space = " "
	}
	if source[s.value] == '{' {
		key = Of(step).Literal + ":" + space
	}
	end := spaceStart(source, s.end-1) // After any comment.
	if len(s.children) == 0 {
		if isOneLine && style.Indent == "" {
			return []cut{{end, end, key + spell("")}}
		}
		outer := indentAt(source, s.value)
		return []cut{{end, s.end - 1, "\n" + outer + style.Indent + key + spell(outer+style.Indent) + "\n" + outer}}
	}
	last := s.children[len(s.children)-1]
	indent := indentAt(source, last.start)
	if !isOneLine {
		space = "\n" + indent
	}
	if last.comma > 0 {
		return []cut{{end, end, space + key + spell(indent) + ","}}
	}
	return []cut{{last.end, last.end, ","}, {end, end, space + key + spell(indent)}}
}

func (s span) remove(source string, at int) []cut {
	if at < 0 {
		return nil
	}
	child := s.children[at]
	start, end := spaceStart(source, child.start), max(child.end, child.comma+1)
	switch {
	case len(s.children) == 1 && start == s.value+1 && spaceStart(source, s.end-1) == end:
		return []cut{{start, s.end - 1, ""}}
	case start == s.value+1 && lineStart(source, child.start) < start:
		return []cut{{child.start, len(source) - len(strings.TrimLeft(source[end:], " ")), ""}}
	case child.comma == 0 && at > 0:
		return []cut{{s.children[at-1].comma, s.children[at-1].comma + 1, ""}, {start, end, ""}}
	}
	return []cut{{start, end, ""}}
}

const whiteSpace = " \t\r\n"

// spaceStart goes back over white space.
func spaceStart(source string, at int) int { return len(strings.TrimRight(source[:at], whiteSpace)) }

// skipSpace goes on over white space and comments.
func skipSpace(source string, at int) int {
	for at < len(source) && (strings.IndexByte(whiteSpace, source[at]) >= 0 || isComment(source[at:])) {
		at = tokenEnd(source, at)
	}
	return at
}

func isComment(rest string) bool {
	return strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/")
}

func isWord(char byte) bool { return strings.IndexByte(whiteSpace+`{}[],:"'/#`, char) < 0 }

// tokenEnd is past the comment, string, word or single character at an offset.
func tokenEnd(source string, at int) int {
	end := at + 1
	switch rest := source[at:]; {
	case rest == "":
		return at
	case isComment(rest) && strings.HasPrefix(rest, "/*"):
		return at + 2 + strings.Index(rest[2:], "*/") + 2
	case isComment(rest):
		return spaceStart(source, lineEnd(source, at))
	case rest[0] == '"' || rest[0] == '\'':
		for ; end < len(source) && source[end] != rest[0]; end++ {
			if source[end] == '\\' {
				end++
			}
		}
		return min(end+1, len(source))
	}
	for isWord(source[at]) && end < len(source) && isWord(source[end]) {
		end++
	}
	return end
}
