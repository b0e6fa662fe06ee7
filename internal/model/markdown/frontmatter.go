package markdown

import (
	"slices"
	"strings"
)

// Property is a key of the front matter, an item in a key's list, or a comment. It is read by its indent alone, since
// agents' front matter is often not valid YAML.
type Property struct {
	// Name is the key; of an item or comment, its first line.
	Name string
	// Lines has those of the Parts too.
	Lines []Line
	// Parts are the keys or items below a key that has no value on its own line.
	Parts []Property
}

// FrontMatterOf returns the lines of the front matter that content starts with, both "---" among them, and its properties.
func FrontMatterOf(content string) (lines []Line, properties []Property) {
	if !strings.HasPrefix(content, "---") {
		return nil, nil
	}
	s := scanner{lines: Split(content)}
	end := s.frontMatter()
	return s.lines[:end], propertiesOf(frontMatterOf(s.lines))
}

// frontMatterOf returns what is between the two "---" of scanned lines.
func frontMatterOf(lines []Line) []Line {
	end := 0
	for end < len(lines) && lines[end].Kind == FrontMatter {
		end++
	}
	if end == 0 {
		return nil
	}
	return lines[1 : end-1]
}

func propertiesOf(lines []Line) (properties []Property) {
	const deepestKey = 16 // What is below that is one value, which bounds the recursion.
	isItem := func(line Line) bool { return strings.HasPrefix(unindent(line.Key), "- ") }
	for len(lines) > 0 {
		head, end := lines[0], 1
		// A key's list need not be indented, nor the bracket that closes one.
		isBelow := func(line Line) bool {
			return line.Key == "" || indent(line.Key) > indent(head.Key) || isItem(line) && !isItem(head) || unindent(line.Key) == "]"
		}
		for end < len(lines) && isBelow(lines[end]) {
			end++
		}
		p := Property{Lines: lines[:end]}
		name, value, isKey := strings.Cut(unindent(head.Key), ":")
		switch {
		case isItem(head):
			p.Name = "- " + unquoted(strings.TrimPrefix(unindent(head.Key), "- "))
		case !isKey || name == "" || name[0] == '#':
			p.Name = "#" + unindent(head.Key)
		default:
			p.Name = ":" + unquoted(name)
			if value == "" && end > 1 && indent(head.Key) < deepestKey && (isItem(lines[1]) || strings.Contains(lines[1].Key+" ", ": ")) {
				p.Parts = propertiesOf(lines[1:end])
			}
		}
		properties, lines = append(properties, p), lines[end:]
	}
	return properties
}

// Value is the same for two spellings of one value, such as a list on one line and on several.
func (p Property) Value() string {
	if p.Name[0] != ':' {
		return oneLine(p.Lines[1:])
	}
	var parts []string
	for _, part := range p.Parts {
		parts = append(parts, part.Name+"\t"+part.Value())
	}
	_, value, _ := strings.Cut(oneLine(p.Lines), ":")
	if value = strings.TrimSpace(value); len(parts) == 0 && strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]") {
		for item := range strings.SplitSeq(strings.Trim(value[1:len(value)-1], ", "), ",") {
			parts = append(parts, "- "+unquoted(item)+"\t")
		}
	}
	if len(parts) == 0 {
		return strings.NewReplacer("{ ", "{", " }", "}").Replace(unquoted(value))
	}
	slices.Sort(parts)
	return "[" + strings.Join(parts, "\n") + "]"
}

// IsBookkeeping reports whether the property is a time stamp or a count, and so may change freely.
func (p Property) IsBookkeeping() bool { return p.Lines[0].Bookkeeping != None }

func oneLine(lines []Line) string {
	return strings.Join(strings.Fields(strings.Join(Keys(lines), " ")), " ")
}

func unquoted(value string) string {
	value = strings.TrimSpace(value)
	if len(value) > 1 && value[0] == value[len(value)-1] && (value[0] == '"' || value[0] == '\'') {
		return value[1 : len(value)-1]
	}
	return value
}

// isTimeStamp reports whether a line of front matter says when the file was written. Only its key can tell that from
// a deadline or a birthday.
func isTimeStamp(key string) bool {
	name, value, _ := strings.Cut(key, ":")
	return stampKey.MatchString(name) && strings.ContainsAny(value, "0123456789") && wordCount(value) <= mostDateWords
}
