package markdown

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
)

func TestParseEntry(t *testing.T) {
	for key, want := range map[string]Entry{
		"- Uses a | b [x] pipes [Desk] | Importance: high": {"Uses a | b [x] pipes", "Desk", "high"},
		"- 不吃葱【书房】｜重要度：中":                                  {"不吃葱", "书房", "中"},
		"- [from/Desk] Bees | **importance**: low":         {"Bees", "from/Desk", "low"},
		"- No host | Importance: low":                      {Text: "No host | Importance: low"},
		"  - Nested [Desk] | Importance: low":              {Text: "Nested [Desk] | Importance: low"},
	} {
		entry, ok := ParseEntry(key)
		assert.Equal(t, want, entry)
		assert.Equal(t, want.Host != "", ok)
	}
}

func TestEntryCount(t *testing.T) {
	doc := parse("- one\n  - sub\n* star\n- Last updated: 2030-01-01\n```\n- code\n```\n" +
		"## 躯壳列表 / Agent Registry\n### Desk\n- Platform: x\n- two [Desk] | Importance: low\n## After\n- three\n")
	assert.Equal(t, 5, doc.EntryCount())
	assert.Equal(t, 2, parse("- a\n  - x\n- b\n  - x\n- a \n- a").RepeatedEntries())
}

func TestAddedEntries(t *testing.T) {
	old := "Entries: 1\n- old\n## Agent Registry\n"
	next := "Entries: 3\r\n- old\r\n- plain\r\n## Agent Registry\r\n- Platform: x\r\n- new [Desk] | Importance: low"
	assert.Equal(t, []Entry{{Text: "plain"}, {"new", "Desk", "low"}}, AddedEntries([]byte(old), text.UTF16BE.Encode(next)))
	assert.Empty(t, AddedEntries([]byte(old), []byte(old+"```\n- a [b] | Importance: c\n```\n")))
	assert.Equal(t, []Entry{{Text: "a"}}, AddedEntries([]byte("x- a\n"), []byte("x\n- a\n")))
}
