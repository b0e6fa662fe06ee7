package validate

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const memoryTemplate = "# Memory\n\n*Entries: 0*\n\n## Likes\n\n*Tastes go here.*\n\n## Choices\n\n*Decisions go here.*\n"

func ledger(t *testing.T, text string) *fakeBrain {
	return newBrain(t, profile.Relic, files{"MEMORY.md": text, "MEMORY.template.md": memoryTemplate})
}

func TestLedgerAccepts(t *testing.T) {
	gbk := "# \xbc\xc7\xd2\xe4\n- \xc3\xe6\xcc\xf5\n"
	for name, test := range map[string]struct {
		old, next string
		onlyAdds  bool
	}{
		"an append":                     {memory, memory + bees, true},
		"an insertion with a new count": {memory, edit(edit(memory, trains, bees+trains), ": 3", ": 4"), true},
		"a new section":                 {memory, edit(memory, "## Choices", "## Garden\n\n"+bees+"  - by the wall\n\n## Choices"), true},
		"a finished line":               {memory + "- Keeps two", memory + bees, true},
		"a finished line and count":     {memory + "- Keeps two", edit(memory, ": 3", ": 4") + bees, false},
		"CRLF and a BOM":                {memory, windows(memory), true},
		"UTF-16":                        {chinese, utf16(chinese + swimming), true},
		"back from UTF-16":              {utf16(windows(chinese)[3:]), chinese, true},
		"GBK":                           {gbk, edit(gbk, "\n", "\r\n- \xb2\xe8\r\n"), true},
		"spaces and blank lines":        {memory, strings.TrimSpace(strings.ReplaceAll(memory, "\n\n", "  \n")), true},
		"registry fields":               {memory, edit(edit(memory, "active", "retired"), "upstairs", "sold"), false},
		"Chinese bookkeeping":           {chinese, edit(edit(chinese, "：1", "：9"), "活跃", "休眠"), false},
		"a header line removed":         {memory, edit(memory, "*Entries: 3*\n", ""), false},
		"a prompt replaced":             {memoryTemplate + roof, edit(memoryTemplate, "*Tastes go here.*\n", coffee) + roof, false},
		"a field filled in":             {"- Shoe size: _(optional)_\n" + roof, "- Shoe size: 41\n" + roof, false},
		"an unfilled file replaced":     {memoryTemplate, "# Mine\n\nAnything at all.\n", false},
		"markers in a fence":            {memory, memory + "```\n<<<<<<< HEAD\n=======\n>>>>>>> b\n```\n", true},
		"markers that were there":       {"<<<<<<< a\n" + roof, "<<<<<<< a\n" + roof + bees, true},
	} {
		t.Run(name, func(t *testing.T) {
			verdict := ledger(t, test.old).accepts("MEMORY.md", test.next)
			assert.Equal(t, test.onlyAdds, verdict.OnlyAdds)
			assert.Empty(t, verdict.Note)
		})
	}
}

func TestLedgerIsPutBackByteForByte(t *testing.T) {
	for name, test := range map[string]struct{ old, next, reason string }{
		"deleted":             {memory, gone, "deleted"},
		"emptied":             {memory, "\uFEFF \r\n", "emptied"},
		"overwritten":         {memory, "hello\n", "overwritten"},
		"reworded":            {memory, edit(memory, "coffee black", "coffee white"), "Takes coffee black"},
		"reworded in Chinese": {chinese, edit(chinese, "牛肉", "羊肉"), "牛肉面"},
		"reworded in UTF-16":  {utf16(chinese), utf16(edit(chinese, "牛肉", "羊肉")), "牛肉面"},
		"retagged":            {memory, edit(memory, "[Desk] | Importance: low", "[Car] | Importance: high"), "1 old line"},
		"a line extended":     {memory, edit(memory, "terminal", "terminal, old"), "Platform"},
		"reordered":           {memory, edit(memory, coffee+trains, trains+coffee), "reordered"},
		"a heading renamed":   {memory, edit(memory, "### Desk", "### Den"), "heading"},
		"one of two equals":   {memory + "ok\nok\n", memory + "ok\n", `"ok"`},
		"read in part":        {memory, upTo(memory, "## Choices") + "[12 more lines]\n", "old lines"},
		"conflict markers":    {memory, memory + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", "conflict"},
		"markers in UTF-16":   {memory, utf16(memory + "<<<<<<< HEAD\n"), "conflict"},
		"an open fence":       {memory, memory + "```\n<<<<<<< HEAD\n", "conflict"},
		"the template":        {memory, memoryTemplate, "template"},
		"a rewrite":           {memory, "# Memory\n" + numbered("- Summary %d [Desk] | Importance: low\n", 11), "old lines"},
		"status in a memory":  {"## Roof\n- Status: leaking\n", "## Roof\n- Status: fine\n", "leaking"},
		"a count in a fence":  {"# A\n```\nEntries: 3\n```\n", "# A\n```\nEntries: 4\n```\n", "Entries"},
		"header words":        {"# A\n- Entries: close on Friday\n", "# A\n- Entries: close on Monday\n", "Friday"},
		"the label of a list": {"# A\n- Allergic to:\n  - nuts\n", "# A\n- Loves:\n  - nuts\n", "Allergic"},
		"a GBK line":          {"# A\n- \xc3\xe6\n", "# A\n- \xb2\xe8\n", "old line"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Contains(t, ledger(t, test.old).refuses("MEMORY.md", test.next).Reason, test.reason)
		})
	}
}

