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
	// stampKey is a key under which programs stamp front matter: "modified", "lastmod", "date updated", "created_at".
	stampKey = regexp.MustCompile(`(?i)^\W*(?:(?:last|date|time)[-_ ]?)*(?:mod(?:ified|ification)?|updated?|edit(?:ed)?|changed|creat(?:ed|ion)|` +
		`accessed|timestamp|mtime)(?:[-_ ]?(?:at|on|date|time))?\W*$|^\s*(?:最后)?(?:修改|更新|创建)(?:时间|日期|于)?$`)
)

// The fields with which a host registers itself.
const (
	platformField = iota + 1
	firstConnectedField
)

var hostLabels = map[string]int{
	"platform": platformField, "平台": platformField, "first connected": firstConnectedField, "首次接入": firstConnectedField,
}

// fillerWords say of themselves that they are no value, so they are placeholders wherever they stand.
var fillerWords = strings.Split("tbd|tba|todo|unset|not set|none yet|nothing yet|yyyy-mm-dd|...|(optional)|"+
	"待定|待填|待填写|待补充|未填写|未设置|暂无|（可选）", "|")

// mayBeHeader spares nearly every line the cost of lookUp.
func mayBeHeader(label string) bool {
	return hasHeaderBytes(label) && containsAny(strings.ToLower(label), "entries", "updated", "consolidated", "条目数", "上次整理", "最后更新")
}

// hasHeaderBytes looks in one pass for a piece of each of those words: "ntr", "dat", and the start of 数, 整 and 更.
func hasHeaderBytes(label string) bool {
	const lowerCase = 0x202020
	var last uint32
	for i := range len(label) {
		last = last<<8 | uint32(label[i])
		if three, two := last&0xffffff|lowerCase, last&0xffff; three == 'n'<<16|'t'<<8|'r' || three == 'd'<<16|'a'<<8|'t' || two == 0xe695 || two == 0xe69b {
			return true
		}
	}
	return false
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
