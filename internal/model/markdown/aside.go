package markdown

import (
	"regexp"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// IsAside reports whether a span only frames what the file says: a heading, a label, a table's head, code, a comment,
// front matter, a host's registration or a placeholder.
func (d *Document) IsAside(span Span, template Template, rule profile.Rule) bool {
	line := d.Lines[span.Start]
	switch {
	case line.InCode || line.Kind == Heading || line.Kind == Comment || line.Kind == FrontMatter:
		return true
	case d.IsPlaceholder(span.Start, template, rule):
		return true
	case InProtocolForm(d.Lines[span.Start:]):
		return false
	case line.InRegistry || endsInColon(span.Own) || IsConflictMarker(line.Key) || underlineLevel(line.Key) > 0:
		return true
	case line.Kind == Item:
		return false
	}
	below := ""
	if span.End < len(d.Lines) {
		below = d.Lines[span.End].Key
	}
	isTitle := isTableRule(below) || strings.HasPrefix(below, "===") && underlineLevel(below) > 0
	return isTitle || isPrompt(span.Own) || inBold.MatchString(span.Own)
}

// inBold is a few words in bold on a line of their own, which serve as a heading.
var inBold = regexp.MustCompile(`^\*\*[^*.:。：]{1,40}\*\*$`)
