// Package when reads the ways a person names a time.
package when

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Examples shows what may be typed, for help and errors.
const Examples = `a commit, 2026-04-15, "2026-04-15 18:30", yesterday or "2h ago"`

// Format writes a time as Parse reads it.
func Format(moment time.Time) string { return moment.Local().Format(time.DateTime) }

// Span is a whole day, or one instant.
type Span struct{ Start, End time.Time }

var (
	datePattern     = regexp.MustCompile(`^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:t| |$)`)
	quantityPattern = regexp.MustCompile(`^(\d{1,5}|an? )\s*([a-z]+)[, ]*`)
	// idPattern keeps a commit such as 12d345d from being read as a number of days.
	idPattern    = regexp.MustCompile(`^[0-9a-f]{5,}$`)
	clockLayouts = []string{"15:04:05", "15:04", "3:04pm", "3:04 pm", "3pm", "3 pm"}
	zoneLayouts  = []string{"Z07:00", "Z0700", " Z07:00", " Z0700"}
)

// Parse reads a date, a time or a distance from now, in now's time zone unless the text has its own.
func Parse(text string, now time.Time) (span Span, ok bool) {
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	if text == "now" {
		return Span{now, now}, true
	}
	if then, ok := Ago(text, now); ok && !idPattern.MatchString(text) {
		return Span{then, then}, true
	}
	day, clock, dated := cutDay(text, now)
	if dated && clock == "" {
		return Span{day, day.AddDate(0, 0, 1).Add(-time.Second)}, true
	}
	instant, ok := onDay(day, clock)
	if !dated && instant.After(now) {
		instant = instant.AddDate(0, 0, -1)
	}
	return Span{instant, instant}, ok
}

// cutDay returns the start of the day that text begins with, or else of today, and the rest of text.
func cutDay(text string, now time.Time) (day time.Time, rest string, found bool) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	if match := datePattern.FindStringSubmatch(text); match != nil {
		if day, err := time.ParseInLocation("2006-1-2", strings.Join(match[1:], "-"), now.Location()); err == nil {
			return day, text[len(match[0]):], true
		}
	}
	word, rest, _ := strings.Cut(text, " ")
	switch word {
	case "today", "今天":
		return today, rest, true
	case "yesterday", "昨天":
		return today.AddDate(0, 0, -1), rest, true
	}
	for back := 1; back <= 7; back++ {
		if day := today.AddDate(0, 0, -back); strings.EqualFold(word, day.Weekday().String()) {
			return day, rest, true
		}
	}
	return today, text, false
}

func onDay(day time.Time, clock string) (time.Time, bool) {
	for _, layout := range clockLayouts {
		if at, err := time.Parse(layout, clock); err == nil {
			return time.Date(day.Year(), day.Month(), day.Day(), at.Hour(), at.Minute(), at.Second(), 0, day.Location()), true
		}
		for _, zone := range zoneLayouts {
			text := day.Format(time.DateOnly) + " " + strings.NewReplacer("utc", "Z", "z", "Z").Replace(clock)
			if at, err := time.Parse(time.DateOnly+" "+layout+zone, text); err == nil {
				return at.In(day.Location()), true
			}
		}
	}
	return time.Time{}, false
}

// Ago goes back from now by a distance such as "6mo", "1h30m" or "3 days ago".
func Ago(text string, now time.Time) (then time.Time, ok bool) {
	text = strings.TrimSuffix(strings.ToLower(text), "ago")
	for then = now; text != ""; {
		match := quantityPattern.FindStringSubmatch(text)
		if match == nil {
			return then, false
		}
		count, err := strconv.Atoi(match[1])
		if err != nil {
			count = 1 // "an hour"
		}
		if then, ok = stepBack(then, count, match[2]); !ok {
			break
		}
		text = text[len(match[0]):]
	}
	return then, ok
}

func stepBack(from time.Time, count int, unit string) (time.Time, bool) {
	switch unit {
	case "s", "sec", "secs", "second", "seconds":
		return from.Add(-time.Duration(count) * time.Second), true
	case "m", "min", "mins", "minute", "minutes":
		return from.Add(-time.Duration(count) * time.Minute), true
	case "h", "hr", "hrs", "hour", "hours":
		return from.Add(-time.Duration(count) * time.Hour), true
	case "d", "day", "days":
		return from.AddDate(0, 0, -count), true
	case "w", "week", "weeks":
		return from.AddDate(0, 0, -7*count), true
	case "mo", "month", "months":
		return monthsBack(from, count), true
	case "y", "year", "years":
		return monthsBack(from, 12*count), true
	}
	return from, false
}

// monthsBack makes three months before 31 May the end of February, where AddDate would run on into March.
func monthsBack(from time.Time, count int) time.Time {
	then := from.AddDate(0, -count, 0)
	if then.Day() != from.Day() {
		return then.AddDate(0, 0, -then.Day())
	}
	return then
}
