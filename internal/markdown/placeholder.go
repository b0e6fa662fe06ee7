package markdown

import (
	"path"
	"regexp"
	"strings"
)

// Template is the set of lines in a file's sibling NAME.template.md. The nil Template has none.
type Template map[string]bool

// TemplatePath returns where the template of the file at name would be.
func TemplatePath(name string) string {
	ext := path.Ext(name)
	return strings.TrimSuffix(name, ext) + ".template" + ext
}

// ParseTemplate reads a template; data may be nil.
func ParseTemplate(data []byte) Template {
	text, _ := Decode(data)
	template := Template{}
	for raw := range strings.Lines(text) {
		template[Key(raw)] = true
	}
	return template
}

const fillerWords = `tbd|tba|todo|optional|required|unset|not set|none yet|nothing yet|empty|placeholder|` +
	`yyyy-mm-dd|\.\.\.|…+|\?+|待定|待填|待填写|待补充|未填写|未设置|可选|选填|必填|暂无`

var (
	// filler is a placeholder wherever it stands.
	filler = regexp.MustCompile(`(?i)^(?:|\{\{[^{}]*\}\}|[(（\[<]? *(?:` + fillerWords + `) *[)）\]>]?)$`)
	// hint is a placeholder only as the value of a field.
	hint = regexp.MustCompile(`(?i)^(?:[*_ ]*[*_][(（].*[)）][*_][*_ ]*|[*_ ]*[(（\[<](?:your|fill|pick|choose|insert|enter|name|填|请)[^()（）]*[)）\]>][*_ ]*)$`)
)

// longestPlaceholder is in bytes; it keeps the patterns off long lines.
const longestPlaceholder = 1024

// longestFiller is in bytes, and does not bound a {{variable}}.
const longestFiller = 24

func isFiller(text string) bool {
	text = strings.Trim(text, emphasis)
	mayBe := len(text) <= longestFiller || text[0] == '{' && len(text) <= longestPlaceholder
	return text == "" || mayBe && filler.MatchString(text)
}

func isPlaceholderValue(value string) bool {
	return isFiller(value) || len(value) <= longestPlaceholder && strings.ContainsAny(value, "(（[<") && hint.MatchString(value)
}

// IsPlaceholder reports whether line i may be removed or filled in: it is a line of the template, or a field
// with no real value. A real entry is never one, whatever the template says.
func (d *Document) IsPlaceholder(i int, template Template) bool {
	line := d.Lines[i]
	switch {
	case line.Key == "":
		return false
	case template[line.Key] && !line.Entry && !d.isSubLine(i):
		return true
	case line.InCode:
		return template[line.Key]
	case line.Kind == Heading || line.Kind == Break || line.Kind == Comment:
		return false
	}
	if entry, ok := ParseEntry(line.Key); ok {
		return template[line.Key] && strings.Count(entry.Importance, "/") >= 2
	}
	return d.isEmptyField(i, template)
}

func (d *Document) isSubLine(i int) bool { return d.Lines[i].Kind == Item && d.Lines[i].Continues }

func (d *Document) isEmptyField(i int, template Template) bool {
	key := d.Lines[i].Key
	text := stripMarkers(key)
	if isFiller(text) || isPlaceholderValue(text) && (template[key] || i > 0 && endsInColon(d.Lines[i-1].Key) || d.fillsSection(i)) {
		return true
	}
	label, value, ok := cutField(key)
	if !ok || !isPlaceholderValue(value) || wordCount(withoutAsides(label)) > 5 {
		return false
	}
	return !endsInColon(key) || !d.introduces(i)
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

// introduces reports whether the bare label on line i has its value on the lines after it.
func (d *Document) introduces(i int) bool {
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
