package gitstore

import (
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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

// Laptops agree on a merge by its id, so no release of ours or of go-git may change these bytes.
func TestCommitBytesAreFixed(t *testing.T) {
	tree, parent := brain.ID{1}, brain.ID{2}
	data := must(encodeCommit(Commit{Tree: tree, Parents: []brain.ID{parent}, Author: "Wren", Time: time.Unix(99, 0), Message: "One\n"}))
	const identity = " Wren <relic-sync@localhost> 99 +0000\n"
	assert.Equal(t, "tree "+tree.String()+"\nparent "+parent.String()+"\nauthor"+identity+"committer"+identity+"\nOne\n", string(data))
}

func TestSignaturesAreNotDecoded(t *testing.T) {
	leading := "tree " + brain.ID{1}.String() + "\nauthor A <a> 1 +0100\ncommitter B <b> 2 -0100\n"
	headers := leading + "gpgsig x\n y\n z"
	assert.Equal(t, leading, string(leadingHeaders([]byte(headers))))
	commit, ok := parseCommit([]byte(headers + "\n\ntext"))
	require.True(t, ok)
	assert.Equal(t, Commit{Tree: brain.ID{1}, Author: "A", Time: time.Unix(2, 0).UTC(), Message: "text"}, commit)
}

func TestOddCommitsPassFsck(t *testing.T) {
	a := realLaptop(t)
	var tip brain.ID
	for _, author := range []string{"", " ", "<x>", "a\ncommitter b", "a\x00b", "笔记本 "} {
		tip = must(a.PutCommit(Commit{Parents: []brain.ID{tip}, Author: author, Message: author}))
	}
	require.NoError(t, a.Flush(tip))
	require.NoError(t, a.SetRef(Branch, brain.ID{}, tip))
	requireFsck(t, a.path)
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
