package markdown

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Gist returns what a line says, without what a formatter may change: "- Likes **rye**" and "2.  Likes __rye__" have
// the same. It is for comparing, not for showing.
func Gist(key string) string {
	markers, rest := cutMarkers(key)
	switch {
	case rest == "":
		return markers
	case isBreak(unindent(key)):
		return "---"
	case text.IsLegacy(rest): // Half of a character may look like a mark.
		return markers + rest
	case isTableRule(rest):
		return markers + tableRuleGist(rest)
	case rest[0] == '#':
		level := runLength(rest, "#")
		return markers + rest[:level] + " " + titleGist(rest[level:])
	}
	// A table's first bar is optional, and so are its empty cells at the end.
	return markers + strings.TrimRight(strings.TrimPrefix(inlineGist(rest), "|"), "|")
}

// Gists returns the gists of a file's lines.
func Gists(data []byte) map[string]bool {
	gists := map[string]bool{}
	for key := range text.Keys(data) {
		gists[Gist(key)] = true
	}
	return gists
}

// cutMarkers parts a line's quote markers and its list marker, spelled "> " and "- ", from its text.
// A second list marker is text, as in "- 3. Mai: dentist".
func cutMarkers(key string) (markers, rest string) {
	quotes, rest := cutQuotes(key)
	length := listMarker(rest)
	if length == 0 {
		return quotes, rest
	}
	inner, rest := cutQuotes(rest[length:])
	return quotes + "- " + inner, rest
}

func cutQuotes(key string) (quotes, rest string) {
	depth := 0
	for rest = unindent(key); strings.HasPrefix(rest, ">"); rest = unindent(rest[1:]) {
		depth++
	}
	return strings.Repeat("> ", depth), rest
}

func titleGist(title string) string {
	if bare := strings.TrimRight(title, "#"); strings.HasSuffix(bare, " ") {
		title = bare
	}
	return strings.TrimRight(inlineGist(title), " .,;:!。，；：！")
}

// isTableRule reports whether text is the line under a table's head.
func isTableRule(text string) bool {
	return strings.Trim(text, "|-: \t") == "" && strings.Contains(text, "|") && strings.Contains(text, "-")
}

var dashes = regexp.MustCompile(`[-\s]+`)

// tableRuleGist keeps the columns and their alignment.
func tableRuleGist(rule string) string {
	return dashes.ReplaceAllLiteralString(strings.Trim(squeeze(rule), "|"), "-")
}

// autolink is an address in angle brackets.
var autolink = regexp.MustCompile(`<((?:\w+://|www\.)[^\s<>]+|[^\s<>@]+@[^\s<>]+)>`)

// linkTitle is one in single quotes.
var linkTitle = regexp.MustCompile(`(\]\(\S+ )'([^']*)'\)`)

func inlineGist(text string) string {
	if strings.Contains(text, "<") {
		text = autolink.ReplaceAllString(text, "$1")
	}
	if strings.Contains(text, "')") {
		text = linkTitle.ReplaceAllString(text, `$1"$2")`)
	}
	if text = squeeze(strings.Replace(text, "[X]", "[x]", 1)); !strings.ContainsAny(text, "*_`\\") {
		return text
	}
	return squeeze(withoutEmphasis(unescaped(text)))
}

// squeeze makes each run of white space one space. Beside a table's bar or inside parentheses it is padding, and beside
// CJK text a wrapped line's end, so there it goes.
func squeeze(text string) string {
	needsNoSpace := func(r rune) bool { return r == '|' || r >= firstCJKRune }
	var out strings.Builder
	out.Grow(len(text))
	last := '|'
	for word := range strings.FieldsSeq(text) {
		if first, _ := utf8.DecodeRuneInString(word); !needsNoSpace(last) && !needsNoSpace(first) && last != '(' && first != ')' {
			out.WriteByte(' ')
		}
		out.WriteString(word)
		last, _ = utf8.DecodeLastRuneInString(word)
	}
	return out.String()
}

// These stand for a "*" and a "_" outside code. Valid text has no such bytes.
const starMark, underscoreMark = 0xff, 0xfe

var unmarked = strings.NewReplacer("\xff", "*", "\xfe", "_")

// unescaped drops the backslashes before punctuation, and spells every "*" and "_" as its mark. Code stays as it is.
func unescaped(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '`' {
			code, length := cutCode(text[i:])
			out.WriteString(code)
			i += length - 1
			continue
		}
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte("!\"#$%&'()*+,-./:;<=>?@[]^_`{|}~", text[i+1]) >= 0 {
			i++
		}
		switch text[i] {
		case '*':
			out.WriteByte(starMark)
		case '_':
			out.WriteByte(underscoreMark)
		default:
			out.WriteByte(text[i])
		}
	}
	return out.String()
}

// cutCode returns the code span that text starts with, in single backticks, and its length in text.
// One that is never closed is just its backticks.
func cutCode(text string) (code string, length int) {
	ticks := text[:runLength(text, "`")]
	if len(ticks) <= longestFence {
		if code, _, isClosed := strings.Cut(text[len(ticks):], ticks); isClosed {
			return "`" + strings.TrimSpace(code) + "`", len(code) + 2*len(ticks)
		}
	}
	return ticks, len(ticks)
}

// withoutEmphasis drops the marks that pair up. Those of "2 * 3", "*.bak" and "snake_case" are text.
func withoutEmphasis(text string) string {
	isInWord := func(r rune) bool { return r < firstCJKRune && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	isPaired := make([]bool, len(text))
	var open []int
	for start, end := 0, 0; start < len(text); start = max(end, start+1) {
		for end = start; end < len(text) && text[end] >= underscoreMark; {
			end++
		}
		if end == start {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[end:])
		// People put spaces inside bold text, and letters right after it. Before "." or "/" a mark is a pattern's.
		isBold, isInside := end-start > 1, isInWord(before) && isInWord(after)
		opens := (isBold || !isInside && after != ' ') && after != '.' && after != '/'
		closes := isBold && (before != ' ' || !isInWord(after)) || !isBold && !isInside && before != ' '
		for at := start; at < end; at++ {
			if closes = closes && len(open) > 0; closes {
				isPaired[at], isPaired[open[len(open)-1]], open = true, true, open[:len(open)-1]
			} else if opens {
				open = append(open, at)
			}
		}
	}
	kept := make([]byte, 0, len(text))
	for i, paired := range isPaired {
		if !paired {
			kept = append(kept, text[i])
		}
	}
	return unmarked.Replace(string(kept))
}