func TestTemplateCannotTurnEntriesIntoPlaceholders(t *testing.T) {
	text := memory + "\n## More\n- A plain fact\n  - with a detail\n"
	b := newBrain(t, profile.Relic, files{"MEMORY.md": text, "MEMORY.template.md": text})
	for _, line := range []string{coffee, "- A plain fact\n", "  - with a detail\n"} {
		b.refuses("MEMORY.md", edit(text, line, ""))
	}
}

func TestWriteCannotBringItsOwnTemplate(t *testing.T) {
	b := ledger(t, memory+"A remark.\n")
	assert.True(t, b.write(files{"MEMORY.md": memory, "MEMORY.template.md": "A remark.\n"})["MEMORY.md"].Rejected)
}

func TestLedgerAppendedToItselfIsReported(t *testing.T) {
	assert.Contains(t, ledger(t, memory).accepts("MEMORY.md", memory+memory).Note, "twice")
}

func TestOverwriteMeantAsAppend(t *testing.T) {
	four := edit(memory, ": 3", ": 4")
	similar := edit(coffee, "black", "blacker")
	for name, test := range map[string]struct{ old, next, want string }{
		"after the last entry": {memory, bees, edit(four, roof, roof+bees)},
		"under its heading":    {memory, "## Likes\n" + bees + "  - by the wall\n", edit(four, trains, trains+bees+"  - by the wall\n")},
		"not in the registry":  {memory, "### Desk\n" + bees, edit(four, roof, roof+bees)},
		"once":                 {memory, bees + coffee + bees, edit(four, roof, roof+bees)},
		"like an old one":      {memory, similar, edit(four, roof, roof+similar)},
		"beside a rewording":   {memory, edit(memory, coffee, similar+bees), edit(four, trains, trains+bees)},
		"between markers":      {memory, memory + "<<<<<<< a\n" + bees + ">>>>>>> b\n", edit(four, roof, roof+bees)},
		"in an empty section":  {"## A\n" + roof + "## B", "## B\n" + bees, "## A\n" + roof + "## B\n\n" + bees},
		"with no entry yet":    {"Prose.\n\n" + registry, bees, "Prose.\n\n" + bees + "\n" + registry},
		"in CRLF":              {windows(memory), bees, windows(edit(four, roof, roof+bees))},
		"in Chinese UTF-16":    {utf16(chinese), swimming, utf16(edit(edit(chinese, "：1", "：2"), noodles, noodles+swimming))},
		"in a new file":        {gone, "<<<<<<< a\n" + bees + "=======\n" + roof + ">>>>>>> b\n", bees + roof},
	} {
		t.Run(name, func(t *testing.T) {
			b := ledger(t, test.old)
			verdict := b.save("MEMORY.md", test.next)
			assert.True(t, verdict.Rejected)
			assert.NotEmpty(t, verdict.Note)
			assert.Equal(t, test.want, b.text("MEMORY.md"))
		})
	}
}

