package diary

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	ht "github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// told lists, oldest first, all that a history learned and dropped.
func told(t *testing.T, b *ht.Builder, index *Index) (lines []string) {
	index, err := index.Follow(b.View)
	require.NoError(t, err)
	revisions, _, err := index.Timeline(b.View, Query{OnlyMemories: true})
	require.NoError(t, err)
	for _, revision := range slices.Backward(revisions) {
		for _, fact := range revision.Learned {
			lines = append(lines, "+ "+fact.String())
		}
		for _, fact := range revision.Dropped {
			lines = append(lines, "- "+fact.String())
		}
	}
	return lines
}

func signed(said string) string { return "- " + said + " [Wren] | Importance: low\n" }

func TestLearnedAndDropped(t *testing.T) {
	const (
		ledger, note, store = "MEMORY.md", "notes/a.md", profile.MemoryStore
		head                = "# Memory\n\n## Events\n\n"
		long                = "The boat needs two coats of varnish before it goes back in the water in spring"
		front               = "---\nname: tests\ndescription: How to test\ntype: feedback\n---\n\n"
	)
	tea, rye, cat := signed("Likes green tea"), signed("Bakes rye bread"), signed("喜欢猫和狗")
	gbk, err := simplifiedchinese.GBK.NewEncoder().String(head + cat)
	require.NoError(t, err)
	type step = ht.Commit
	write := func(path, content string) step { return step{Files: ht.Files{path: content}} }
	byOwner := func(path, content string) step { return step{Files: ht.Files{path: content}, ByOwner: true} }
	for name, c := range map[string]struct {
		profile string
		steps   []step
		want    []string
	}{
		"an entry, but not those adopted": {profile.Relic, []step{write(ledger, head+tea), write(ledger, head+tea+rye)}, []string{"+ Bakes rye bread [Wren]"}},
		"a wrapped entry": {profile.Relic, []step{write(ledger, head), write(ledger, head+"- Likes green\n  tea [Wren] | Importance: low\n")},
			[]string{"+ Likes green tea [Wren]"}},
		"bookkeeping, headings, hosts and prompts": {profile.Relic, []step{
			write(ledger, "# M\n\n*Entries: 0*\n\n## Agent Registry\n\n## Events\n\n_(one to a line)_\n"),
			write(ledger, "# M\n\n*Entries: 1*\n\n## Agent Registry\n\n### Wren\n- Platform: x\n\n## Events\n\n_(one to a line)_\n"+tea+"\n## More\n\n- TBD\n"),
		}, []string{"+ Likes green tea [Wren]"}},
		"conversations, projects and skills": {profile.Relic, []step{write(ledger, head),
			{Files: ht.Files{"SESSIONS/a.md": tea, "PROJECTS/a.md": tea, "SKILLS/a.md": tea, "SOUL.md": tea}}}, nil},
		"ACRS prose": {profile.ACRS, []step{write(ledger, "# M\n"), write(ledger, "# M\n\n## 2026-04-15\n\n"+long+"\nor so. It is red.\n")},
			[]string{"+ " + long + " or so. It is red."}},
		"formatting, order and importance": {profile.Relic, []step{write(ledger, head+tea+rye),
			write(ledger, head+"* Bakes **rye**\n  bread [Wren] | Importance: high\n\n1. Likes green tea. [Wren] | Importance: low")}, nil},
		"line endings and encodings": {profile.Relic, []step{write(ledger, head+cat), write(ledger, "\ufeff"+strings.ReplaceAll(head+cat, "\n", "\r\n")),
			write(ledger, string(text.UTF16LE.Encode(head+cat))), write(ledger, gbk), write(ledger, gbk+signed("住在上海"))}, []string{"+ 住在上海 [Wren]"}},
		"rewrapped prose": {profile.Generic, []step{write(note, long+". It is red.\n"),
			write(note, "The boat needs two coats of\nvarnish before it goes back in\nthe water in spring. It is\nred.\n"), write(note, long+".\nIt is red.\n")}, nil},
		"prose that grows": {profile.Generic, []step{write(note, long+"\n"), write(note, long+"\nSold the car.\n"), write(note, long+"\nSold the car. Saw Dr. Lee.\n")},
			[]string{"+ Sold the car.", "+ Saw Dr. Lee."}},
		"a correction": {profile.Generic, []step{write(note, "- Not allergic to nuts\n"), write(note, "- Allergic to nuts\n")},
			[]string{"+ Allergic to nuts", "- Not allergic to nuts"}},
		"a repeat that comes and goes": {profile.Generic, []step{write(note, tea), write(note, tea+tea), write(note, tea)}, nil},
		"a consolidation, and its undoing": {profile.Relic, []step{write(ledger, head+tea+rye),
			{Files: ht.Files{ledger: head + signed("Likes rye bread and green tea") + cat, "ARCHIVE/a.md": head + tea + rye + signed("Rows"), "ARCHIVE/index.md": "- a\n"}},
			{Files: ht.Files{ledger: head + tea + rye + cat + signed("Rows") + signed("Likes rye bread and green tea"), "ARCHIVE/a.md": ""}, ByOwner: true},
		}, []string{"+ 喜欢猫和狗 [Wren]", "+ Rows [Wren]"}},
		"a summary that goes with the undoing": {profile.Relic, []step{write(ledger, head+tea+rye),
			{Files: ht.Files{ledger: head + signed("Likes rye bread and green tea"), "ARCHIVE/a.md": head + tea + rye}},
			{Files: ht.Files{ledger: head + tea + rye, "ARCHIVE/a.md": ""}, ByOwner: true},
		}, nil},
		"a summary that the owner drops": {profile.Relic, []step{write(ledger, head+tea+rye),
			{Files: ht.Files{ledger: head + signed("Likes rye bread and green tea"), "ARCHIVE/a.md": head + tea + rye}}, byOwner(ledger, head),
		}, []string{"- Likes rye bread and green tea [Wren]"}},
		"an archive that was written first": {profile.Relic, []step{write(ledger, head+tea+rye), write("ARCHIVE/a.md", head+tea+rye), write(ledger, head+rye)}, nil},
		"the owner drops what an archive has": {profile.Relic, []step{{Files: ht.Files{ledger: head + tea + rye, "ARCHIVE/a.md": tea}}, byOwner(ledger, head+rye)},
			[]string{"- Likes green tea [Wren]"}},
		"moves": {profile.OpenClaw, []step{{Files: ht.Files{ledger: rye, "memory/2026-04-15.md": tea + cat}},
			{Files: ht.Files{ledger: rye + tea, "memory/2026-04-15.md": cat}}, write("memory/pets.md", cat), write("memory/2026-04-15.md", ""),
			{Files: ht.Files{"memory/pets.md": "", "memory/cats.md": cat}}}, nil},
		"a restore": {profile.Relic, []step{write(ledger, head+tea+rye), byOwner(ledger, head+rye), byOwner(ledger, head+tea+rye)},
			[]string{"- Likes green tea [Wren] (brought back later)"}},
		"a file that the agent deletes and writes again": {profile.Generic, []step{write(note, tea), write(note, ""), write("b.md", tea)},
			[]string{"- Likes green tea [Wren] (brought back later)"}},
		"learned again after the owner removed it": {profile.Relic, []step{write(ledger, head+tea), byOwner(ledger, head), write(ledger, head+tea)},
			[]string{"- Likes green tea [Wren] (brought back later)", "+ Likes green tea [Wren] (again, after you removed it)"}},
		"an import":       {profile.Relic, []step{write(ledger, head+tea), byOwner(ledger, head+tea+rye+tea)}, []string{"+ Bakes rye bread [Wren]"}},
		"a conflict copy": {profile.Generic, []step{write(note, tea), write("notes/a.conflict-1234567.md", rye), byOwner("notes/a.conflict-1234567.md", "")}, nil},
		"OpenClaw": {profile.OpenClaw, []step{write("USER.md", "# User\n\n- **Name:**\n"), write("USER.md", "# User\n\n- **Name:** Ida\n"),
			write("memory/2026-04-15.md", "# Day\n\n- Errands:\n  - Bought paint\n\n| A | B |\n|---|---|\n| x | y |\n"), write("AGENTS.md", "Be kind.\n"),
			write("memory/2026-04-15-chat.md", "# Session: 2026-04-15 10:00:00 UTC\n\nuser: hello\n")},
			[]string{"+ **Name:** Ida", "+ Bought paint", "+ | x | y |"}},
		"Hermes": {profile.Hermes, []step{write(store, "Likes tea"), write(store, "Likes tea\n§\nHas a cat.\nIt is red"), write(store, "Has a cat.\nIt is red\n§\nRows")},
			[]string{"+ Has a cat. It is red", "+ Rows", "- Likes tea"}},
		"Claude Code": {profile.ClaudeCode, []step{write(ledger, "# Index\n"),
			{Files: ht.Files{"tests.md": front + "Use a real database.\n\n**Why:** mocks lied.\n", ledger: "# Index\n- [Tests](tests.md) — no mocks\n"}},
			write("tests.md", front+"Use a real database.\n\n**Why:** mocks lied.\n\nAlso in CI.\n")},
			[]string{"+ Use a real database. **Why:** mocks lied.", "+ Also in CI."}},
		"soul": {profile.Soul, []step{write("profile.json", `[{"fact":"Rows"}]`), write("profile.json", "[\n {\"fact\": \"Rows\"},\n {\"fact\": \"Sings\"}]"),
			write("journal/a.md", "Saw an otter.\n"), write("examples.jsonl", `{"messages":[]}`)}, []string{"+ Sings", "+ Saw an otter."}},
		"a credential and a control character": {profile.Relic, []step{write(ledger, head), write(ledger, head+signed("Key\x1b ghp_"+strings.Repeat("aB3x9Qz7K", 4)))},
			[]string{`+ Key\x1b ${REDACTED_GITHUB_TOKEN} [Wren]`}},
	} {
		t.Run(name, func(t *testing.T) {
			b := ht.New(t, c.profile, c.steps[0].Files)
			var following Index
			for _, step := range c.steps[1:] {
				told(t, b, &following)
				b.Add(step)
			}
			assert.Equal(t, c.want, told(t, b, &Index{}))
			assert.Equal(t, c.want, told(t, b, &following), "one commit at a time")
		})
	}
}

