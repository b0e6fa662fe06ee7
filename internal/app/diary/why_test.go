package diary

import (
	"fmt"
	"strings"
	"testing"
	"time"

	ht "github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func entry(n int) string { return fmt.Sprintf("- Fact n%dx [Wren] | Importance: low\n", n) }

func TestWhyFollowsEveryMemory(t *testing.T) {
	ledger := "# Memory\n" + entry(0)
	b := ht.New(t, profile.Relic, ht.Files{"MEMORY.md": ledger, "SESSIONS/a.md": "a fact in passing\n"})
	added := []brain.ID{b.Head}
	var archived, corrected brain.ID
	for n := 1; n < 30; n++ {
		ledger += entry(n)
		added = append(added, b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": ledger}, Machine: fmt.Sprint("laptop", n%2)}))
		switch whole := ledger; n {
		case 10:
			ledger = strings.Replace(ledger, entry(3), "", 1)
			archived = b.Write(ht.Files{"MEMORY.md": ledger, "ARCHIVE/a.md": whole})
		case 20:
			ledger = strings.Replace(ledger, entry(15), "- Something else that is a good deal longer than it was\n", 1)
			corrected = b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": ledger}, ByOwner: true})
		}
	}

	memories, err := Why(b.View, "wren FACT")
	require.NoError(t, err)
	require.Len(t, memories, len(added))
	for n, memory := range memories {
		assert.Equal(t, strings.TrimSpace(entry(n)), memory.Text)
		assert.Equal(t, added[n], memory.Added.Commit, n)
		assert.Equal(t, n == 3 || n == 15, memory.Removed != nil, n)
	}
	assert.True(t, memories[0].Added.First)
	assert.Equal(t, []string{"laptop1", "Wren"}, []string{memories[3].Added.Machine, memories[3].Host})
	assert.Equal(t, []string{"ARCHIVE/a.md"}, memories[3].Paths)
	assert.Equal(t, archived, memories[3].Removed.Commit)
	assert.Empty(t, memories[15].Paths)
	assert.Equal(t, corrected, memories[15].Removed.Commit)

	memories, err = Why(b.View, "n15x")
	require.NoError(t, err)
	assert.Len(t, memories, 1, "added and removed between two versions that lack it")
}

func TestWhyReadsFewVersionsOfAGrowingLedger(t *testing.T) {
	ledger := "# Memory\n"
	b := ht.New(t, profile.Relic, ht.Files{"MEMORY.md": ledger})
	for n := range 128 {
		ledger += entry(n)
		b.Write(ht.Files{"MEMORY.md": ledger})
	}
	s := newSearch(b.View, "n77x")
	require.NoError(t, s.readHistory())
	assert.Len(t, s.memories, 1)
	assert.LessOrEqual(t, len(s.matches), 12)
}

func TestWhyShowsLegacyTextLegibly(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	b := ht.New(t, profile.Relic, ht.Files{"MEMORY.md": "- tea \xc2\xcc\xb2\xe8\n- tea \xc2\xcc\xb2\xe8 " + token + "\n", "a.md": "- tea caf\xe9\n"})
	memories, err := Why(b.View, "tea")
	require.NoError(t, err)
	require.Len(t, memories, 3)
	assert.Equal(t, "- tea 绿茶", memories[0].Text)
	assert.NotContains(t, memories[1].Text, token[4:])
	assert.Equal(t, "- tea café", memories[2].Text)
}

func TestAJoiningCopyIsNoOrigin(t *testing.T) {
	for n := range 8 { // Ids decide in which order the two histories are read.
		b := ht.New(t, profile.Relic, ht.Files{"MEMORY.md": entry(n)})
		ledger := entry(n) + entry(100)
		added := b.Write(ht.Files{"MEMORY.md": ledger})
		join(b, ht.Start.Add(time.Duration(1+n%2)*time.Minute), ledger, ledger)
		memories, err := Why(b.View, "fact")
		require.NoError(t, err)
		require.Len(t, memories, 2)
		assert.Equal(t, ht.Here, memories[0].Added.Machine)
		assert.Equal(t, added, memories[1].Added.Commit)
	}
}

func TestWhyNamesTheCommitThatLearnedAMemoryAgain(t *testing.T) {
	with, without := ht.Files{"MEMORY.md": entry(0) + entry(1)}, ht.Files{"MEMORY.md": entry(0)}
	b := ht.New(t, profile.Relic, without)
	why := func() Memory {
		memories, err := Why(b.View, "n1x")
		require.NoError(t, err)
		require.Len(t, memories, 1)
		return memories[0]
	}
	first := b.Write(with)
	b.Write(ht.Files{"MEMORY.md": entry(0), "ARCHIVE/a.md": entry(1)})
	b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": with["MEMORY.md"], "ARCHIVE/a.md": ""}, ByOwner: true})
	removed := b.Add(ht.Commit{Files: without, ByOwner: true})
	join(b, ht.Start.Add(time.Hour), with["MEMORY.md"], without["MEMORY.md"])
	assert.Equal(t, []brain.ID{first, removed}, []brain.ID{why().Added.Commit, why().Removed.Commit})
	assert.Nil(t, why().Earlier)

	again := b.Write(with)
	assert.Equal(t, []brain.ID{first, again}, []brain.ID{why().Earlier.Commit, why().Added.Commit})
	assert.Nil(t, why().Removed)
}

func TestSearchesCountLinesAlikeWhateverEndsThem(t *testing.T) {
	key := "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat("MIIEowIBAAKCAQEA7bq98s1kZx0Yv3LpTn5Uc2Wd4Rf6Gh8Jk0Lm2Nb4Vc6Xz8Qw\n", 3) + "-----END PRIVATE KEY-----\n"
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		b := ht.New(t, profile.Relic, ht.Files{"PROJECTS/a.md": strings.ReplaceAll("# Notes\n\n"+key+"\n- Walks at dusk\n", "\n", ending)})
		for words, want := range map[string]Match{"dusk": {Line: 9, Text: "- Walks at dusk"}, "MIIE": {Line: 3, Text: "[private key hidden]"}} {
			memories, err := Why(b.View, words)
			require.NoError(t, err)
			require.Len(t, memories, 1)
			assert.Equal(t, want.Text, memories[0].Text, "%q", ending)
			matches, err := Matches(b.View, Search{Words: words})
			require.NoError(t, err)
			require.Len(t, matches, 1)
			assert.Equal(t, want, Match{Line: matches[0].Line, Text: matches[0].Text}, "%q", ending)
		}
	}
}
