package when

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A rewrite replaces each match of a pattern, whose groups are $1, $2 and so on.
type rewrite struct{ pattern, with string }

var englishRewrites = []rewrite{
	{`\b(\d{4}[-/.]\d\d?[-/.]\d\d?)t(\d|$)`, "$1 $2"},
	{`(:\d\d) (\d{4}) ([+-]\d{4})$`, "$1 $3 $2"}, // git puts the year before the zone.
	{`,( |$)|\b(?:on|at|of|in the|the|since)\b`, " "},
	{`([ap])\.m\.?`, "${1}m"},
	{`\b(?:just|right) now\b`, "now"},
	{`\b(?:12 )?noon\b|^midday$`, "12:00"},
	{`\b(?:12 )?midnight\b`, "0:00"},
	{`\bhalf an hour\b`, "30m"},
	{`\btonight\b`, "today night"},
	{`\blast (night|evening)\b`, "yesterday $1"},
	{`\bthis (morning|afternoon|evening)\b`, "today $1"},
	{`\b(week|month|year) before last\b`, "before last $1"},
	{`^(?:last|past) (\d+ ?[a-z]+)$`, "$1"},
	{`^last (minute|hour)$|^past ([a-z]+)$`, "1 $1$2"},
}

var numberWords = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")

// normalize brings text into the one vocabulary that the parser reads: lower-case English, digits, and single spaces.
func normalize(text string) string {
	words := strings.Fields(fromChinese(strings.ToLower(norm.NFKC.String(text))))
	for i, word := range words {
		for number, name := range numberWords {
			if word == name {
				words[i] = strconv.Itoa(number)
			}
		}
	}
	return rewritten(strings.Join(words, " "), englishRewrites)
}

func rewritten(text string, rewrites []rewrite) string {
	for _, r := range rewrites {
		text = strings.Join(strings.Fields(regexp.MustCompile(r.pattern).ReplaceAllString(text, r.with)), " ")
	}
	return text
}