func TestWriteFromAStaleLedger(t *testing.T) {
	current := edit(edit(memory, trains, trains+bees), ": 3", ": 4")
	stale := func(t *testing.T) *fakeBrain {
		b := ledger(t, memory)
		b.accepts("MEMORY.md", current)
		return b
	}
	t.Run("keeps all it added, in place", func(t *testing.T) {
		b, added := stale(t), cello+"\nSlate lasts longer.\n"
		verdict := b.save("MEMORY.md", edit(memory, roof, roof+added))
		assert.True(t, verdict.Rejected)
		assert.Zero(t, verdict.NotKeptCount)
		assert.Equal(t, edit(edit(current, roof, roof+added), ": 4", ": 5"), b.text("MEMORY.md"))
	})
	t.Run("adds nothing twice when repeated", func(t *testing.T) {
		b, written := stale(t), edit(memory, roof, roof+"\nSlate lasts longer.\n")
		b.save("MEMORY.md", written)
		b.refuses("MEMORY.md", written)
		b.save("MEMORY.md", edit(written, "longer.\n", "longer.\nIt costs more.\n"))
		assert.Equal(t, edit(current, roof, roof+"\nSlate lasts longer.\nIt costs more.\n"), b.text("MEMORY.md"))
	})
	t.Run("takes an edit of the newest entry for no news", func(t *testing.T) {
		verdict := stale(t).refuses("MEMORY.md", edit(current, "two hives", "ten hives"))
		assert.Equal(t, []string{strings.TrimSpace(edit(bees, "two", "ten"))}, verdict.NotKept)
	})
	t.Run("keeps a new section that looks like a lost one", func(t *testing.T) {
		b := ledger(t, memory)
		theirs, mine := "\n### Laptop 1\n- Platform: editor\n- Status: active\n", "\n### Laptop 2\n- Platform: editor\n- Lives in: a van\n"
		b.accepts("MEMORY.md", memory+theirs)
		b.save("MEMORY.md", memory+mine)
		assert.Contains(t, b.text("MEMORY.md"), theirs)
		assert.Contains(t, b.text("MEMORY.md"), mine)
	})
	t.Run("works for a ledger of paragraphs", func(t *testing.T) {
		first, theirs, mine := "# Memory\n\n### Monday\nFrost at dawn.\n", "\n### Day 2\nPruned the pears.\n", "\n### Day 3\nBought twine.\n"
		b := ledger(t, first)
		b.accepts("MEMORY.md", first+theirs)
		b.save("MEMORY.md", first+mine)
		assert.Equal(t, first+theirs+mine, b.text("MEMORY.md"))
	})
	t.Run("is not one if that version had no entry", func(t *testing.T) {
		b := ledger(t, "# Memory\n")
		b.accepts("MEMORY.md", memory)
		b.refuses("MEMORY.md", "# Memory\nRubbish.\n")
	})
	t.Run("is one however many versions ago", func(t *testing.T) {
		b := ledger(t, memory)
		for n := range 100 {
			b.accepts("MEMORY.md", memory+numbered("Line %d\n", n+1))
		}
		b.save("MEMORY.md", memory+"A slow thought.\n")
		assert.Equal(t, memory+numbered("Line %d\n", 100)+"A slow thought.\n", b.text("MEMORY.md"))
	})
}

func BenchmarkLedger(b *testing.B) {
	for _, size := range []struct {
		name    string
		entries int
	}{{"100KB", 1500}, {"20MB", 300_000}} {
		old := edit(memory, trains, numbered("- Fact number %d about the orchard [Desk] | Importance: medium\n", size.entries))
		for _, write := range []struct{ name, next string }{
			{"append", old + bees},
			{"insert", edit(edit(old, roof, roof+bees), ": 3", ": 4")},
			{"reject", edit(old, roof, bees)},
		} {
			b.Run(size.name+"/"+write.name, func(b *testing.B) {
				fake := newBrain(b, profile.Relic, files{"MEMORY.md": old})
				edits := fake.edits(files{"MEMORY.md": write.next})
				for b.Loop() {
					require.Equal(b, write.name == "reject", fake.judge(edits)[0].Rejected)
				}
			})
		}
	}
}

func TestABlankLedgerIsNotReplacedByAScrap(t *testing.T) {
	blank := files{"MEMORY.md": string(profile.Starter()["MEMORY.md"])}
	assert.Contains(t, newBrain(t, "relic", blank).refuses("MEMORY.md", "oops\n").Reason, "no heading or entry")
	newBrain(t, "relic", blank).accepts("MEMORY.md", coffee)
	newBrain(t, "relic", blank).accepts("MEMORY.md", "# Notes\n\nIn my own words.\n")
}

func TestAHostMayRegisterUnderTheFreeZone(t *testing.T) {
	for _, c := range []struct{ section, status string }{
		{"## Free Zone\n\n### Phone\n- Platform: chat\n", "- Status: active\n"},
		{"## 自由区域\n\n### 手机\n- 平台 / Platform: chat\n", "- 状态 / Status: active\n"},
		{"## Garden\n\n### Phone\n- Platform: chat\n- First Connected: 2030-01-02\n", "- Status: active\n"},
	} {
		text := memory + "\n" + c.section + c.status + bees
		b := newBrain(t, "relic", files{"MEMORY.md": text})
		assert.Equal(t, 4, markdown.Parse([]byte(text)).EntryCount(), c.section)
		b.refuses("MEMORY.md", edit(text, "chat", "mail"))
		b.accepts("MEMORY.md", edit(text, c.status+bees, edit(c.status, "active", "retired")+bees))
	}
	project := memory + "\n## Projects\n\n### Tide app\n- Platform: iOS\n- Status: planned\n"
	newBrain(t, "relic", files{"MEMORY.md": project}).refuses("MEMORY.md", edit(project, "planned", "dropped"))
}
