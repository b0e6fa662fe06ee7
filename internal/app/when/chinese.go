package when

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// chineseWords are tried in order at each place, so a word comes before those that it starts with.
var chineseWords = []string{
	"现在", " now ", "刚才", " now ", "刚刚", " now ",
	"今天", " today ", "今日", " today ", "昨天", " yesterday ", "昨日", " yesterday ",
	"前天", " day before yesterday ", "大前天", " day before day before yesterday ",
	"今早", " this morning ", "今晚", " tonight ", "昨晚", " last night ", "今年", " this year ", "去年", " last year ", "前年", " before last year ",
	"凌晨", " morning ", "早上", " morning ", "早晨", " morning ", "上午", " morning ", "中午", " midday ",
	"下午", " afternoon ", "傍晚", " evening ", "晚上", " night ", "午夜", " midnight ",
	"上上", " before last ", "上", " last ", "这", " this ", "本", " this ",
	"秒钟", " seconds ", "秒", " seconds ", "分钟", " minutes ", "分", " minutes ", "小时", " hours ", "钟头", " hours ",
	"天", " days ", "周", " week ", "个月", " month ",
	"以前", " ago ", "之前", " ago ", "前", " ago ", "个", "", "的", " ",
}

var chineseRewrites = []rewrite{
	{`(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?: ?[日号]|\b)(?:t(\d|$))?`, " $1-$2-$3 $4"},
	{`(\d{4}) ?年 ?(\d\d?) ?月份?`, " $1-$2 "},
	// 15日, 4月 and 2026年 are dates, not lengths of time.
	{`^(\d+) ?日前`, "${1}天前"},
	{`([上这本])月`, "${1}个月"},
	{`\b(\d\d?) ?年`, "$1 years "},
	{`(\d+) ?个半(?:小时|钟头)`, "${1}h30m"},
	{`半个?(?:小时|钟头)`, "30m"},
	{`半天`, "12h"},
	{`半个月`, "15d"},
	{`半年`, "6mo"},
	{`(\d\d?) ?[点时]半`, " $1:30 "},
	{`(\d\d?) ?[点时] ?(\d\d)分?`, " $1:$2 "},
	{`(\d\d?) ?[点时] ?(\d)分?`, " $1:0$2 "},
	{`(\d\d?) ?[点时][钟整]?`, " $1:00 "},
}

// fromChinese puts the Chinese in text into English.
func fromChinese(text string) string {
	text = strings.NewReplacer("星期", "周", "礼拜", "周", "禮拜", "周", "週", "周", "兩", "二", "两", "二", "〇", "零",
		"個", "个", "這", "这", "時", "时", "鐘", "钟", "點", "点", "號", "号", "現", "现", "剛", "刚").Replace(text)
	// A weekday has a numeral in its name, so it goes before the numbers. 上周一 is in last week, unlike "last Monday".
	text = replaceEach(text, `(?:(上上|上|这|本)个?)?周([日天一二三四五六])`, func(found []string) string {
		weekday := " " + strings.ToLower(time.Weekday(number(found[2])).String()) + " "
		if found[1] == "" {
			return weekday
		}
		return weekday + found[1] + "周"
	})
	text = replaceEach(text, `[零一二三四五六七八九十百]+`, func(found []string) string { return strconv.Itoa(number(found[0])) })
	text = replaceEach(rewritten(text, chineseRewrites), `\b(1[0-2]|0?[1-9]) ?月份?(?: ?(\d\d?)(?: ?[日号]|$| ))?`, func(found []string) string {
		month, _ := monthNamed(found[1]) // The pattern has no other numbers.
		return " " + strings.ToLower(month.String()) + " " + found[2] + " "
	})
	return strings.NewReplacer(chineseWords...).Replace(text)
}

// number reads 二十五 as well as 二零二六. Any other character counts as 0, which is Sunday's number.
func number(numeral string) int {
	total, digits := 0, 0
	for _, r := range numeral {
		switch r {
		case '十':
			total, digits = total+10*max(digits, 1), 0
		case '百':
			total, digits = total+100*max(digits, 1), 0
		default:
			digits = 10*digits + slices.Index([]rune("一二三四五六七八九"), r) + 1
		}
	}
	return total + digits
}

func replaceEach(text, pattern string, with func(groups []string) string) string {
	compiled := regexp.MustCompile(pattern)
	return compiled.ReplaceAllStringFunc(text, func(found string) string { return with(compiled.FindStringSubmatch(found)) })
}
