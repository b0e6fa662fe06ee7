package memo

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// neutralTitles say nothing of what is under them.
var neutralTitles = []string{
	"Notes", "General", "Other", "Misc", "Miscellaneous", "Memory", "Memories", "Facts", "Free Zone", "Gemini Added Memories",
	"其他", "其它", "笔记", "杂项", "记忆", "自由区域", "その他", "メモ", "기타", "Заметки", "Notizen", "Sonstiges", "Notas", "Otros", "Divers",
}

// AnchorMark ends each line of the anchor in a host's instructions. An entry must not become one more of its steps.
const AnchorMark = " <!-- relic-sync -->"

func isAnchor(line markdown.Line) bool { return strings.HasSuffix(line.Key, AnchorMark) }

// section is where an entry goes: Lines[start:end], from a heading to the next of any level, or else under a new heading.
type section struct {
	start, end int
	newHeading string
}

func (s section) isNew() bool { return s.newHeading != "" }

func (s section) of(doc *markdown.Document) *markdown.Document {
	return &markdown.Document{Lines: slices.Clone(doc.Lines[s.start:s.end])}
}

// with returns the file with one more entry in the section.
func (s section) with(doc *markdown.Document, path, entry string) ([]byte, error) {
	if s.isNew() {
		lines, err := spelledFor(doc, path, s.newHeading+strings.Repeat(doc.Newline(), 2)+entry)
		return withSection(doc, lines), err
	}
	line, err := spelledFor(doc, path, entry)
	part := s.of(doc)
	if len(part.Lines) == 1 {
		part.Lines[0].Raw = text.WithEnding(part.Lines[0].Raw, doc.Newline())
	}
	longer := markdown.Line{Raw: string(markdown.InsertEntries(part, []markdown.NewEntry{{Lines: markdown.Split(line)}}))}
	return (&markdown.Document{Encoding: doc.Encoding, Lines: slices.Replace(slices.Clone(doc.Lines), s.start, s.end, longer)}).Bytes(), err
}

// heading is the start of a section.
type heading struct {
	section
	title string
	level uint8
}

func headingsOf(doc *markdown.Document) (headings []heading) {
	for at, line := range doc.Lines {
		if line.IsHeading() && !line.InRegistry {
			end := doc.NextHeading(at + 1)
			if anchor := slices.IndexFunc(doc.Lines[at+1:end], isAnchor); anchor >= 0 {
				end = at + 1 + anchor
			}
			headings = append(headings, heading{section{start: at, end: end}, text.Legible(line.Title()), line.Level})
		}
	}
	return headings
}

// sectionFor never takes a heading that the category does not name: "Never do these" would reverse the entry.
func sectionFor(doc *markdown.Document, category string) section {
	headings := headingsOf(doc)
	// A first-level heading is the file's title, unless others follow.
	top := uint8(markdown.CategoryLevel)
	if len(headings) > 0 && slices.ContainsFunc(headings[1:], func(h heading) bool { return h.level == 1 }) {
		top = 1
	}
	title := literal(category)
	switch {
	case category != "":
		if found, is := named(headings, category); is {
			return found
		}
	case len(headings) == 0 && !slices.ContainsFunc(doc.Lines, isAnchor):
		return section{end: len(doc.Lines)}
	default:
		for _, h := range slices.Backward(headings) {
			isList := h.level == top || len(headings) == 1 || h.level < top && h.of(doc).EntryCount() > 0
			if isList && slices.ContainsFunc(neutralTitles, func(neutral string) bool { return isNeutralAs(h.title, neutral) }) {
				return h.section
			}
		}
		title = neutralTitleFor(doc)
	}
	return section{newHeading: strings.Repeat("#", int(top)) + " " + title}
}

// isNeutralAs does not take "Notes (outdated)" for neutral.
func isNeutralAs(title, neutral string) bool {
	return markdown.SameTitle(title, neutral) && !strings.ContainsAny(title, "(（")
}

// named finds the category's heading: the outermost of those that match best.
func named(headings []heading, category string) (section, bool) {
	headings = slices.Clone(headings)
	slices.SortStableFunc(headings, func(a, b heading) int { return int(a.level) - int(b.level) })
	// SameTitle looks only at letters, and these signs tell "C" from "C++" and "Anna (boss)" from "Anna (sister)".
	signs := regexp.MustCompile(`\pL[+#]|[(（]`)
	singular := func(title string) string {
		return regexp.MustCompile(`(\pL{3})s$`).ReplaceAllString(strings.ToLower(title), "$1")
	}
	inChinese := map[string]string{"preference": "偏好", "decision": "决策", "event": "事件", "experience": "经验", "project": "项目"}
	for _, matches := range []func(title string) bool{
		func(title string) bool { return strings.EqualFold(title, category) || title == literal(category) },
		func(title string) bool {
			if signs.MatchString(category) || strings.ContainsAny(title, "+#") {
				return strings.EqualFold(strings.TrimLeftFunc(title, func(r rune) bool { return !isWordly(r) }), category)
			}
			return markdown.SameTitle(title, category) || markdown.SameTitle(title, singular(category)) ||
				singular(category+"s") == strings.ToLower(category) && markdown.SameTitle(title, category+"s")
		},
		func(title string) bool {
			name, isKnown := inChinese[singular(category)]
			return isKnown && strings.Contains(title, name) || category == inChinese[singular(title)]
		},
	} {
		if at := slices.IndexFunc(headings, func(h heading) bool { return matches(h.title) }); at >= 0 {
			return headings[at].section, true
		}
	}
	return section{}, false
}

// neutralTitleFor is in the script of most of the file's headings.
func neutralTitleFor(doc *markdown.Document) string {
	in := func(scripts ...*unicode.RangeTable) int {
		return markdown.Count(doc.Lines, func(line markdown.Line) bool {
			title, isKnown := text.ToUTF8(line.Key)
			return line.IsHeading() && isKnown && strings.ContainsFunc(title, func(r rune) bool { return unicode.In(r, scripts...) })
		})
	}
	switch all := max(markdown.Count(doc.Lines, markdown.Line.IsHeading), 1); {
	case in(unicode.Hiragana, unicode.Katakana) > 0 && 2*in(unicode.Hiragana, unicode.Katakana, unicode.Han) >= all:
		return "その他"
	case 2*in(unicode.Han) >= all:
		return "其他"
	case 2*in(unicode.Hangul) >= all:
		return "기타"
	case 2*in(unicode.Cyrillic) >= all:
		return "Заметки"
	}
	return "Notes"
}
