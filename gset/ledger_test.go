package gset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
)

var tea, tabs, rope, sails, both = entry("tea"), entry("tabs"), entry("rope"), entry("sails"), entry("both")

func runLedgers(t *testing.T, cases []mergeCase) {
	runMerges(t, "relic", "MEMORY.md", brain.ConflictCopy, cases)
}

func TestLedgerUnitesEntries(t *testing.T) {
	runLedgers(t, []mergeCase{
		{name: "the earlier side's entries come first, and a shared one once",
			base: "## A\n\n" + tea + "\n## B\n", earlier: "## A\n\n" + tea + rope + both + "\n## B\n", later: "## A\n\n" + tea + sails + both + "\n## B\n",
			want: "## A\n\n" + tea + rope + sails + both + "\n## B\n"},
		{name: "at the top of a list",
			base: "## A\n\n" + tea, earlier: "## A\n\n" + rope + tea, later: "## A\n\n" + sails + tea, want: "## A\n\n" + rope + sails + tea},
		{name: "a loose list stays loose",
			base: tea, earlier: tea + "\n" + rope, later: tea + "\n" + sails, want: tea + "\n" + rope + "\n" + sails},
		{name: "one entry under two headings appears once",
			base: "## A\n## B\n", earlier: "## A\n" + both + "## B\n", later: "## A\n## B\n" + both + sails, want: "## A\n" + both + "## B\n" + sails},
		{name: "so does a plain one",
			base: "## A\n## B\n", earlier: "## A\n- tea\n## B\n", later: "## A\n## B\n- tea\n- rope\n", want: "## A\n- tea\n## B\n- rope\n"},
		{name: "but not one that belongs to a new day",
			base: "# M\n", earlier: "# M\n## Monday\n- swept\n", later: "# M\n## Tuesday\n- swept\n", want: "# M\n## Monday\n- swept\n## Tuesday\n- swept\n"},
		{name: "equal fields under different headings all stay",
			base: "## A\n## B\n", earlier: "## A\n- Status: active\n## B\n", later: "## A\n## B\n- Status: active\n",
			want: "## A\n- Status: active\n## B\n- Status: active\n"},
		{name: "an entry stays under its heading when the other side starts a new one",
			base: "## A\n" + tea, earlier: "## A\n" + tea + "\n## B\n" + rope, later: "## A\n" + tea + sails, want: "## A\n" + tea + sails + "\n## B\n" + rope},
		{name: "a new heading appears once, and equal sub-lines stay with their entries",
			base: "# M\n", earlier: "# M\n\n## Pets\n\n" + rope + "  - sure\n", later: "# M\n\n## Pets\n\n" + sails + "  - sure\n",
			want: "# M\n\n## Pets\n\n" + rope + "  - sure\n" + sails + "  - sure\n"},
		{name: "a sub-line stays with its entry",
			base: tea, earlier: tea + rope, later: tea + "  - green\n", want: tea + "  - green\n" + rope},
		{name: "sub-lines from both sides",
			base: tea + tabs, earlier: tea + "  - green\n  - hot\n" + tabs, later: tea + "  - strong\n  - hot\n" + tabs,
			want: tea + "  - green\n  - strong\n  - hot\n" + tabs},
		{name: "one new entry with different sub-lines",
			base: tea, earlier: tea + both + "  - x\n", later: tea + both + "  - y\n", want: tea + both + "  - x\n  - y\n"},
		{name: "two plain items with one title are two items",
			base: tea, earlier: tea + "- Call\n  - Ann\n", later: tea + "- Call\n  - Bo\n", want: tea + "- Call\n  - Ann\n- Call\n  - Bo\n"},
		{name: "a subsection stays in its section",
			base: "## A\n", earlier: "## A\n## B\n", later: "## A\n### a\n", want: "## A\n### a\n## B\n"},
		{name: "equal subheadings in different sections are different",
			base: "## A\n## B\n", earlier: "## A\n### N\nx\n## B\n", later: "## A\n## B\n### N\ny\n", want: "## A\n### N\nx\n## B\n### N\ny\n"},
		{name: "an entry follows its section when the other side moves that",
			base: "## A\n" + tea + "## B\n" + tabs, earlier: "## A\n" + tea + rope + "## B\n" + tabs, later: "## B\n" + tabs + "## A\n" + tea,
			want: "## B\n" + tabs + "## A\n" + tea + rope},
		{name: "both sides reorder the same entries",
			base: tea + tabs + both, earlier: tabs + tea + rope + both, later: both + sails + tabs + tea, want: tabs + tea + rope + both + sails},
	})
}

