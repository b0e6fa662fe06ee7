package markdown

import (
	"math"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Core is a filled core field.
type Core struct {
	Field profile.CoreField
	// Values are its distinct lines, without markers, emphasis or label.
	Values []string
	source source
}

// Text returns the value on one line.
func (c Core) Text() string { return strings.Join(c.Values, " ") }

// Outranks reports whether c would count, and other not, if one file had both.
func (c Core) Outranks(other Core) bool {
	sources := sourcesOf(c.Field)
	return slices.Index(sources, c.source) < slices.Index(sources, other.source)
}

// source is one way for a file to give a field.
type source struct {
	label         profile.CoreField
	inFrontMatter bool
}

// sourcesOf lists a field's sources. The first that is filled counts: front matter often has only a slug,
// and a user with no preferred name goes by their name.
func sourcesOf(field profile.CoreField) []source {
	sources := []source{{field, false}, {field, true}}
	if field == profile.PreferredName {
		return append(sources, sourcesOf(profile.Name)...)
	}
	return sources
}

// place is where a field is written: its first line, and the lines after it up to end.
type place struct {
	field profile.CoreField
	// inline is the value on the first line.
	inline     string
	start, end int
	// reach is where a section ends. That is past end if it goes on after a break or a subheading.
	reach     int
	isSection bool
}

// CoreFields returns those of the fields that are filled, in the order asked for.
func (d *Document) CoreFields(fields []profile.CoreField, template Template) []Core {
	var found []Core
	places := d.places()
	for _, field := range fields {
		if core := d.core(field, places, template); len(core.Values) > 0 {
			found = append(found, core)
		}
	}
	return found
}

func (d *Document) core(field profile.CoreField, places map[source][]place, template Template) Core {
	for _, from := range sourcesOf(field) {
		candidates := places[from]
		if from.label != field && !from.inFrontMatter {
			candidates = d.usersName(candidates, places[source{label: field}], template)
		}
		if values := d.firstValues(candidates, template); len(values) > 0 {
			return Core{field, values, from}
		}
	}
	return Core{}
}

// firstValues returns the distinct values at the places.
// Once a field has a value, a key of the same name in a later section is about something else, such as a pet.
func (d *Document) firstValues(places []place, template Template) (values []string) {
	seen, otherSectionsFrom := map[string]bool{}, math.MaxInt
	for _, at := range places {
		if !at.isSection && at.start >= otherSectionsFrom {
			continue
		}
		for _, value := range d.values(at, at.end, template) {
			if !seen[value] {
				seen[value], values = true, append(values, value)
			}
		}
		if len(values) > 0 && otherSectionsFrom == math.MaxInt {
			otherSectionsFrom = d.NextHeading(at.end)
		}
	}
	return values
}

// HasName reports whether one of a brain's identity files names the agent. read returns nil for a missing file.
func HasName(rules *profile.Rules, read func(path string) []byte) bool {
	return slices.ContainsFunc(rules.Paths(profile.Identity), func(path string) bool {
		if !slices.Contains(rules.Row(path).Core, profile.Name) {
			return false
		}
		data := read(path)
		return len(Parse(data).CoreFields([]profile.CoreField{profile.Name}, ParseTemplate(read(TemplatePath(path)), data))) > 0
	})
}

// Missing returns the values of core, a field of another version, that are not in that field here.
// They may be where that version had them, or in the source that counts here.
func (d *Document) Missing(core Core, template Template) []string {
	held, places := map[string]bool{}, d.places()
	for _, from := range slices.Compact([]source{core.source, d.core(core.Field, places, template).source}) {
		otherSectionsFrom, isFilled := math.MaxInt, false
		for _, at := range places[from] {
			if at.isSection || at.start < otherSectionsFrom {
				for _, value := range d.values(at, max(at.end, at.reach), template) {
					held[value], isFilled = true, true
				}
			}
			// Only a value under the field's own heading ends the search, since a pet's "Name:" may be put above the agent's.
			if at.isSection && isFilled {
				otherSectionsFrom = min(otherSectionsFrom, at.reach)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(core.Values), func(value string) bool { return held[value] })
}

// NextHeading returns the index of the first heading at or after from, or len(d.Lines).
func (d *Document) NextHeading(from int) int {
	for from < len(d.Lines) && d.Lines[from].Kind != Heading {
		from++
	}
	return from
}

// places finds every core label. One that stands within the value of the same label is part of that value.
func (d *Document) places() map[source][]place {
	places := map[source][]place{}
	for i := range d.Lines {
		at := d.placeAt(i)
		if at.field == "" {
			continue
		}
		from := source{at.field, d.Lines[i].Kind == FrontMatter}
		earlier := places[from]
		switch {
		case len(earlier) > 0 && i < earlier[len(earlier)-1].end:
			continue
		case at.isSection:
			at.end, at.reach = d.sectionEnd(i, at.field)
		case d.isUnmarkedHeading(i):
			at.end = d.unmarkedEnd(i)
		default:
			at.end = d.keyEnd(i, at.inline)
		}
		places[from] = append(earlier, at)
	}
	return places
}

// placeAt reads line i as the start of a field.
func (d *Document) placeAt(i int) place {
	line := d.Lines[i]
	if line.Key == "" || line.InCode || line.Kind == Comment || line.Kind == FrontMatter && indent(line.Key) > 0 || d.isTableHead(i) {
		return place{}
	}
	field, value, ok := inlineField(line.Key)
	if line.Kind == Heading && (!ok || isFiller(value)) && len(line.Key) <= longestTitle {
		return place{field: coreFieldOf(text.Legible(line.Title())), start: i, isSection: true}
	}
	if d.isUnmarkedHeading(i) {
		return place{field: coreFieldOf(text.Legible(line.Key)), start: i}
	}
	return place{field: field, inline: value, start: i}
}

// isTableHead reports whether row i names columns, as "| Name | Role |" above other rows does.
// A first row of two cells is a field if no row follows, or if its label alone is bold: "| **Name** | Finch |".
func (d *Document) isTableHead(i int) bool {
	isRow := func(i int) bool { return i < len(d.Lines) && d.Lines[i].Kind == TableRow }
	if !isRow(i) || !isRow(i+1) || strings.Trim(d.Lines[i+1].Key, "|-: ") != "" {
		return false
	}
	label, value, _ := cutField(d.Lines[i].Key)
	return strings.Contains(value, "|") || isRow(i+2) && (!strings.Contains(label, "**") || strings.Contains(value, "**"))
}

// isUnmarkedHeading reports whether line i is a title without a heading's marks: bold, underlined, or "##Name".
func (d *Document) isUnmarkedHeading(i int) bool {
	key := d.Lines[i].Key
	if d.Lines[i].Kind != Paragraph || len(key) > longestLabel || strings.ContainsAny(key, ":：?？") {
		return false
	}
	return strings.HasPrefix(key, "##") || strings.HasPrefix(key, "**") && strings.HasSuffix(key, "**") || d.isUnderline(i+1)
}

func (d *Document) isUnderline(i int) bool {
	return i < len(d.Lines) && underlineLevel(d.Lines[i].Key) > 0
}

// unmarkedEnd bounds the value under an unmarked heading: the lines after it, up to a blank one.
func (d *Document) unmarkedEnd(i int) int {
	if d.isUnderline(i + 1) {
		i++
	}
	first := d.nextText(i)
	end := first
	for end < len(d.Lines) && d.Lines[end].Key != "" && d.Lines[end].Kind != Heading {
		// A bold line alone may be the value, but not with text under it.
		if d.isUnmarkedHeading(end) && (end > first || d.isUnderline(end+1) || d.BlockEnd(end) > end+1) {
			break
		}
		end++
	}
	return end
}

// inlineField reads "Name: X", a table row, or the template's question and its answer.
func inlineField(key string) (field profile.CoreField, value string, ok bool) {
	if strings.ContainsAny(key, "?？") && callYouQuestion.MatchString(key) {
		answer := callYouQuestion.ReplaceAllString(stripMarkers(key), "")
		return profile.PreferredName, strings.Trim(answer, "#/|:： \t"), true
	}
	label, value, ok := cutField(key)
	if !ok {
		return "", "", false
	}
	field = coreFieldOf(label)
	return field, value, field != ""
}

// sectionEnd bounds the value under heading i. Subsections count only if it has no text of its own.
func (d *Document) sectionEnd(i int, field profile.CoreField) (end, reach int) {
	level := d.Lines[i].Level
	reach = d.NextHeading(i + 1)
	own := reach
	for level > 1 && reach < len(d.Lines) && d.Lines[reach].Level > level && d.placeAt(reach).field != field {
		reach = d.NextHeading(reach + 1)
	}
	if d.nextText(i) == own {
		own = reach
	}
	end = i + 1
	for end < own && d.Lines[end].Kind != Break {
		end++
	}
	return end, reach
}

// keyEnd bounds the value of the key on line i: the lines indented below it, or the block that a bare key hasValueBelow.
func (d *Document) keyEnd(i int, inline string) int {
	end := i + 1
	for next := d.nextText(i); next < len(d.Lines) && indent(d.Lines[next].Key) > indent(d.Lines[i].Key); next = d.nextText(next) {
		end = next + 1
	}
	if end > i+1 || strings.Trim(inline, emphasis) != "" || !d.hasValueBelow(i, isUnfilled) {
		return end
	}
	first := d.nextText(i)
	for end = first; end < len(d.Lines) && d.Lines[end].Key != "" && d.Lines[end].Kind == d.Lines[first].Kind; end++ {
		if _, _, isField := cutField(d.Lines[end].Key); isField {
			break
		}
	}
	return end
}

// values returns the real values of a field, up to line end.
func (d *Document) values(at place, end int, template Template) []string {
	var texts []string
	for i := at.start; i < end; i++ {
		line, text := d.Lines[i], at.inline
		if template.Has(line.Key) && !line.Entry || line.Kind == Comment || line.Kind == Break || line.Bookkeeping != None {
			continue
		}
		if i > at.start {
			if line.Kind == Heading {
				continue
			}
			text = valueOf(line, at.field)
		}
		if !isUnfilled(text) && strings.Trim(text, valueMarks+"-=:") != "" {
			texts = append(texts, text)
		}
	}
	// A prompt may be wrapped over several lines.
	if len(texts) > 1 && isUnfilled(strings.Join(texts, " ")) {
		return nil
	}
	for i, text := range texts {
		texts[i] = strings.Trim(text, valueMarks)
	}
	return texts
}

// valueMarks may stand around a value, and are no part of it.
const valueMarks = emphasis + `"'>|`

// valueOf returns what a line within a field says, without a label or a template's question:
// "Finch" for "Name: Finch", and for "> What is this AI called? Finch".
func valueOf(line Line, field profile.CoreField) string {
	switch named, value, _ := inlineField(line.Key); named {
	case field:
		return value
	case profile.PreferredName: // It may be asked for under the heading of the name.
		return ""
	}
	text := stripMarkers(line.Key)
	if label, value, isField := cutField(text); isField && (isUnfilled(value) && !endsInColon(text) || lookUp(label, labels().settings)) {
		return ""
	}
	mark := strings.LastIndexAny(text, "?？")
	if line.Kind != Quote || mark < 0 || field == profile.Mission && !aboutAMission.MatchString(text[:mark]) {
		return text
	}
	answer := strings.TrimLeft(text[mark:], "?？ ")
	switch {
	case answer != "" && !aboutTheAI.MatchString(text[:mark]):
		return text
	case isInstruction(answer):
		return ""
	}
	return answer
}

// isInstruction recognises what a template puts after its question, such as "One sentence."
func isInstruction(answer string) bool {
	const instructionWords = 2
	return wordCount(answer) == instructionWords && (strings.HasSuffix(answer, ".") || strings.HasSuffix(answer, "。"))
}
