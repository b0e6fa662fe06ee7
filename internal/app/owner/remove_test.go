package owner

import (
	"testing"
	"time"

	ht "github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
)

func TestDateIn(t *testing.T) {
	for name, want := range map[string]string{
		"2026-04-15.claude.md":     "2026-04-15",
		"chat_2026_4_5.md":         "2026-04-05",
		"20260415T101500.jsonl":    "2026-04-15",
		"2026年4月15日.md":            "2026-04-15",
		"2026-04-15_2026-05-01.md": "2026-05-01",
		"2026-13-01.md":            "",
		"2026-04.md":               "",
		"a20010101f.md":            "",
		"README.md":                "",
	} {
		date, _ := dateIn(name)
		assert.Equal(t, want, date, name)
	}
}

func TestPruneTakesOnlyOldLogs(t *testing.T) {
	for name, folder := range map[string]string{profile.Relic: "SESSIONS/", profile.OpenClaw: "memory/", profile.Soul: "journal/"} {
		b := ht.New(t, name, ht.Files{
			folder + "2026-04-14.md": "old\n", folder + "2026-04-15.md": "on the day\n", folder + "2001-01-01/README.md": "undated\n",
			"ARCHIVE/2001-01-01.md": "archived\n", "2001-01-01.md": "no log\n",
		})
		amendment, undated, err := Prune(b.View, ht.Start.Add(time.Hour))
		assert.Equal(t, ht.Files{folder + "2026-04-14.md": ""}, apply(t, b, amendment, err), name)
		assert.Equal(t, map[string]int{profile.Relic: 1, profile.OpenClaw: 0, profile.Soul: 1}[name], undated, name)
	}
}