func TestLedgerBookkeeping(t *testing.T) {
	host := func(status, notes string) string {
		return "## Agent Registry\n### H\n- Status: " + status + "\n- Notes: " + notes + "\n"
	}
	runLedgers(t, []mergeCase{
		{name: "one header: recounted, with the later date",
			base:    "*Entries: 1*\n*Last consolidated: never*\n\n" + tea,
			earlier: "*Entries: 2*\n*Last consolidated: 2026-10-02*\n\n" + tea + rope,
			later:   "*Entries: 2*\n*Last consolidated: 2026-9-30*\n\n" + tea + sails,
			want:    "*Entries: 3*\n*Last consolidated: 2026-10-02*\n\n" + tea + rope + sails},
		{name: "in Chinese",
			base:    "*当前条目数 / Entries: 0*\n*上次整理：从未*\n\n## 偏好\n",
			earlier: "*当前条目数 / Entries: 1*\n*上次整理：2026年4月19日*\n\n## 偏好\n\n- 不吃香菜 [甲] | 重要度：中\n",
			later:   "*当前条目数 / Entries: 1*\n*上次整理：2026年4月8日*\n\n## 偏好\n\n- 周五不开会 [乙] | 重要度：高\n",
			want:    "*当前条目数 / Entries: 2*\n*上次整理：2026年4月19日*\n\n## 偏好\n\n- 不吃香菜 [甲] | 重要度：中\n- 周五不开会 [乙] | 重要度：高\n"},
		{name: "dates in words",
			base: "Last updated: Jan 5, 2026\n", earlier: "Last updated: May 1, 2026\n", later: "Last updated: 20 April 2026\n", want: "Last updated: May 1, 2026\n"},
		{name: "a footer stays at the foot",
			base:    "## A\n\n---\n*Last updated: 2026-01-01*\n",
			earlier: "## A\n\n## B\n\n---\n*Last updated: 2026-01-03*\n",
			later:   "## A\n\n## C\n\n---\n*Last updated: 2026-01-02*\n",
			want:    "## A\n\n## B\n\n## C\n\n---\n*Last updated: 2026-01-03*\n"},
		{name: "the later Status, and both Notes",
			base: host("active", "desk"), earlier: host("asleep", "attic"), later: host("retired", "sold"), want: host("retired", "attic") + "- Notes: sold\n"},
		{name: "a Status that only the earlier side changed",
			base: host("active", "desk"), earlier: host("asleep", "desk"), later: host("active", "sold"), want: host("asleep", "sold")},
		{name: "two new hosts stay whole",
			base: host("active", "desk"), earlier: host("active", "desk") + "\n### a\n- Platform: X\n- Status: active\n", later: host("active", "desk") + "\n### b\n- Platform: X\n- Status: active\n",
			want: host("active", "desk") + "\n### a\n- Platform: X\n- Status: active\n\n### b\n- Platform: X\n- Status: active\n"},
		{name: "entries after the registry count",
			base: "Entries: 0\n" + host("active", "desk"), earlier: "Entries: 0\n" + host("active", "desk") + rope, later: "Entries: 0\n" + host("active", "desk") + sails,
			want: "Entries: 2\n" + host("active", "desk") + rope + sails},
	})
}

func TestLedgerRemovals(t *testing.T) {
	runLedgers(t, []mergeCase{
		{name: "consolidation meets an append",
			base: "## A\n\n" + tea + tabs, earlier: "## A\n\n" + tea + tabs + rope, later: "## A\n\n- summary\n", want: "## A\n\n- summary\n" + rope},
		{name: "both consolidate",
			base: "## A\n\n" + tea + tabs, earlier: "## A\n\n- one\n" + tabs, later: "## A\n\n- two\n" + tabs, want: "## A\n\n- one\n- two\n" + tabs},
		{name: "a removed heading returns for a new entry",
			base: "## A\n" + tea + "## B\n### b\n" + tabs, earlier: "## A\n" + tea, later: "## A\n" + tea + "## B\n### b\n" + tabs + rope,
			want: "## A\n" + tea + "## B\n### b\n" + rope},
		{name: "a new title does not bring the old one back",
			base: "# Old\n## A\n", earlier: "# New\n## A\n", later: "# Old\n## A\n## B\n", want: "# New\n## A\n## B\n"},
		{name: "a removed entry stays if the other side added to it",
			base: tea + tabs, earlier: tabs, later: tea + "  - green\n" + tabs, want: tea + "  - green\n" + tabs},
		{name: "a removed entry stays removed if the other side only moved it",
			base: "## A\n" + tea + "## B\n", earlier: "## A\n## B\n", later: "## A\n## B\n" + tea, want: "## A\n## B\n"},
		{name: "a repair meets an append",
			base: tabs, earlier: tabs + rope, later: tea + tabs, want: tea + tabs + rope},
		{name: "a rewording stays in place",
			base: tea + tabs, earlier: tea + entry("spaces"), later: tea + rope + tabs, want: tea + rope + entry("spaces")},
		{name: "each side removes another copy of a doubled entry",
			base: "## A\n" + tea + "## B\n" + tea, earlier: "## A\n" + tea + "## B\n", later: "## A\n## B\n" + tea, want: "## A\n" + tea + "## B\n"},
		{name: "a line of a removed section is not the equal line of a new one",
			base: "### 1\nx\nChecked.\n", earlier: "### 2\ny\nChecked.\n", later: "### 3\nz\nChecked.\n", want: "### 2\ny\nChecked.\n### 3\nz\nChecked.\n"},
	})
}

