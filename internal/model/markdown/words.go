package markdown

import (
	"regexp"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// The words that brains use, in English and Chinese. The rest of the package goes by structure.

var bookkeepingLabels = map[string]Bookkeeping{
	"entries": Entries, "当前条目数": Entries,
	"last consolidated": LastConsolidated, "上次整理": LastConsolidated, "上次整理时间": LastConsolidated,
	"last updated": LastUpdated, "最后更新": LastUpdated, "最后更新时间": LastUpdated, "最后更新日期": LastUpdated,
	"status": Status, "状态": Status,
	"notes": Notes, "备注": Notes,
}

var (
	countValue = regexp.MustCompile(`(?i)^[~约 ]*\d[\d,]*[*_ ]*(?:条|entries|entry|items|total)?[*_ .。]*(?:[(（].*[)）])?$`)
	// bareStamp is a date line with no colon.
	bareStamp = regexp.MustCompile(`(?i)^[*_ ]*(last updated|last consolidated|最后更新|上次整理)[*_ ]*(?:on|于)? *\d{4}[-/.年][\d-/.:年月日 T]+[*_ 。]*$`)
	fullDate  = regexp.MustCompile(`\d{4} ?[-/.年] ?\d{1,2} ?[-/.月] ?\d`)
	dateValue = regexp.MustCompile(`(?i)^(?:\d|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*[ .,]+(?:\d|[a-z]+ \d))`)
)

// The fields with which a host registers itself.
const (
	platformField = iota + 1
	firstConnectedField
)

var hostLabels = map[string]int{
	"platform": platformField, "平台": platformField, "first connected": firstConnectedField, "首次接入": firstConnectedField,
}

// fillerWords are placeholders wherever they stand, bare or in brackets.
var fillerWords = strings.Split("tbd|tba|todo|optional|required|unset|not set|none yet|nothing yet|empty|placeholder|"+
	"yyyy-mm-dd|...|待定|待填|待填写|待补充|未填写|未设置|可选|选填|必填|暂无", "|")

// hint is a placeholder only as the value of a field: "_(pick one)_", "[your name]".
var hint = regexp.MustCompile(`(?i)^(?:[*_ ]*[*_][(（].*[)）][*_][*_ ]*|[*_ ]*[(（\[<](?:your|fill|pick|choose|insert|enter|name|填|请)[^()（）]*[)）\]>][*_ ]*)$`)

// mayBeHeader spares nearly every line the cost of lookUp.
func mayBeHeader(label string) bool {
	return containsAny(strings.ToLower(label), "entries", "updated", "consolidated", "条目数", "上次整理", "最后更新")
}

func isRegistryTitle(title string) bool {
	return strings.Contains(text.Legible(title), "躯壳列表") || strings.Contains(strings.ToLower(title), "agent registry")
}

func isFreeZoneTitle(title string) bool {
	return strings.Contains(text.Legible(title), "自由区域") || strings.Contains(strings.ToLower(title), "free zone")
}

func isImportanceLabel(label string) bool {
	const english = "importance"
	return strings.HasPrefix(label, "重要度") || strings.EqualFold(label[:min(len(label), len(english))], english)
}
