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
		span, err := Parse(text, now)
		require.NoError(t, err, text)
		assert.Equal(t, want, span.End.Format(time.DateTime), text)
	}
	for _, text := range []string{"", "ago", "soon", "2026-02-30", "2026-04-15 25:00", "2 parsecs ago", "-2h", "1a2b3c4", "2h later", "12d", "1234d", "1d2d34d"} {
		_, err := Parse(text, now)
		assert.Equal(t, text == "12d", err == nil, text)
	}
}

func TestADayStartsAtMidnight(t *testing.T) {
	span, _ := Parse("yesterday", time.Date(2026, 1, 1, 0, 5, 0, 0, time.UTC))
	assert.Equal(t, time.Date(2025, 12, 31, 0, 0, 0, 0, time.UTC), span.Start)
}

// thursday is 21 May 2026.
var thursday = time.Date(2026, 5, 21, 10, 30, 0, 0, time.FixedZone("", 8*3600))

func TestPeriods(t *testing.T) {
	for want, spellings := range map[[2]string][]string{
		{"2026-04-15", "2026-04-15"}: {"15 April 2026", "Apr 15, 2026", "April 15th", "the 15th of April", "15-Apr-2026", "Apr. 15", "2026 Apr 15",
			"Wednesday 2026-04-15", "Wed, 15 Apr 2026", "15/04/2026", "4/15/2026", "15.4.2026", "4/15", "4月15日", "四月十五号", "今年4月15日",
			"二〇二六年四月十五日", "2026年4月15日 星期三", "２０２６－０４－１５", "2026 年 4 月 15 日"},
		{"2026-04-04", "2026-04-04"}: {"04/04/2026"},
		{"2026-04-03", "2026-04-03"}: {"Friday 03/04/2026"},
		{"2025-12-22", "2025-12-22"}: {"Dec 22", "22 december", "12月22日", "去年12月22日"},
		{"2025-05-22", "2025-05-22"}: {"May 22"},
		{"2024-02-29", "2024-02-29"}: {"Feb 29"},
		{"2026-05-21", "2026-05-21"}: {"May 21", "today", "今天", "this thursday"},
		{"2026-05-19", "2026-05-19"}: {"前天", "the day before yesterday", "tues"},
		{"2026-05-18", "2026-05-18"}: {"last monday", "on Monday", "this monday", "周一", "本周一", "这个星期一", "大前天"},
		{"2026-05-14", "2026-05-14"}: {"last thursday"},
		{"2026-05-11", "2026-05-11"}: {"上周一", "上個禮拜一", "monday last week"},
		{"2026-05-17", "2026-05-17"}: {"上周日", "上星期天"},
		{"2026-05-18", "2026-05-24"}: {"this week", "本周", "这周"},
		{"2026-05-11", "2026-05-17"}: {"last week", "上周", "上个星期"},
		{"2026-05-04", "2026-05-10"}: {"the week before last", "上上周"},
		{"2026-05-01", "2026-05-31"}: {"this month", "May", "本月", "这个月"},
		{"2026-04-01", "2026-04-30"}: {"last month", "April", "April 2026", "2026-04", "上个月", "4月", "2026年4月"},
		{"2025-01-01", "2025-12-31"}: {"last year", "去年"},
	} {
		for _, text := range spellings {
			span, err := Parse(text, thursday)
			if assert.NoError(t, err) {
				assert.Equal(t, want[0]+" 00:00:00 "+want[1]+" 23:59:59", span.Start.Format(time.DateTime)+" "+span.End.Format(time.DateTime), text)
			}
		}
	}
}

func TestInstants(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-05-21 10:30:00": {"just now", "现在"},
		"2026-05-21 10:00:00": {"half an hour ago", "30 minutes ago", "半小时前", "三十分钟前", "this morning at 10am", "上午十点"},
		"2026-05-21 09:00:00": {"一个半小时前", "1 hour, 30 minutes ago"},
		"2026-05-21 08:30:00": {"两小时前", "2个小时以前", "two hours ago", "the last 2 hours"},
		"2026-05-21 01:00:00": {"last night at 1am", "凌晨1点"},
		"2026-05-21 00:00:00": {"midnight"},
		"2026-05-20 12:00:00": {"noon", "yesterday at noon", "中午", "昨天中午12点"},
		"2026-05-20 18:00:00": {"yesterday at 6pm", "6 p.m. yesterday", "昨天下午6点", "昨晚六点", "昨天18:00", "a day ago at 6pm"},
		"2026-05-18 10:30:00": {"3天前", "三天前"},
		"2026-05-14 10:30:00": {"一周前", "1个星期前", "past week"},
		"2026-05-11 15:05:00": {"上周一下午三点零五分"},
		"2026-02-21 10:30:00": {"三个月前"},
		"2025-05-21 10:30:00": {"一年前"},
		"2026-04-15 18:30:00": {"on 2026-04-15 18:30", "at 2026-04-15 18:30:00", "Wednesday 2026-04-15 18:30:00", "2026-04-15 10:30 UTC",
			"April 15, 2026 at 6:30 PM", "Wed Apr 15 11:30:00 2026 +0100", "Wed, 15 Apr 2026 10:30:00 GMT", "4月15日晚上6点半", "4月15日 18:30"},
	} {
		for _, text := range spellings {
			span, err := Parse(text, thursday)
			if assert.NoError(t, err) {
				assert.Equal(t, want+" "+want, span.Start.Format(time.DateTime)+" "+span.End.Format(time.DateTime), text)
			}
		}
	}
}

func TestPartOfADay(t *testing.T) {
	span, err := Parse("yesterday afternoon", thursday)
	require.NoError(t, err)
	assert.Equal(t, "05-20 12:00:00 17:59:59", span.Start.Format("01-02 15:04:05 ")+span.End.Format(time.TimeOnly))
}

func TestWhatIsNoTime(t *testing.T) {
	for _, text := range []string{"dec", "feb12", "15dec", "2026", "20260415", "1234567", "HEAD", "dec22~1", "the sun is out", "at", "last",
		"31 April", "April 0", "2026-13", "13/13/2026", "03/04/26", "Monday 2026-04-15", "monday last month", "last week at 6pm", "next monday",
		"in 3 days", "6pm 7pm", "13月1日", "15日", "2026年", "三天后", "1.5"} {
		_, err := Parse(text, thursday)
		assert.ErrorContains(t, err, "not a time", text)
	}
}

func TestAnAmbiguousDateOffersBothReadings(t *testing.T) {
	_, err := Parse("03/04/2026", thursday)
	assert.EqualError(t, err, `"03/04/2026" is ambiguous: the day or the month may come first; give 2026-04-03 (3 April) or 2026-03-04 (4 March)`)
	_, err = Parse("3.4.2026 6pm", thursday)
	assert.ErrorContains(t, err, `"2026-04-03 18:00:00" (3 April) or "2026-03-04 18:00:00" (4 March)`)
}