func TestLedgerFreeForm(t *testing.T) {
	table := "| k | v |\n|---|---|\n"
	selfAppended := "# M\n\nIntro.\n\n## A\n" + tea
	runLedgers(t, []mergeCase{
		{name: "paragraphs stay whole",
			base: "Old.\n", earlier: "Old.\n\nChecked.\nOne.\n", later: "Old.\n\nChecked.\nTwo.\n", want: "Old.\n\nChecked.\nOne.\n\nChecked.\nTwo.\n"},
		{name: "even before an old one that opens alike",
			base: "Ran:\nold\n", earlier: "Ran:\na\n\nRan:\nold\n", later: "Ran:\nb\n\nRan:\nold\n", want: "Ran:\na\n\nRan:\nb\n\nRan:\nold\n"},
		{name: "or after an old one that ends alike",
			base: "old\nChecked.\n", earlier: tea + "old\nChecked.\n\na\nChecked.\n", later: "old\nChecked.\n" + rope,
			want: tea + "old\nChecked.\n\na\nChecked.\n" + rope},
		{name: "the same paragraph appears once",
			base: tea, earlier: tea + rope + "\nSame.\nText.\n", later: tea + sails + "\nSame.\nText.\n", want: tea + rope + sails + "\nSame.\nText.\n"},
		{name: "equal text after different labels stays",
			base: "# M\n", earlier: "# M\n\n**Mon**\n\nDone.\n\n---\n", later: "# M\n\n**Tue**\n\nDone.\n\n---\n",
			want: "# M\n\n**Mon**\n\nDone.\n\n---\n\n**Tue**\n\nDone.\n\n---\n"},
		{name: "dated paragraphs",
			base: "## K\n", earlier: "## K\n\n### 02\nFish.\nTwice.\n", later: "## K\n\n### 03\nFish.\nTwice.\n", want: "## K\n\n### 02\nFish.\nTwice.\n\n### 03\nFish.\nTwice.\n"},
		{name: "the rest of a paragraph goes before a new one",
			base: "One.\n", earlier: "One.\n\nOther.\n", later: "One.\nTwo.\n", want: "One.\nTwo.\n\nOther.\n"},
		{name: "rows stay in their table",
			base: table, earlier: table + "| a | 1 |\n\nNote.\n", later: table + "| b | 2 |\n", want: table + "| a | 1 |\n| b | 2 |\n\nNote.\n"},
		{name: "one new table from both sides",
			base: "# M\n", earlier: "# M\n\n" + table + "| a | 1 |\n", later: "# M\n\n" + table + "| b | 2 |\n", want: "# M\n\n" + table + "| a | 1 |\n| b | 2 |\n"},
		{name: "two new tables",
			base: "# M\n", earlier: "# M\n\n" + table + "| a | 1 |\n", later: "# M\n\n| x | y |\n|---|---|\n| a | 1 |\n",
			want: "# M\n\n" + table + "| a | 1 |\n\n| x | y |\n|---|---|\n| a | 1 |\n"},
		{name: "fences stay whole, and hold no headings",
			base: "# M\n", earlier: "# M\n```\n# x\nls\n```\n", later: "# M\n```\n# x\npwd\n```\n", want: "# M\n```\n# x\nls\n```\n```\n# x\npwd\n```\n"},
		{name: "lines added to one fence",
			base: "```\nls\n```\n", earlier: "```\ncd\nls\n```\n", later: "```\nls\npwd\n```\n", want: "```\ncd\nls\npwd\n```\n"},
		{name: "both sides close an open fence",
			base: "```\nls\n" + tea, earlier: "```\nls\n" + tea + "```\n" + rope, later: "```\nls\n```\n" + tea + sails,
			want: "```\nls\n```\n" + tea + "```\n" + rope + sails},
		{name: "no final newline", base: "- a", earlier: "- a\n- b", later: "- a\n- c", want: "- a\n- b\n- c"},
		{name: "a half-written line is finished", base: "- a\n- ha", earlier: "- a\n- half\n", later: "- a\n- b\n- ha", want: "- a\n- b\n- half\n"},
		{name: "odd spacing is left alone",
			base: "\n\n# M  \n\n\n\n1. a\t\n \n", earlier: "\n\n# M  \nx\n\n\n\n1. a\t\n \n", later: "\n\n# M  \n\n\n\n1. a\t\n2. b\n \n",
			want: "\n\n# M  \nx\n\n\n\n1. a\t\n2. b\n \n"},
		{name: "a file appended to itself gains no further copy",
			base: selfAppended, earlier: selfAppended + rope + selfAppended + rope, later: selfAppended + selfAppended + sails,
			want: selfAppended + rope + selfAppended + rope + sails},
	})
}

