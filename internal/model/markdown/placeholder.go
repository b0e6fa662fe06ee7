package markdown

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// Template has the gist of each line in a file's sibling NAME.template.md. The nil Template has none.
type Template map[string]bool

// TemplatePath returns where the template of the file at name would be.
func TemplatePath(name string) string {
	ext := path.Ext(name)
	return strings.TrimSuffix(name, ext) + ".template" + ext
}

// ParseTemplate reads the template of file. Either may be nil, and a formatter may have wrapped one but not the other.
func ParseTemplate(data, file []byte) Template {
	template := Gists(data)
	maps.Copy(template, Gists(Respell(data, file)))
	return template
}

// Has reports whether the line with this key is one of the template's, however it is formatted.
func (t Template) Has(key string) bool { return len(t) > 0 && t[Gist(key)] }

const (
	longestPlaceholder = 1024 // bytes
	longestFiller      = 24   // bytes of a filler word with its brackets
)

// isFiller reports whether a value is plainly none: empty, "TBD" or "{{name}}".
func isFiller(value string) bool {
	value = strings.Trim(value, emphasis)
	if name, opens := strings.CutPrefix(value, "{{"); opens {
		name, closes := strings.CutSuffix(name, "}}")
		return closes && len(value) <= longestPlaceholder && !strings.ContainsAny(name, "{}")
	}
	if value == "" || len(value) > longestFiller {
		return value == ""
	}
	value = strings.ToLower(value)
	word := strings.Trim(value, " ()（）[]<>")
	return word != "" && (slices.Contains(fillerWords, word) || slices.Contains(fillerWords, value) || strings.Trim(word, "?…") == "")
}

