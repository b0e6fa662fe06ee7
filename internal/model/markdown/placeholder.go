package markdown

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Template is the set of lines in a file's sibling NAME.template.md. The nil Template has none.
type Template map[string]bool

// TemplatePath returns where the template of the file at name would be.
func TemplatePath(name string) string {
	ext := path.Ext(name)
	return strings.TrimSuffix(name, ext) + ".template" + ext
}

// ParseTemplate reads a template; data may be nil.
func ParseTemplate(data []byte) Template { return text.KeySet(data) }

// Has reports whether the line with this key is one of the template's.
func (t Template) Has(key string) bool { return t[key] }

const (
	longestPlaceholder = 1024 // bytes; it keeps the patterns off long lines
	longestFiller      = 24   // bytes of a filler word with its brackets
)

func isFiller(text string) bool {
	text = strings.Trim(text, emphasis)
	if name, opens := strings.CutPrefix(text, "{{"); opens {
		name, closes := strings.CutSuffix(name, "}}")
		return closes && len(text) <= longestPlaceholder && !strings.ContainsAny(name, "{}")
	}
	if text == "" || len(text) > longestFiller {
		return text == ""
	}
	word := strings.ToLower(strings.TrimFunc(text, func(r rune) bool { return strings.ContainsRune(" ()（）[]<>", r) }))
	return word != "" && (slices.Contains(fillerWords, word) || strings.Trim(word, "?…") == "")
}

// isInBrackets reports whether one pair of brackets holds all of a value: "[your name]", but not "(a) or (b)".
func isInBrackets(value string) bool {
	value = strings.Trim(value, emphasis+`\`)
	for _, pair := range [...][2]string{{"(", ")"}, {"（", "）"}, {"[", "]"}, {"［", "］"}, {"【", "】"}, {"<", ">"}, {"{", "}"}} {
		if strings.HasPrefix(value, pair[0]) {
			return closesAtEnd(value, pair[0], pair[1])
		}
	}
	return false
}

func closesAtEnd(value, opening, closing string) bool {
	depth := 0
	for at, r := range value {
		switch string(r) {
		case opening:
			depth++
		case closing:
			if depth--; depth == 0 {
				return at+len(closing) == len(value)
			}
		}
	}
	return false
}

func isPlaceholderValue(value string) bool {
	return isFiller(value) || isInBrackets(value) && hint.MatchString(value)
}

// IsPlaceholder reports whether line i may be removed or filled in: it is a line of the template, or a field
// with no real value. A real entry is never one, whatever the template says.
func (d *Document) IsPlaceholder(i int, template Template) bool {
	line := d.Lines[i]
	isSubLine := line.Kind == Item && line.Continues
	switch {
	case line.Key == "":
		return false
	case template[line.Key] && !line.Entry && !isSubLine:
		return true
	case line.InCode:
		return template[line.Key]
	case line.Kind == Heading || line.Kind == Break || line.Kind == Comment || IsFenceLine(line.Key):
		return false
	}
	if entry, ok := ParseEntry(line.Key); ok {
		// The template's sample entry offers a choice: "Importance: high/medium/low".
		return template[line.Key] && strings.Count(entry.Importance, "/") > 1
	}
	return d.isEmptyField(i, template)
}

func (d *Document) isEmptyField(i int, template Template) bool {
	key := d.Lines[i].Key
	text := stripMarkers(key)
	if isFiller(text) || isPlaceholderValue(text) && (template[key] || i > 0 && endsInColon(d.Lines[i-1].Key) || d.fillsSection(i)) {
		return true
	}
	label, value, ok := cutField(key)
	if !ok || !isPlaceholderValue(value) || wordCount(withoutParenthesized(label)) > mostLabelWords {
		return false
	}
	return !endsInColon(key) || !d.hasValueBelow(i)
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
func (d *Document) hasValueBelow(i int) bool {
	next := d.nextText(i)
	if next == len(d.Lines) {
		return false
	}
	line, after := d.Lines[i], d.Lines[next]
	if after.Kind == Heading || after.Kind == Break || after.Kind == Comment || isPlaceholderValue(stripMarkers(after.Key)) {
		return false
	}
	if indent(after.Key) > indent(line.Key) {
		return true
	}
	_, _, isField := cutField(after.Key)
	return line.Kind != Item && line.Kind != Numbered && line.Kind != FrontMatter && (!isField || after.Kind != line.Kind)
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
func (d *Document) Unfilled(template Template) bool {
	placeholders, others := false, false
	for i, line := range d.Lines {
		switch {
		case line.Key == "":
		case d.IsPlaceholder(i, template):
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
		isPrompt := d.isPrompt(block, template) && (block.Kind != Heading || level <= head.Level) &&
			(level != textLevel || !d.isNeededBelow(block))
		if isPrompt && slices.ContainsFunc(d.Lines[block.Start:block.End], func(line Line) bool { return !keep[line.Key] }) {
			clear(lines[block.Start:d.nextText(block.End-1)])
			continue
		}
		level = cmp.Or(head.Level, textLevel)
	}
	return (&Document{Encoding: d.Encoding, Lines: lines}).Bytes()
}

// isPrompt reports whether all of a block is as the template has it.
func (d *Document) isPrompt(block Block, template Template) bool {
	for i, line := range d.Lines[block.Start:block.End] {
		if line.Key != "" && (!template[line.Key] || line.Bookkeeping != None || !d.IsPlaceholder(block.Start+i, template)) {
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
