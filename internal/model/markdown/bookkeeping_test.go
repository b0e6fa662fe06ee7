package markdown

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBookkeeping(t *testing.T) {
	for want, keys := range map[Bookkeeping][]string{
		Entries:          {"*Entries: 4*", "EnTries: 4", "> **Entries**: 12", "_当前条目数 / Entries: 0_", "**当前条目数：** 7 条", "Entries: 4 | Last updated: today", "*Entries: 4 live, 30 archived*", "_Entries: none_", "*\xb5\xb1\xc7\xb0\xcc\xf5\xc4\xbf\xca\xfd\xa3\xba4*"},
		LastConsolidated: {"*上次整理 / Last consolidated: 从未 / Never*", "上次整理：尚未整理", "- Last Consolidated: 2030-01-02", "*上次整理：还没有整理过*"},
		LastUpdated: {
			"_Last updated: March 3, 2030 (added the roof)_", "<!-- last updated: 2030-01-02 -->", "last_updated: '2030-01-02'",
			"最后更新：2030年1月2日", "| Last updated | 2030-01-02 |", "Last updated: 2030-01-02 by the desk agent after a long talk",
			"Last updated 2030-01-02", "*最后更新于 2030年1月2日*", "(Last updated: 2030-01-02)", "最后更新时间：2030-01-02", "Last updated: by Desk on 2030-01-02",
		},
		None: {
			"- Entries: 3 dogs were entered", "- Diary entries: 3", "- Last updated the router: 2030-01-02", "- Status: active",
			"- Last updated: 2030-01-02 [Desk] | Importance: low", "Last updated: the router, which broke the printer",
			"- Last updated: 2030-01-02 the router firmware and its keys", "- 最后更新：路由器固件，之后打印机坏了", "- 上次整理房间：周五",
			"Last updated the router on 2030-01-02", "- Last updated 2030-01-02", "**Entries:** the fair takes **dogs**",
		},
	} {
		for _, key := range keys {
			assert.Equal(t, want, parse(key).Lines[0].Bookkeeping, key)
		}
	}
}

func TestRegistryBookkeeping(t *testing.T) {
	for key, want := range map[string]Bookkeeping{
		"- **Status**: idle": Status, "- 状态 / Status: 活跃": Status, "- 备注：旧电脑": Notes,
		"- Platform: x": None, "- Notes: go in red [Desk] | Importance: low": None,
	} {
		assert.Equal(t, want, parse("## Agent Registry\n" + key).Lines[1].Bookkeeping, key)
	}
}

func TestRecountChangesOnlyTheNumber(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFF*当前条目数 / Entries: 1,200* \r\n- a\r\n- b": "\uFEFF*当前条目数 / Entries: 2* \r\n- a\r\n- b",
		"1. Entries: 1\n":             "1. Entries: 0\n",
		"Entries: {{count}}\n- a\n":   "Entries: {{count}}\n- a\n",
		"```\nEntries: 9\n```\n- a\n": "```\nEntries: 9\n```\n- a\n",
	} {
		assert.Equal(t, want, string(Recount([]byte(text))))
	}
	count, ok := parse("**Entries:** 1,200").StatedCount()
	assert.True(t, ok)
	assert.Equal(t, 1200, count)
}
