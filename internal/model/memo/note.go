// Package memo adds one memory to a brain, where and how its kind of brain keeps them. It only ever adds.
package memo

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// The limits, in characters.
const (
	LongestText = 2000
	longestName = 60
)

// Note is something to remember.
type Note struct {
	Text     string `json:"text"`
	Category string `json:"category,omitempty"`
	// Importance is "high", "medium" or "low", and Host names the program that learned it.
	Importance string `json:"importance,omitempty"`
	Host       string `json:"host,omitempty"`
	// Day is today, as 2006-01-02.
	Day string `json:"day"`
}

var importances, chineseImportances = []string{"high", "medium", "low"}, []string{"高", "中", "低"}

func refuse(cause, cure string) error { return brain.Refuse("", cause, cure) }

// tidy returns the note with each part on one line, or says what is wrong with it.
func (n Note) tidy() (Note, error) {
	for _, part := range []string{n.Text + "\n" + n.Category + "\n" + n.Host, oneLine(n.Text)} {
		if found := secrets.Find([]byte(part + "\n")); len(found) > 0 {
			return n, refuse("it has what looks like a credential ("+found[0].Kind+")", `remember a pointer instead, such as "the key is in $MY_API_KEY"`)
		}
	}
	n.Text, n.Category = oneLine(n.Text), markdown.Line{Key: oneLine(n.Category)}.Title()
	n.Host = cmp.Or(plain.Cut(oneLine(without(n.Host, "[]【】|｜<`")), longestName), "agent")
	n.Importance = strings.ToLower(cmp.Or(oneLine(n.Importance), "medium"))
	if i := slices.Index(chineseImportances, n.Importance); i >= 0 {
		n.Importance = importances[i]
	}
	switch {
	case !strings.ContainsFunc(n.Text, isWordly):
		return n, refuse("the text has no words", "")
	case !utf8.ValidString(n.Text+n.Category) || strings.ContainsRune(n.Text+n.Category, utf8.RuneError):
		return n, refuse("the text is garbled", "write the real characters in place of U+FFFD")
	case utf8.RuneCountInString(n.Text) > LongestText:
		return n, refuse(fmt.Sprintf("the text is over %d characters", LongestText), "remember one fact at a time")
	case utf8.RuneCountInString(n.Category) > longestName:
		return n, refuse(fmt.Sprintf("the category is over %d characters", longestName), "give a heading, such as Preferences")
	case !slices.Contains(importances, n.Importance):
		return n, refuse("that is no importance", "give high, medium or low")
	}
	return n, nil
}

func isWordly(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\ufeff'
	}), " ")
}

func without(s, signs string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(signs, r) {
			return ' '
		}
		return r
	}, s)
}

// literal spells a line so that Markdown and the hosts take all of it for text.
func literal(line string) string {
	line = regexp.MustCompile("^(#+( |$)|>|[-+*] |```|~~~|<[^!]|\\[[ xX]\\]|\\[[^\\]]*\\]:)").ReplaceAllString(line, `\$0`)
	line = regexp.MustCompile(`^(\d+)([.)] )`).ReplaceAllString(line, `$1\$2`)
	// Hosts load the file that follows an @ in their instructions.
	mention := regexp.MustCompile(`(^| )@`)
	line = outsideCode(line, func(prose string) string {
		return strings.ReplaceAll(mention.ReplaceAllString(prose, `$1\@`), "<!", `<\!`)
	})
	if _, hasImportance := markdown.ParseEntry("- [host] " + line); hasImportance {
		line = strings.NewReplacer("|", "&#124;", "｜", "&#65372;").Replace(line)
	}
	return line
}

// outsideCode respells all of a line but its code spans, where a backslash would show.
func outsideCode(line string, respell func(string) string) string {
	var out strings.Builder
	ticks, done := regexp.MustCompile("`+").FindAllStringIndex(line, -1), 0
	for i, open := range ticks {
		if backslashes := open[0] - len(strings.TrimRight(line[:open[0]], `\`)); open[0] < done {
			continue
		} else if backslashes%2 == 1 {
			break // Hosts differ on what is code from here on.
		}
		if at := slices.IndexFunc(ticks[i+1:], func(run []int) bool { return run[1]-run[0] == open[1]-open[0] }); at >= 0 {
			end := ticks[i+1+at][1]
			out.WriteString(respell(line[done:open[0]]) + line[open[0]:end])
			done = end
		}
	}
	return out.String() + respell(line[done:])
}

// sameText reports whether two lines say the same, whatever their case, format and full stop.
func sameText(a, b string) bool {
	gist := func(line string) string { return strings.TrimRight(markdown.Gist("- "+text.Legible(line)), ".。") }
	return strings.EqualFold(gist(a), gist(b))
}

// says reports whether an entry or a line of the document is the note's text.
func (n Note) says(doc *markdown.Document) bool {
	escaped := literal(n.Text)
	return slices.ContainsFunc(doc.Unwrapped().Lines, func(line markdown.Line) bool {
		entry, _ := markdown.ParseEntry(text.Legible(line.Key))
		return (line.Entry || line.Kind == markdown.Paragraph) && (sameText(entry.Text, n.Text) || sameText(entry.Text, escaped))
	})
}
