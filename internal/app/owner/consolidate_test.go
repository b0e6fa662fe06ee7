package owner

import (
	"fmt"
	"strings"
	"testing"

	ht "github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const firstArchive = "ARCHIVE/2026-04.raw.md"

func numbered(format string, from, to int) string {
	var text strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintf(&text, format, n)
	}
	return text.String()
}

func TestConsolidate(t *testing.T) {
	const (
		english = "# Memory\n\n*Entries: %d*\n*Last consolidated: %s*\n\n## Preferences\n\n### Food\n\n- Tea\n  - green\n\n## Events\n\n" +
			"- **Correction:** not coffee\n%s\n## Agent Registry\n\n### Wren (2026-01-01)\n- Status: active\n"
		chinese  = "# 记忆\n\n*当前条目数：%d*\n*上次整理：%s*\n\n## 决策\n\n- 用 SQLite\n\n## 事件\n\n- 更正：不是咖啡\n%s\n## 躯壳列表\n\n### 银手\n- 状态：活跃\n"
		acrs     = "# Memory\n\n*Entries: 0*\n\n## Key Learnings\n\n### 2020-01-01 — Decision: stay\nBecause.\n\n%s---\n"
		event    = "- Event %d [Wren] | Importance: low\n  with a sub-line\n"
		learning = "### 2026-01-%02d — A day\nSomething\nhappened.\n\n"
	)
	windows := func(content string) string {
		return string(text.UTF16LE.Encode(strings.ReplaceAll(content, "\n", "\r\n")))
	}
	all, latest := numbered(event, 1, 23), numbered(event, 4, 23)
	for name, c := range map[string]struct{ profile, before, want string }{
		"English": {profile.Relic, fmt.Sprintf(english, 25, "never", all), fmt.Sprintf(english, 22, "2026-04-15", latest)},
		"Chinese": {profile.Relic, fmt.Sprintf(chinese, 25, "尚未整理", all), fmt.Sprintf(chinese, 22, "2026-04-15", latest)},
		"UTF-16":  {profile.Relic, windows(fmt.Sprintf(english, 25, "never", all)), windows(fmt.Sprintf(english, 22, "2026-04-15", latest))},
		"dated paragraphs": {
			profile.ACRS, fmt.Sprintf(acrs, numbered(learning, 10, 25)+numbered(learning, 1, 9)),
			fmt.Sprintf(acrs, numbered(learning, 10, 25)+numbered(learning, 6, 9)),
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := ht.New(t, c.profile, ht.Files{"MEMORY.md": c.before})
			amendment, err := Consolidate(b.View, "MEMORY.md", nil, ht.Start)
			files := apply(t, b, amendment, err)
			assert.Equal(t, c.want, files["MEMORY.md"])
			assert.Equal(t, c.before, files[firstArchive])
			assert.Contains(t, files[indexPath], "| 2026-04.raw.md |")
			_, err = Consolidate(b.View, "MEMORY.md", nil, ht.Start)
			assert.ErrorAs(t, err, new(Nothing))
		})
	}
}

func TestEntriesOfHighImportanceStay(t *testing.T) {
	const important = "- Peanuts [Wren] | Importance: high\n- 花生 [银手] ｜ 重要度：高\n- 青霉素 | 重要度: 🔴 高\n- Bees | Importance: [high]\n- Wasps | **Importance:** HIGH\n" +
		"- A long one about penicillin [Wren] |\n  Importance: high\n- Latex\n  - Importance: critical\n"
	const others = "- High tide [Wren] | Importance: low\n- Sample [Wren] | Importance: high/medium/low\n- 高山 [银手] | 重要度：中\n"
	latest := numbered("- Event %d [Wren] | Importance: low\n", 1, LatestKept)
	b := ht.New(t, profile.Relic, ht.Files{"MEMORY.md": "## Events\n\n" + important + others + latest})
	amendment, err := Consolidate(b.View, "MEMORY.md", nil, ht.Start)
	assert.Equal(t, "## Events\n\n"+important+latest, apply(t, b, amendment, err)["MEMORY.md"])
}

func TestTheLatestEntriesAreTheLastLearned(t *testing.T) {
	old := numbered("- Old %d\n", 1, 20)
	b := ht.New(t, profile.Relic, ht.Files{"MEMORY.md": "# Memory\n" + old, firstArchive: "taken\n"})
	whole := "# Memory\n- New\n" + old
	b.Write(ht.Files{"MEMORY.md": whole})
	amendment, err := Consolidate(b.View, "MEMORY.md", nil, ht.Start)
	files := apply(t, b, amendment, err)
	assert.Equal(t, "# Memory\n- New\n"+numbered("- Old %d\n", 2, 20), files["MEMORY.md"])
	assert.Equal(t, whole, files[brain.KeptCopy(firstArchive, brain.BlobID([]byte(whole)))])
}

func TestACompactVersionMustPassTheGuard(t *testing.T) {
	b := ht.New(t, profile.Relic, ht.Files{"MEMORY.md": "# Memory\n- a\n- b\n"})
	for _, compact := range []string{"", "a shopping list\n"} {
		_, err := Consolidate(b.View, "MEMORY.md", []byte(compact), ht.Start)
		require.ErrorContains(t, err, "no compact version")
	}
	amendment, err := Consolidate(b.View, "MEMORY.md", []byte("# Memory\n- a and b\n"), ht.Start)
	assert.Equal(t, "# Memory\n- a and b\n", apply(t, b, amendment, err)["MEMORY.md"])
}
