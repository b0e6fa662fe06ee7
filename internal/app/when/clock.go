package when

import (
	"slices"
	"strings"
	"time"
)

// clock is a time of day. Its zone is nil unless the text gave one.
type clock struct {
	hour, minute, second int
	zone                 *time.Location
}

var (
	clockLayouts = []string{"15:04:05", "15:04", "3:04:05pm", "3:04:05 pm", "3:04pm", "3:04 pm", "3pm", "3 pm"}
	zoneLayouts  = []string{"", "Z07:00", "Z0700", " Z07:00", " Z0700"}
)

// cutClock takes the time of day out of the words, wherever it stands.
func cutClock(words []string) (rest []string, found *clock) {
	for start := range words {
		for end := len(words); end > start; end-- {
			if found = readClock(strings.Join(words[start:end], " ")); found != nil {
				return slices.Concat(words[:start], words[end:]), found
			}
		}
	}
	return words, nil
}

func readClock(text string) *clock {
	text = strings.NewReplacer("utc", "Z", "gmt", "Z", "z", "Z").Replace(text)
	for _, layout := range clockLayouts {
		for _, zone := range zoneLayouts {
			at, err := time.ParseInLocation(layout+zone, text, time.UTC)
			if err != nil {
				continue
			}
			found := &clock{hour: at.Hour(), minute: at.Minute(), second: at.Second()}
			if zone != "" {
				found.zone = at.Location()
			}
			return found
		}
	}
	return nil
}

// partOfDay is a range of hours, which may run on past midnight.
type partOfDay struct{ from, to int }

var (
	wholeDay   = partOfDay{0, 24}
	partsOfDay = map[string]partOfDay{"morning": {0, 12}, "midday": {11, 14}, "afternoon": {12, 18}, "evening": {17, 24}, "night": {17, 30}}
)

func cutPartOfDay(words []string) (rest []string, part partOfDay) {
	for i, word := range words {
		if part, found := partsOfDay[word]; found {
			return slices.Concat(words[:i], words[i+1:]), part
		}
	}
	return words, wholeDay
}

// on returns that part of a day or, given a clock, the instant in it: 6:00 in the evening is 18:00.
func (p partOfDay) on(day time.Time, at *clock) (span Span, ok bool) {
	moment := func(c clock) time.Time {
		if c.zone == nil {
			c.zone = day.Location()
		}
		return time.Date(day.Year(), day.Month(), day.Day(), c.hour, c.minute, c.second, 0, c.zone).In(day.Location())
	}
	if at == nil {
		return Span{moment(clock{hour: p.from}), moment(clock{hour: p.to, second: -1})}, true
	}
	inPart := *at
	for inPart.hour < p.from {
		inPart.hour += 12
	}
	return Span{moment(inPart), moment(inPart)}, inPart.hour <= p.to
}