func TestLaptopsLearnAMemoryOnce(t *testing.T) {
	tea, rye, own := signed("Tea"), signed("Rye"), signed("Adopted there")
	b := ht.New(t, profile.Relic, ht.Files{"MEMORY.md": "# M\n"})
	first := b.Head
	ours := b.Write(ht.Files{"MEMORY.md": "# M\n" + tea})
	theirs := b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": "# M\n" + rye + tea}, Parents: []brain.ID{first}, Machine: "there"})
	merge := b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": "# M\n" + tea + rye}, Parents: []brain.ID{ours, theirs}})
	joined := b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": "# M\n" + rye + own}, Parents: []brain.ID{}, Machine: "third"})
	b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": "# M\n" + tea + rye + own}, Parents: []brain.ID{merge, joined}})
	b.Add(ht.Commit{Files: ht.Files{"USER.md": tea + own + signed("Late")}, Time: ht.Start.Add(-time.Hour)})
	assert.Equal(t, []string{"+ Tea [Wren]", "+ Rye [Wren]", "+ Late [Wren]"}, told(t, b, &Index{}))
}

func TestExcerptsGainWhatTheWholeGains(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	shapes := []string{
		"\n## Topic %d\n\n", "\n## Agent Registry\n\n### Host %d\n- Platform: x\n", "\n### Part %d\n", "\nProse %d. And more.\n\n",
		"```\n- code %d\n\n# no heading\n```\n", "<!--\n- hidden %d\n-->\n", "- Wrapped %d\n  onto two lines\n  - and below\n",
	}
	count := 0
	block := func() string {
		if count++; random.IntN(8) > 0 {
			return fmt.Sprintf("- Entry number %d\n", count)
		}
		return fmt.Sprintf(shapes[random.IntN(len(shapes))], count)
	}
	s, file, shortened := &shift{}, memoryFile{path: "MEMORY.md", row: profile.Row{Rule: profile.Ledger}}, 0
	for range 300 {
		blocks := make([]string, 150)
		for i := range blocks {
			blocks[i] = block()
		}
		old := []byte("*Entries: 1*\n\n" + strings.Join(blocks, ""))
		for range 1 + random.IntN(3) {
			count++
			blocks = slices.Insert(blocks, random.IntN(len(blocks)+1), fmt.Sprintf("- New number %d\n", count))
		}
		next := []byte("*Entries: 2*\n\n" + strings.Join(blocks, ""))
		pair := excerpts(old, next)
		want, _ := s.differences(file, [2][]byte{old, next})
		got, removed := s.differences(file, pair)
		require.Empty(t, removed)
		require.Equal(t, want, got, "%s", next)
		shortened += len(next) - len(pair[1])
	}
	assert.Positive(t, shortened)
}

// join merges in a laptop that has only this ledger, and leaves the brain with merged.
func join(b *ht.Builder, at time.Time, ledger, merged string) {
	head := b.Head
	root := b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": ledger}, Parents: []brain.ID{}, Machine: "joiner", Time: at})
	b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": merged}, Parents: []brain.ID{head, root}})
}

func TestAnOldCopyBringsBackOnlyWhatTheMergeKeeps(t *testing.T) {
	tea, rye, cat := signed("Likes green tea"), signed("Bakes rye bread"), signed("Has a cat")
	b := ht.New(t, profile.Relic, ht.Files{"MEMORY.md": tea + rye + cat})
	b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": cat}, ByOwner: true})
	join(b, ht.Start.Add(time.Hour), tea+rye+cat, rye+cat)
	var index Index
	assert.Equal(t, []string{"- Likes green tea [Wren]", "- Bakes rye bread [Wren] (brought back later)"}, told(t, b, &index))
	b.Write(ht.Files{"MEMORY.md": rye + cat + tea})
	assert.Contains(t, told(t, b, &index), "+ Likes green tea [Wren] (again, after you removed it)")
}
