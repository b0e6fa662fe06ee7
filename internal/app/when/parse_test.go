package when

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParse(t *testing.T) {
	now := time.Date(2026, 5, 31, 10, 30, 0, 0, time.FixedZone("", 8*3600)) // A Sunday.
	for text, want := range map[string]string{
		"now":                          "2026-05-31 10:30:00",
		"2026-04-15":                   "2026-04-15 23:59:59",
		"2026/4/5":                     "2026-04-05 23:59:59",
		"2026年4月5日":                    "2026-04-05 23:59:59",
		" 2026-04-15  18:30 ":          "2026-04-15 18:30:00",
		"2026-04-15T18:30:07":          "2026-04-15 18:30:07",
		"2026-04-15T18:30:07Z":         "2026-04-16 02:30:07",
		"2026-04-15T18:30:07.25-02:00": "2026-04-16 04:30:07",
		"2026-04-15 18:30:07 +0100":    "2026-04-16 01:30:07",
		"2026-04-15 18:30 UTC":         "2026-04-16 02:30:00",
		"Yesterday":                    "2026-05-30 23:59:59",
		"yesterday 6pm":                "2026-05-30 18:00:00",
		"sunday":                       "2026-05-24 23:59:59",
		"9:15":                         "2026-05-31 09:15:00",
		"22:00":                        "2026-05-30 22:00:00",
		"2h ago":                       "2026-05-31 08:30:00",
		"1h30m":                        "2026-05-31 09:00:00",
		"an hour ago":                  "2026-05-31 09:30:00",
		"3 days ago":                   "2026-05-28 10:30:00",
		"3mo":                          "2026-02-28 10:30:00",
		"1 year ago":                   "2025-05-31 10:30:00",
	} {
		span, ok := Parse(text, now)
		require.True(t, ok, text)
		assert.Equal(t, want, span.End.Format(time.DateTime), text)
	}
	for _, text := range []string{"", "ago", "soon", "2026-02-30", "2026-04-15 25:00", "2 parsecs ago", "-2h", "1a2b3c4", "2h later", "12d", "1234d", "1d2d34d"} {
		_, ok := Parse(text, now)
		assert.Equal(t, text == "12d", ok, text)
	}
}

func TestADayStartsAtMidnight(t *testing.T) {
	span, _ := Parse("yesterday", time.Date(2026, 1, 1, 0, 5, 0, 0, time.UTC))
	assert.Equal(t, time.Date(2025, 12, 31, 0, 0, 0, 0, time.UTC), span.Start)
}