// isInBrackets reports whether brackets hold all of a value: "[your name]", but not "(a) or (b)", nor a link.
func isInBrackets(value string) bool {
	value = strings.Trim(value, emphasis+`\`)
	if strings.HasPrefix(value, "[[") || len(value) > longestPlaceholder || strings.HasPrefix(value, "<") && autolink.MatchString(value) {
		return false
	}
	opening, _ := utf8.DecodeRuneInString(value)
	pair := slices.Index(openingBrackets, opening)
	if pair < 0 {
		return false
	}
	depth := 0
	for at, r := range value {
		switch r {
		case opening:
			depth++
		case closingBrackets[pair]:
			if depth--; depth == 0 {
				rest := value[at+utf8.RuneLen(r):]
				return rest == "" || rest[0] == ' ' && isInBrackets(rest)
			}
		}
	}
	return false
}

var openingBrackets, closingBrackets = []rune("([{<（［｛＜【〔〖〈《⟨"), []rune(")]}>）］｝＞】〕〗〉》⟩")

// isUnfilled is for a place that is known to ask for a value, such as a core field.
func isUnfilled(value string) bool {
	return isFiller(value) || isInBrackets(strings.Trim(value, emphasis+`"'`))
}

// isPrompt reports whether a value is written as forms write their questions: "[your name]" or "_(pick one)_".
// People write their own remarks in bare parentheses.
func isPrompt(value string) bool {
	value = strings.TrimSpace(value)
	isRemark := strings.HasSuffix(value, ")") || strings.HasSuffix(value, "）")
	return !isRemark && isInBrackets(value)
}

// IsPlaceholder reports whether line i of a file under this rule may be removed or filled in: it is a line of the
// template, or a field with no real value. A real entry is never one, whatever the template says.
func (d *Document) IsPlaceholder(i int, template Template, rule profile.Rule) bool {
	line := d.Lines[i]
	if line.Key == "" {
		return false
	}
	inTemplate := template.Has(line.Key)
	switch {
	case inTemplate && (line.InCode || !line.Entry && (line.Kind != Item || !line.Continues)):
		return true
	case line.InCode || line.Kind == Heading || line.Kind == Break || line.Kind == Comment || IsFenceLine(line.Key):
		return false
	}
	if entry, ok := EntryOf(d.Lines[i:]); ok {
		// The template's sample entry offers a choice: "Importance: high/medium/low".
		return inTemplate && strings.Count(entry.Importance, "/") > 1
	}
	text := stripMarkers(line.Key)
	label, value, isField := cutField(line.Key)
	// A ledger is no form, so only its template can show that something there is a question.
	isBlank := func(value string) bool {
		return isFiller(value) || inTemplate && isInBrackets(value) || rule != profile.Ledger && isPrompt(value)
	}
	switch {
	case isFiller(text), isBlank(text) && (inTemplate || i > 0 && endsInColon(d.Lines[i-1].Key)):
		return true
	case isBlank(text) || line.Kind != Item && isPrompt(text):
		return d.fillsSection(i)
	case !isField || wordCount(withoutParenthesized(label)) > mostLabelWords:
		return false
	case endsInColon(line.Key):
		return isFiller(value) && !d.hasValueBelow(i, isBlank)
	}
	return isBlank(value) || rule != profile.Ledger && isInBrackets(value) && coreFieldOf(label) != ""
}

// fillsSection reports whether line i is all the text under a heading, and so the value of the field that it names.
func (d *Document) fillsSection(i int) bool {
	before := i - 1
	for before >= 0 && d.Lines[before].Key == "" {
		before--
	}
	next := d.nextText(i)
	return before >= 0 && d.Lines[before].Kind == Heading && (next == len(d.Lines) || d.Lines[next].Kind == Heading)
}

func endsInColon(key string) bool {
	key = strings.TrimRight(key, emphasis)
	return strings.HasSuffix(key, ":") || strings.HasSuffix(key, "：")
}

// hasValueBelow reports whether the bare label on line i has its value on the lines after it.
func (d *Document) hasValueBelow(i int, isBlank func(value string) bool) bool {
	next := d.nextText(i)
	if next == len(d.Lines) {
		return false
	}
	line, after := d.Lines[i], d.Lines[next]
	if after.Kind == Heading || after.Kind == Break || after.Kind == Comment || isBlank(stripMarkers(after.Key)) {
		return false
	}
	if indent(after.Key) > indent(line.Key) {
		return true
	}
	_, _, isField := cutField(after.Key)
	return line.Kind != Item && line.Kind != FrontMatter && (!isField || after.Kind != line.Kind)
}

// nextText returns the index of the first line after i that is not blank, or len(d.Lines).
func (d *Document) nextText(i int) int {
	i++
	for i < len(d.Lines) && d.Lines[i].Key == "" {
		i++
	}
	return i
}

// Unfilled reports whether the file has nothing but placeholders, under whatever headings, so that it may be replaced whole.
func (d *Document) Unfilled(template Template, rule profile.Rule) bool {
	placeholders, others := false, false
	for i, line := range d.Lines {
		switch {
		case line.Key == "":
		case d.IsPlaceholder(i, template, rule):
			placeholders = true
		case line.Kind == Heading || line.Kind == Break || line.Bookkeeping != None:
			others = true
		default:
			return false
		}
	}
	return placeholders || !others
}

// WithoutPrompts returns the file less its prompts (blocks that are still as the template has them) and the headings
// that are then empty. A prompt stays if keep has all of its lines.
func (d *Document) WithoutPrompts(template, keep Template) []byte {
	lines := slices.Clone(d.Lines)
	// Going backwards, level is that of the heading that follows: 0 at the end, or textLevel if text comes first.
	const textLevel = DeepestLevel + 1
	var level uint8
	for _, block := range slices.Backward(d.Blocks()) {
		head := d.Lines[block.Start]
		if block.Kind == Blank {
			continue
		}
		isPrompt := d.isAsInTemplate(block, template) && (block.Kind != Heading || level <= head.Level) &&
			(level != textLevel || !d.isNeededBelow(block))
		if isPrompt && slices.ContainsFunc(d.Lines[block.Start:block.End], func(line Line) bool { return !keep.Has(line.Key) }) {
			clear(lines[block.Start:d.nextText(block.End-1)])
			continue
		}
		level = cmp.Or(head.Level, textLevel)
	}
	return (&Document{Encoding: d.Encoding, Lines: lines}).Bytes()
}

// isAsInTemplate reports whether all of a block is placeholders that the template has.
func (d *Document) isAsInTemplate(block Block, template Template) bool {
	for i, line := range d.Lines[block.Start:block.End] {
		if line.Key != "" && (!template.Has(line.Key) || line.Bookkeeping != None || !d.IsPlaceholder(block.Start+i, template, profile.Ledger)) {
			return false
		}
	}
	return true
}

// isNeededBelow reports whether text after the block needs it: it is a divider, or asks for a core field.
func (d *Document) isNeededBelow(block Block) bool {
	return block.Kind == Break || slices.ContainsFunc(d.Lines[block.Start:block.End], func(line Line) bool {
		_, _, isCore := inlineField(line.Key)
		return isCore
	})
}
