package diary

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	ht "github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTimeline(t *testing.T) {
	ledger := "# M\n"
	b := ht.New(t, profile.Relic, ht.Files{"MEMORY.md": ledger, "PROJECTS/a.md": "a\n", "PROJECTS/b.md": "b\n", "PROJECTS/c.md": "c\n"})
	first := b.Head
	ledger += signed("Café in der Straße") + "- 住在上海 ＡＢＣ [Heron] | Importance: high\n"
	both := b.Write(ht.Files{"MEMORY.md": ledger})
	skill := b.Add(ht.Commit{Files: ht.Files{"SKILLS/row.md": "Pull.\n"}, Machine: "there"})
	removal := b.Write(ht.Files{"PROJECTS/a.md": "", "PROJECTS/b.md": "", "PROJECTS/moved.md": "b\n", "PROJECTS/c.md": ""})
	later := b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": "# M\n" + signed("Café in der Straße"), "PROJECTS/c.md": "c\n"}, Time: ht.Start.AddDate(0, 0, 2)})
	index, err := new(Index).Follow(b.View)
	require.NoError(t, err)
	list := func(q Query, wantMore bool, want ...brain.ID) []Revision {
		revisions, more, err := index.Timeline(b.View, q)
		require.NoError(t, err)
		var ids []brain.ID
		for _, revision := range revisions {
			ids = append(ids, revision.Commit)
			assert.Equal(t, revision.Commit == skill, revision.Notable)
		}
		assert.Equal(t, want, ids, "%+v", q)
		assert.Equal(t, wantMore, more, "%+v", q)
		return revisions
	}
	list(Query{Limit: 3}, true, later, removal, skill)
	list(Query{Limit: 2, Before: skill}, false, both, first)
	list(Query{OnlyMemories: true}, false, later, both)
	list(Query{Machine: "there"}, false, skill)
	list(Query{Path: "PROJECTS/a.md"}, false, removal, first)
	list(Query{Words: "STRASSE cafe\u0301"}, false, both)
	list(Query{Words: "row.md"}, false, skill)
	list(Query{Words: "café 上海"}, false)
	heron := []Fact{{Path: "MEMORY.md", Text: "住在上海 ＡＢＣ", Host: "Heron", Importance: "high"}}
	assert.Equal(t, heron, list(Query{Host: "Heron"}, false, later, both)[0].Dropped)
	heron[0].Gone = true
	assert.Equal(t, heron, list(Query{Words: "上海 abc"}, false, later, both)[1].Learned)
	_, _, err = index.Timeline(b.View, Query{Before: brain.BlobID(nil)})
	assert.ErrorContains(t, err, "has no change")

	hosts, machines := index.Sources()
	assert.Equal(t, [][]string{{"Heron", "Wren"}, {ht.Here, "there"}}, [][]string{hosts, machines})
	day := ht.Start.Truncate(24 * time.Hour)
	assert.Equal(t, []Day{{day, 2, 0}, {day.AddDate(0, 0, 1), 0, 0}, {day.AddDate(0, 0, 2), 0, 1}}, index.Activity(3, ht.Start.AddDate(0, 0, 2)))
	assert.Equal(t, []Day{{day.AddDate(0, 0, 1), 0, 0}}, index.Activity(1, ht.Start.AddDate(0, 0, 1)))
	deleted, err := index.Deleted(b.View)
	require.NoError(t, err)
	require.Len(t, deleted, 1)
	assert.Equal(t, "PROJECTS/a.md", deleted[0].Path)
	assert.Equal(t, removal, deleted[0].By.Commit)
}

// longHistory has a state folder, and enough commits for its index to be stored there.
func longHistory(t *testing.T) (b *ht.Builder, ledger string) {
	b = ht.New(t, profile.Relic, ht.Files{"MEMORY.md": "# M\n", "PROJECTS/gone.md": "x\n"})
	b.Store.System, b.Store.Path = disk.OS, t.TempDir()
	b.Write(ht.Files{"PROJECTS/gone.md": ""})
	for n := range worthSaving / commitWork {
		ledger += signed(fmt.Sprint("Fact ", n, " ghp_", strings.Repeat("aB3x9Qz7K", 4)))
		b.Write(ht.Files{"MEMORY.md": ledger})
	}
	return b, ledger
}

func TestStoredIndex(t *testing.T) {
	b, ledger := longHistory(t)
	file, earlier := filepath.Join(b.Store.Path, indexName), b.Head
	b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": "# M\n"}, ByOwner: true})
	told(t, b, &Index{})
	stored, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.NotContains(t, strings.ToLower(string(stored)), "ab3x9qz7k")
	assert.Equal(t, b.Head, loadIndex(b.Store).outline.head())

	b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": ledger + signed("New")}, ByOwner: true})
	want := told(t, b, &Index{})
	assert.Len(t, want, 2*worthSaving/commitWork+1)
	flipped := append([]byte{}, stored...)
	flipped[len(flipped)/2]++
	for _, damaged := range [][]byte{nil, stored[:len(stored)/2], flipped} {
		require.NoError(t, os.WriteFile(file, damaged, 0o600))
		assert.Equal(t, want, told(t, b, &Index{}))
	}

	b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": ledger + signed("Other")}, Parents: []brain.ID{earlier}})
	other := told(t, b, &Index{})
	assert.Equal(t, []string{"+ Other [Wren]"}, other[worthSaving/commitWork:], "the index of another history is not used")
}

func TestReadersAgreeWithAndWithoutTheStoredIndex(t *testing.T) {
	b, ledger := longHistory(t)
	read := func() (Outline, brain.ID) {
		outline, err := ReadOutline(b.View, b.Head)
		require.NoError(t, err)
		last, found, err := LastChange(b.View, "PROJECTS/gone.md")
		require.NoError(t, err)
		require.True(t, found)
		_, found, err = LastChange(b.View, "never.md")
		require.NoError(t, err)
		require.False(t, found)
		return outline, last.Commit
	}
	for n := range RecentCommits {
		b.Write(ht.Files{"SESSIONS/a.md": fmt.Sprintln(n)})
	}
	told(t, b, &Index{})
	b.Write(ht.Files{"MEMORY.md": ledger + signed("Later")})
	outline, last := read()
	require.NoError(t, os.Remove(filepath.Join(b.Store.Path, indexName)))
	wantOutline, wantLast := read()
	assert.Equal(t, wantOutline, outline)
	assert.Equal(t, wantLast, last)
}

func TestAPauseStaysOutOfTheBranchsIndex(t *testing.T) {
	tea, rye := signed("Tea"), signed("Rye")
	b := ht.New(t, profile.Relic, ht.Files{"MEMORY.md": "# M\n" + tea})
	branch := b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": "# M\n"}, ByOwner: true})
	var index Index
	for _, version := range []string{tea, tea + rye} {
		b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": "# M\n" + version}, ByOwner: true})
		b.Stands.Head = branch
		told(t, b, &index)
	}
	assert.Equal(t, []string{"- Tea [Wren] (brought back later)", "+ Rye [Wren]"}, told(t, b, &index))
	b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": "# M\n" + rye}, Parents: []brain.ID{branch}, ByOwner: true})
	assert.Equal(t, []string{"- Tea [Wren]", "+ Rye [Wren]"}, told(t, b, &index))
}
