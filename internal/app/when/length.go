package when

import (
	"strings"
	"time"
)

var lengthRewrites = []rewrite{{`^for |\band\b`, " "}, {`^half a day$`, "12h"}}

// Length reads how long something is to last, such as "30m", "1.5h", "90 minutes" or "两小时".
func Length(text string, now time.Time) (length time.Duration, ok bool) {
	text = rewritten(normalize(text), lengthRewrites)
	// Ago takes no fractions.
	if found := match(`(\d+\.\d+) ?([a-z]+)`, text); found != nil {
		unit, ok := Length("1"+found[2], now)
		hours, err := time.ParseDuration(found[1] + "h")
		return time.Duration(hours.Hours() * float64(unit)).Round(time.Second), ok && err == nil && hours > 0
	}
	then, ok := Ago(text, now.UTC())
	return now.Sub(then), ok && then.Before(now) && !strings.HasSuffix(text, "ago")
}
