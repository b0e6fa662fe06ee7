package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/relic-sync/relic-sync/internal/model/text"
	"golang.org/x/text/unicode/norm"
)

// Wording is a text as pins are compared: its words and signs with a space around each,
// whatever its white space, wrapping and emphasis were.
type Wording string

// WordingOf reads a file, or a pin's text.
func WordingOf(data []byte) Wording {
	var out strings.Builder
	for line := range text.Lines(text.Of(data)) {
		inWord := false
		for _, r := range norm.NFC.String(unformatted(text.Legible(text.Key(line)))) {
			if unicode.IsSpace(r) {
				inWord = false
				continue
			}
			joins := joinsWord(r)
			if !inWord || !joins {
				out.WriteByte(' ')
			}
			out.WriteRune(r)
			inWord = joins
		}
	}
	return Wording(out.String() + " ")
}

// unformatted drops a line's bullet, quote markers, emphasis marks and escapes. Unlike Gist it gives the same words
// however the line is wrapped. A number stays, since it may be a date's.
func unformatted(key string) string {
	if _, rest := cutQuotes(key); leadingDigits(rest) > 0 {
		return formatMarks.Replace(rest)
	}
	return formatMarks.Replace(stripMarkers(key))
}

var formatMarks = strings.NewReplacer("*", "", "_", "", "`", "", `\`, "")

// joinsWord is false in the scripts that have no spaces, where a line may be wrapped after any character.
func joinsWord(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return r < firstCJKRune && unicode.In(r, unicode.L, unicode.M, unicode.Nd) && !unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// IsEmpty reports whether the text had nothing but white space and formatting.
func (w Wording) IsEmpty() bool { return w == " " }

// Has reports whether the words of pinned are there, whole and in order.
func (w Wording) Has(pinned string) bool {
	return strings.Contains(string(w), string(WordingOf([]byte(pinned))))
}

// Repeats reports whether they are there more than once.
func (w Wording) Repeats(pinned string) bool {
	words := string(WordingOf([]byte(pinned)))
	return strings.Index(string(w), words) != strings.LastIndex(string(w), words)
}

// LostPins returns those of the pinned texts that old has and next lacks.
func LostPins(pinned []string, old, next []byte) []string {
	if len(pinned) == 0 || bytes.HasSuffix(old, []byte("\n")) && bytes.HasPrefix(next, old) {
		return nil
	}
	lacking := slices.DeleteFunc(slices.Clone(pinned), WordingOf(next).Has)
	if len(lacking) == 0 {
		return nil
	}
	before := WordingOf(old)
	return slices.DeleteFunc(lacking, func(words string) bool { return !before.Has(words) })
}
