package when

import (
	"strconv"
	"strings"
	"time"
)

// Ago goes back from now by a distance such as "6mo", "1h30m" or "3 days ago".
func Ago(text string, now time.Time) (then time.Time, ok bool) {
	text = strings.TrimSuffix(strings.ToLower(text), "ago")
	for then = now; text != ""; {
		found := match(`(\d{1,5}|an? )\s*([a-z]+)[, ]*(.*)`, text)
		if found == nil {
			return then, false
		}
		count, err := strconv.Atoi(found[1])
		if err != nil {
			count = 1 // "an hour"
		}
		if then, ok = stepBack(then, count, found[2]); !ok {
			break
		}
		text = found[3]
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
