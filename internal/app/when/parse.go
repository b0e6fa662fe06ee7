// Package when reads the ways a person names a time.
package when

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Examples shows what may be typed, for help and errors.
const Examples = `a commit, 2026-04-15, "15 April 18:30", yesterday, "last week" or "2h ago"`

// mostWords bounds the search for a time of day among the words.
const mostWords = 12

// Format writes a time as Parse reads it.
func Format(moment time.Time) string { return moment.Local().Format(time.DateTime) }

// Span is a period such as a day or a week, from its first second to its last, or one instant.
type Span struct{ Start, End time.Time }

// Parse reads a date, a period, a time or a distance from now, in now's time zone unless the text has its own.
// Every word must be understood, and what could be a commit's id is no time, but for a short distance such as 12d.
func Parse(text string, now time.Time) (Span, error) {
	spans := readings(normalize(text), now)
	switch len(spans) {
	case 0:
		return Span{}, brain.Refuse("", fmt.Sprintf("%q is not a time that I understand", text), "give "+Examples)
	case 1:
		return spans[0], nil
	}
	return Span{}, brain.Refuse("", fmt.Sprintf("%q is ambiguous: the day or the month may come first", text),
		"give "+spans[0].choice()+" or "+spans[1].choice())
}

// choice spells a day or an instant so that it has one reading.
func (s Span) choice() string {
	if s.Start.Equal(s.End) {
		return s.Start.Format(`"2006-01-02 15:04:05" (2 January)`)
	}
	return s.Start.Format("2006-01-02 (2 January)")
}

// readings returns all that normalized text may mean.
func readings(text string, now time.Time) []Span {
	if text == "now" {
		return []Span{{now, now}}
	}
	if then, ok := Ago(text, now); ok && match(`[0-9a-f]{5,}`, text) == nil {
		return []Span{{then, then}}
	}
	words := strings.Fields(text)
	if match(`[0-9a-f]*`, text) != nil || len(words) > mostWords {
		return nil
	}
	words, clock := cutClock(words)
	words, part := cutPartOfDay(words)
	date := strings.Join(words, " ")
	if clock == nil && part == wholeDay {
		return periods(date, now)
	}
	days := periods(date, now)
	if then, ok := Ago(date, now); ok && strings.HasSuffix(date, "ago") {
		days = []Span{dayOf(then)}
	} else if date == "" {
		days = []Span{dayOf(now)}
	}
	var spans []Span
	for _, day := range days {
		span, ok := part.on(day.Start, clock)
		if date == "" && span.Start.After(now) {
			span = Span{span.Start.AddDate(0, 0, -1), span.End.AddDate(0, 0, -1)}
		}
		if ok && day.End.Equal(dayOf(day.Start).End) {
			spans = append(spans, span)
		}
	}
	return spans
}

// match returns the groups of a pattern that matches all of text, or nil. Patterns are compiled when they are used,
// since hooks start this program for every tool call and read no times.
func match(pattern, text string) []string {
	return regexp.MustCompile(`^(?:` + pattern + `)$`).FindStringSubmatch(text)
}