func TestLedgerEncodings(t *testing.T) {
	damaged := utf16(tea+rope) + "\x00"
	runLedgers(t, []mergeCase{
		{name: "a BOM and CRLF", base: tea, earlier: tea + rope, later: "\ufeff" + crlf(tea+sails), want: "\ufeff" + crlf(tea+rope+sails)},
		{name: "UTF-16", base: tea, earlier: utf16(crlf(tea + "- 香菜\n")), later: tea + sails, want: utf16(crlf(tea + "- 香菜\n" + sails))},
		{name: "GBK is kept as bytes, even against UTF-16", base: tea, earlier: utf16(tea + rope), later: tea + "- \xcf\xe3\n", want: tea + rope + "- \xcf\xe3\n"},
		{name: "damaged UTF-16 is kept whole", base: tea, earlier: damaged, later: tea + sails, want: tea + sails, kept: damaged},
	})
}

func TestLedgerWithNoBase(t *testing.T) {
	runLedgers(t, []mergeCase{
		{name: "shared lines are the base",
			base: missing, earlier: "# M\nEntries: 2\n\nOne.\nTwo.\nEnd.\n## A\n" + tea + rope, later: "# M\nEntries: 2\n\nOne.\nEnd.\n## A\n" + sails + tea,
			want: "# M\nEntries: 3\n\nOne.\nTwo.\nEnd.\n## A\n" + sails + tea + rope},
		{name: "different titles share their sections and header",
			base: missing, earlier: "# M\nEntries: 1\n## A\n" + rope, later: "# N\nEntries: 1\n## A\n" + sails, want: "# M\nEntries: 2\n# N\n## A\n" + rope + sails},
		{name: "a starter file gives way",
			base: missing, earlier: "# M\n\n" + tea, later: "# Memory\n\nEntries: 0\n\n## Ideas\n\n*(TBD)*\n", want: "# M\n\n" + tea},
	})
}

func TestLedgerOfIdenticalLines(t *testing.T) {
	base := strings.Repeat("- same\n", 20_000)
	got := mergeStrings(t, "relic", "MEMORY.md", base, rope+base+"- same\n", base+sails)
	assert.Equal(t, map[string]string{"MEMORY.md": rope + base + "- same\n" + sails}, got)
}

func BenchmarkMerge(b *testing.B) {
	entries := func(count int) string {
		var text strings.Builder
		text.WriteString("# Memory\n\n*Entries: 0*\n\n## A\n\n")
		for n := range count {
			text.WriteString(entry(fmt.Sprint("Remembers the fact with the number ", n)))
		}
		return text.String()
	}
	for _, c := range []struct{ name, path, base string }{
		{"ledger of 20 entries", "MEMORY.md", entries(20)},
		{"ledger of 20 MB", "MEMORY.md", entries(290_000)},
		{"ledger of a million identical lines", "MEMORY.md", strings.Repeat("- same\n", 1_000_000)},
		{"ledger with a 10 MB line", "MEMORY.md", strings.Repeat("word ", 2<<20) + "\n"},
		{"log of 20 MB", "SESSIONS/a.md", entries(290_000)},
		{"note of 20 MB", "a.md", entries(290_000)},
	} {
		v := versions{[]byte(c.base), [2][]byte{[]byte(c.base + rope), []byte(c.base + sails)}}
		row := rulesOf(b, "relic").Row(c.path)
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mergeFile(row, c.path, v, surroundings{})
			}
		})
	}
}
