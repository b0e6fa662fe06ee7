package memo

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// addToList adds an item under the note's category. In a ledger it is in the protocol's form.
func (n Note) addToList(path string, old []byte, rule profile.Rule) ([]byte, error) {
	doc := markdown.Parse(old)
	if rule == profile.Log {
		if n.says(doc) {
			return nil, nil
		}
		line, err := spelledFor(doc, path, "- "+literal(n.Text))
		return insertAt(doc, len(doc.Lines), line), err
	}
	if n.isIn(doc) {
		return nil, nil
	}
	place := sectionFor(doc, n.Category)
	line := markerFor(doc, place) + literal(n.Text)
	if rule == profile.Ledger {
		line += n.signatureFor(doc)
	}
	next, err := place.with(doc, path, line)
	if err != nil {
		return nil, err
	}
	next = markdown.Recount(next)
	isRegistered := func(line markdown.Line) bool { return line.InRegistry && !line.IsBlank() }
	after := markdown.Parse(next)
	if after.EntryCount() != doc.EntryCount()+1 || markdown.Count(after.Lines, isRegistered) != markdown.Count(doc.Lines, isRegistered) {
		return nil, refuse("in "+path+" this would not read as one more memory", "word it as a sentence, or choose another category")
	}
	return next, nil
}

// isIn reports whether the file says this under the note's category or, if it has none, anywhere.
func (n Note) isIn(doc *markdown.Document) bool {
	if n.Category != "" {
		doc = sectionFor(doc, n.Category).of(doc)
	}
	return n.says(doc)
}

// withSection adds a section after the last one's text, but above a registry or a footer that ends the file.
func withSection(doc *markdown.Document, section string) []byte {
	body := slices.IndexFunc(doc.Lines, func(line markdown.Line) bool { return line.Entry || line.Level >= markdown.CategoryLevel })
	at := len(doc.Lines)
	for ; at > 0; at-- {
		line := doc.Lines[at-1]
		isFooter := body >= 0 && at > body && (line.Kind == markdown.Break || line.Bookkeeping != markdown.None)
		if !line.IsBlank() && !line.InRegistry && !isFooter {
			break
		}
	}
	lines := []string{section}
	if at > 0 {
		lines = []string{"", section}
	}
	if at < len(doc.Lines) && !doc.Lines[at].IsBlank() {
		lines = append(lines, "")
	}
	return insertAt(doc, at, lines...)
}

func insertAt(doc *markdown.Document, at int, lines ...string) []byte {
	newline := doc.Newline()
	added := strings.Join(lines, newline) + newline
	if at > 0 && !text.HasEnding(doc.Lines[at-1].Raw) {
		added = newline + added
	}
	return (&markdown.Document{Encoding: doc.Encoding, Lines: slices.Insert(slices.Clone(doc.Lines), at, markdown.Line{Raw: added})}).Bytes()
}

// markerFor continues the list that the entry will end, or else takes the file's bullet.
func markerFor(doc *markdown.Document, place section) string {
	var bullet, last string
	for at, line := range doc.Lines {
		if marker, _, found := strings.Cut(strings.TrimSpace(line.Key), " "); found && line.Entry && !line.InRegistry {
			if len(marker) == 1 {
				bullet = marker
			}
			if place.start <= at && at < place.end {
				last = marker
			}
		}
	}
	if number, err := strconv.Atoi(strings.TrimRight(last, ".)")); err == nil {
		return strconv.Itoa(number+1) + last[len(last)-1:] + " "
	} else if len(last) == 1 {
		bullet = last
	}
	return cmp.Or(bullet, "-") + " "
}

func isChinese(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

// signatureFor spells the host and the importance as the ledger's last such entry does, or else in its headings' language.
func (n Note) signatureFor(doc *markdown.Document) string {
	before, between, sample := " [", "] | Importance: ", ""
	form := regexp.MustCompile(`(?i)( ?[\[【])[^\[【]*([\]】] ?[|｜] ?[*_]*(?:importance|重要度)[*_]* ?[:：][*_]* ?)\PL*(\pL?)`)
	for _, line := range slices.Backward(doc.Unwrapped().Lines) {
		if line.IsHeading() && line.Level == 1 && isChinese(text.Legible(line.Key)) {
			between, sample = "] | 重要度：", "中"
		}
		if !line.Entry {
			continue
		}
		if found := form.FindStringSubmatch(text.Legible(line.Key)); found != nil {
			before, between, sample = found[1], found[2], found[3]
			break
		}
	}
	importance := n.Importance
	if isChinese(sample) {
		importance = chineseImportances[slices.Index(importances, importance)]
	} else if sample != strings.ToLower(sample) {
		importance = strings.ToUpper(importance[:1]) + importance[1:]
	}
	return before + n.Host + between + importance
}
