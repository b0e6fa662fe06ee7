package when

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// leapGap is the most years between two leap days.
const leapGap = 8

var daysBack = map[string]int{"today": 0, "yesterday": 1, "day before yesterday": 2, "day before day before yesterday": 3}

// periods returns the days, weeks, months or years that text may name.
func periods(text string, now time.Time) []Span {
	words := strings.Fields(text)
	for i, word := range words {
		if weekday, ok := weekdayNamed(word); ok {
			return onWeekday(weekday, strings.Join(slices.Delete(words, i, i+1), " "), now)
		}
	}
	if back, ok := daysBack[text]; ok {
		return []Span{dayOf(now.AddDate(0, 0, -back))}
	}
	if found := match(`(this|last|before last) (week|month|year)`, text); found != nil {
		return []Span{periodBack(now, found[2], slices.Index([]string{"this", "last", "before last"}, found[1]))}
	}
	return dates(text, now)
}

// onWeekday finds a weekday in the week that rest names, or holds it against the date that rest is.
func onWeekday(weekday time.Weekday, rest string, now time.Time) (days []Span) {
	within := periods(rest, now)
	switch rest {
	case "", "last":
		within = []Span{{dayOf(now.AddDate(0, 0, -7)).Start, dayOf(now.AddDate(0, 0, -1)).End}}
	case "this":
		within = []Span{periodBack(now, "week", 0)}
	}
	for _, span := range within {
		day := dayOf(span.Start.AddDate(0, 0, int(weekday-span.Start.Weekday()+7)%7))
		if !day.Start.After(span.End) && day.Start.AddDate(0, 0, 7).After(span.End) {
			days = append(days, day)
		}
	}
	return days
}

// periodBack returns the week, month or year that is count before the current one. A week starts on Monday.
func periodBack(now time.Time, unit string, count int) Span {
	year, month, day := now.Date()
	switch unit {
	case "week":
		return period(year, month, day-int(now.Weekday()+6)%7-7*count, 0, 7, now.Location())
	case "month":
		return period(year, month-time.Month(count), 1, 1, 0, now.Location())
	}
	return period(year-count, time.January, 1, 12, 0, now.Location())
}

// period starts on a date, and lasts so many months and days.
func period(year int, month time.Month, day, months, days int, zone *time.Location) Span {
	return Span{time.Date(year, month, day, 0, 0, 0, 0, zone), time.Date(year, month+time.Month(months), day+days, 0, 0, 0, 0, zone).Add(-time.Second)}
}

func dayOf(moment time.Time) Span {
	return period(moment.Year(), moment.Month(), moment.Day(), 0, 1, moment.Location())
}

// dates reads a day or a month of the calendar. Two numbers that could each be the month have two readings.
func dates(text string, now time.Time) []Span {
	const year, day, month = `(\d{4}|this year|last year)`, `(\d\d?)(?:st|nd|rd|th)?`, `([a-z]{3,})\.?`
	if found := match(`(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?`, text); found != nil {
		return date(found[1], found[2], found[3], now)
	}
	if found := match(`(\d\d?)[-/](\d\d?)|(\d\d?)[-/.](\d\d?)[-/.](\d{4})`, text); found != nil {
		a, b := found[1]+found[3], found[2]+found[4]
		return slices.Compact(append(date(found[5], b, a, now), date(found[5], a, b, now)...))
	}
	if found := match(day+`[-/. ]*`+month+`(?:[-/ ]`+year+`)?`, text); found != nil {
		return date(found[3], found[2], found[1], now)
	}
	if found := match(month+`(?:[-/ ]?`+day+`)?(?:[-/, ]`+year+`)?`, text); found != nil {
		return date(found[3], found[1], found[2], now)
	}
	if found := match(year+`[-/ ]`+month+`(?:[-/ ]`+day+`)?`, text); found != nil {
		return date(found[1], found[2], found[3], now)
	}
	return nil
}

// date returns a day if the calendar has it, or with no day the month. With no year it is the latest that has begun.
func date(yearText, monthText, dayText string, now time.Time) []Span {
	month, ok := monthNamed(monthText)
	if !ok {
		return nil
	}
	year, err := strconv.Atoi(yearText)
	if err != nil {
		year = now.Year() - strings.Count(yearText, "last")
	}
	day, months, days := 1, 1, 0
	if dayText != "" {
		day, _ = strconv.Atoi(dayText) // It was matched as digits.
		months, days = 0, 1
	}
	for back := 0; back == 0 || yearText == "" && back <= leapGap; back++ {
		span := period(year-back, month, day, months, days, now.Location())
		if span.End.Month() == month && (yearText != "" || !span.Start.After(now)) {
			return []Span{span}
		}
	}
	return nil
}

func monthNamed(word string) (time.Month, bool) {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) || strings.TrimPrefix(word, "0") == strconv.Itoa(int(month)) {
			return month, true
		}
	}
	return 0, false
}

func weekdayNamed(word string) (time.Weekday, bool) {
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		if abbreviates(strings.TrimSuffix(word, "."), weekday.String()) {
			return weekday, true
		}
	}
	return 0, false
}

func abbreviates(word, name string) bool {
	return len(word) >= len("mon") && strings.HasPrefix(strings.ToLower(name), word)
}
