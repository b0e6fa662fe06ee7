package snapshot

import (
	"fmt"
	"testing"
	"time"

	ht "github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func hour(n int) time.Time { return ht.Start.Add(time.Duration(n) * time.Hour) }

func TestAtToleratesWrongClocks(t *testing.T) {
	type made struct {
		machine string
		hour    int
	}
	const asked, now = 5, 100
	for name, c := range map[string]struct {
		commits []made
		want    int
	}{
		"right clocks":                     {[]made{{"here", 1}, {"there", 5}, {"here", 6}}, 1},
		"another laptop is years behind":   {[]made{{"here", 1}, {"here", 6}, {"there", -90000}}, 0},
		"another laptop is hours ahead":    {[]made{{"there", 9}, {"here", 2}, {"here", 7}}, 1},
		"this laptop was once years ahead": {[]made{{"here", 90000}, {"here", 2}, {"there", 3}, {"here", 7}}, 2},
		"this laptop's clock was reset":    {[]made{{"here", 1}, {"here", 6}, {"here", -90000}}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			b := ht.New(t, profile.Relic, ht.Files{"a.md": "a\n"})
			var ids []brain.ID
			for i, commit := range c.commits {
				ids = append(ids, b.Add(ht.Commit{Files: ht.Files{"a.md": fmt.Sprintln(i)}, Machine: commit.machine, Time: hour(commit.hour)}))
			}
			state, err := At(b.View, hour(asked), hour(now))
			require.NoError(t, err)
			assert.Equal(t, ids[c.want], state.Commit)
		})
	}
}

func TestAtUnitesWhatWasNotYetMerged(t *testing.T) {
	b := ht.New(t, profile.Relic, ht.Files{"MEMORY.md": "# A\n- one\n# B\n- two\n"})
	first := b.Head
	b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": "# A\n- one\n- here\n# B\n- two\n"}, Time: hour(1)})
	stored := b.Tree
	ours := b.Add(ht.Commit{Files: ht.Files{"late.md": "late\n"}, Time: hour(4)})
	theirs := b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": "# A\n- one\n# B\n- two\n- there\n"}, Parents: []brain.ID{first}, Machine: "there", Time: hour(2)})
	b.Add(ht.Commit{Parents: []brain.ID{theirs, ours}, Time: hour(4)})

	state, err := Find(b.View, "2026-04-15 12:00", hour(9))
	require.NoError(t, err)
	memory, err := b.Repo.Read(state.Tree, "MEMORY.md")
	require.NoError(t, err)
	assert.Equal(t, "# A\n- one\n- here\n# B\n- two\n- there\n", string(memory))
	late, err := b.Repo.Read(state.Tree, "late.md")
	require.NoError(t, err)
	assert.Nil(t, late)
	assert.Equal(t, stored, state.Stored)

	_, err = Find(b.View, "yesterday", hour(9))
	assert.ErrorContains(t, err, "the history begins at 2026-04-15 09:00:00")
}

func TestCommit(t *testing.T) {
	b := ht.New(t, profile.Relic, ht.Files{"a.md": "a\n"})
	first := b.Head
	aside := b.Write(ht.Files{"a.md": "aside\n"})
	second := b.Add(ht.Commit{Files: ht.Files{"a.md": "b\n"}, Parents: []brain.ID{first}})
	for text, want := range map[string]brain.ID{second.Short(): second, second.String() + "^": first, "HEAD~1": first, "head~": first} {
		commit, err := Commit(b.View, text)
		require.NoError(t, err, text)
		assert.Equal(t, want, commit.ID, text)
	}
	for text, want := range map[string]string{aside.Short(): "has no commit", "HEAD~2": "before the first commit", "tea": "not a commit's id"} {
		_, err := Commit(b.View, text)
		assert.ErrorContains(t, err, want, text)
	}
	for i, seen := 0, map[string]bool{}; ; i++ {
		prefix := b.Write(ht.Files{"a.md": fmt.Sprintln(i)}).String()[:2]
		if seen[prefix] {
			_, err := Commit(b.View, prefix)
			assert.ErrorContains(t, err, "is ambiguous")
			return
		}
		seen[prefix] = true
	}
}
