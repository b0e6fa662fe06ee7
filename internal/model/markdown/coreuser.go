package markdown

import "strings"

// usersName returns the one of the names that is the user's, if any: a file about a user names pets and colleagues too.
// It is a main heading, or an unindented key in the opening section or in the one that asks for the preferred name.
func (d *Document) usersName(names, preferred []place, template Template) []place {
	opening := 0
	for opening < len(d.Lines) && d.isPreface(opening, template) {
		opening++
	}
	openingEnd, asksFrom, asksTo := d.nextSection(opening+1), 0, 0
	if len(preferred) > 0 {
		for asksFrom = preferred[0].start; asksFrom > 0 && !d.startsSection(asksFrom); {
			asksFrom--
		}
		asksTo = d.nextSection(preferred[0].start + 1)
	}
	for i, at := range names {
		line := d.Lines[at.start]
		isMain := line.Kind == Heading && line.Level <= CategoryLevel
		if isMain || indent(line.Key) == 0 && (at.start < openingEnd || asksFrom <= at.start && at.start < asksTo) {
			return names[i : i+1]
		}
	}
	return nil
}

// isPreface reports whether line i may come before the opening section: it is the title, or is about the file itself.
func (d *Document) isPreface(i int, template Template) bool {
	line := d.Lines[i]
	if _, _, isField := cutField(line.Key); line.Bookkeeping != None || line.Kind == Quote && !isField {
		return true
	}
	switch line.Kind {
	case Blank, FrontMatter, Comment, Break:
		return true
	case Paragraph:
		isTitle := d.isUnderline(i+1) && d.Lines[i+1].Key[0] == '='
		return isTitle || d.isUnderline(i) || template.Has(line.Key) || isAside(line.Key)
	default:
		return line.Level == 1
	}
}

// isAside reports whether a line starts or ends in italics, as one of a remark does and a bold label does not.
func isAside(key string) bool {
	return len(key)-len(strings.TrimLeft(key, "*_")) == 1 || len(key)-len(strings.TrimRight(key, "*_")) == 1
}

func (d *Document) nextSection(from int) int {
	for from < len(d.Lines) && !d.startsSection(from) {
		from++
	}
	return from
}

// startsSection reports whether line i is a heading of any sort, or brings in a list, as "Pets:" does.
func (d *Document) startsSection(i int) bool {
	line := d.Lines[i]
	if line.Kind == Paragraph && endsInColon(line.Key) {
		next := d.nextText(i)
		return next < len(d.Lines) && d.Lines[next].Kind != Paragraph
	}
	return line.Kind == Heading || d.isUnmarkedHeading(i)
}
