package markdown

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const clock = `(?:[T, ]*(?:at )?(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)? ?(?P<half>[ap]m)? ?(?P<zone>Z|[-+]\d\d:?\d\d)?)?`

var months = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")

// datePatterns are compiled when first needed, since hooks start this program for every tool call.
var datePatterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?)(?: ?[-/.月] ?(?P<day>\d\d?)日?` + clock + `)?`),
		regexp.MustCompile(`(?i)(?:\w+day,? +)?(?:(?P<day>\d\d?)\w{0,2} +)?\b(?P<month>` + strings.Join(months, "|") +
			`)[a-z]*\.?(?: +(?P<day>\d\d?)\w{0,2})?,? +(?P<year>\d{4})` + clock),
	}
})

// mostDateWords is how many words may go with a date: "Monday, 4 March 2030 at 8 am".
const mostDateWords = 4

// date is one that a text gives. Its time is zero if there is none.
type date struct {
	time     time.Time
	spelling string
}

func findDate(text string) date {
	for _, pattern := range datePatterns() {
		found := pattern.FindStringSubmatch(text)
		if found == nil {
			continue
		}
		parts := map[string]string{}
		for i, name := range pattern.SubexpNames() {
			parts[name] += strings.ToLower(found[i])
		}
		return date{timeOf(parts), found[0]}
	}
	return date{}
}

func timeOf(parts map[string]string) time.Time {
	number := func(name string) int {
		n, _ := strconv.Atoi(strings.Replace(parts[name], ":", "", 1)) // A part left out counts as 0.
		return n
	}
	hour := number("hour")
	if parts["half"] != "" {
		hour = hour%12 + 12*strings.Count(parts["half"], "p")
	}
	month := max(number("month"), slices.Index(months, parts["month"])+1)
	return time.Date(number("year"), time.Month(month), number("day"),
		hour-number("zone")/100, number("minute")-number("zone")%100, number("second"), 0, time.UTC)
}

// CompareDates compares the first dates in two lines. No date comes before any.
func CompareDates(a, b string) int { return findDate(a).time.Compare(findDate(b).time) }

// WithoutDate returns what is the same in all versions of a line that says when its file was last changed, or "" for
// any other line.
func WithoutDate(key string) string {
	if kind := bookkeepingOf(key, inHeader); kind == LastUpdated || kind == LastConsolidated {
		if date := findDate(key); date.spelling != "" {
			return Gist(strings.Replace(key, date.spelling, "0", 1)) + "\n"
		}
	}
	return ""
}
