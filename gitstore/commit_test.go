package gitstore

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/relic-sync/relic-sync/internal/brain"
)

func TestCommitRoundTrip(t *testing.T) {
	a := memoryLaptop(t)
	parent := a.save(texts{"a": "1"})
	want := Commit{Tree: a.treeOf(parent), Parents: []brain.ID{parent}, Author: "Wren", Time: time.Unix(99, 0).UTC(), Message: "One\n\nparent x\n"}
	want.ID = must(a.PutCommit(want))
	assert.Equal(t, want, must(a.ReadCommit(want.ID)))

	elsewhere := want
	elsewhere.Time = want.Time.Add(time.Millisecond).In(time.FixedZone("", 8*3600))
	assert.Equal(t, want.ID, must(a.PutCommit(elsewhere)))
}

func TestOddCommitsPassFsck(t *testing.T) {
	a := realLaptop(t)
	var tip brain.ID
	for _, author := range []string{"", " ", "<x>", "a\ncommitter b", "a\x00b", "笔记本 "} {
		tip = must(a.PutCommit(Commit{Parents: []brain.ID{tip}, Author: author, Message: author}))
	}
	require.NoError(t, a.Flush(tip))
	require.NoError(t, a.SetRef(Branch, brain.ID{}, tip))
	fsck(t, a.path)
	assert.Zero(t, a.treeOf(tip))
	assert.Equal(t, "6", a.git("rev-list", "--count", "HEAD"))
}

func TestFindCommits(t *testing.T) {
	a := memoryLaptop(t)
	for _, commit := range []brain.ID{a.save(manyTexts(1, 60, 10)), a.save(texts{"a": "loose"})} {
		assert.Equal(t, []brain.ID{commit}, must(a.FindCommits(strings.ToUpper(commit.Short()))))
		assert.Empty(t, must(a.FindCommits(a.treeOf(commit).Short())))
	}
	assert.Empty(t, must(a.FindCommits("yesterday")))
}

func FuzzParseCommit(f *testing.F) {
	id := strings.Repeat("1", 40)
	f.Add([]byte("tree " + id + "\nparent " + id + "\nauthor A <a> 1 +0000\ncommitter A <a> 99999999999999999999 +0000\ngpgsig x\n y\n\ntext"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if commit, ok := parseCommit(data); ok {
			_, err := commit.Time.MarshalJSON()
			require.NoError(t, err)
			assert.NotContains(t, commit.Parents, brain.ID{})
		}
	})
}
