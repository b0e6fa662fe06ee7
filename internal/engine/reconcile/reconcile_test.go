package reconcile

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(t *testing.T, b *historytest.Builder, commit brain.ID, path string) string {
	tree, err := b.Repo.TreeOf(commit)
	require.NoError(t, err)
	data, err := b.Repo.Read(tree, path)
	require.NoError(t, err)
	return string(data)
}

func TestBothLaptopsMakeTheSameMerge(t *testing.T) {
	b := historytest.New(t, profile.Relic, historytest.Files{"MEMORY.md": facts})
	base := []brain.ID{b.Head}
	ours := b.Add(historytest.Commit{Files: historytest.Files{"MEMORY.md": facts + "- Owls\n"}, Parents: base})
	theirs := b.Add(historytest.Commit{Files: historytest.Files{"MEMORY.md": facts + "- Larks\n"}, Parents: base, Machine: "there"})
	outcome := unite(t, b, ours, theirs)
	assert.Equal(t, outcome.Head, unite(t, b, theirs, ours).Head)
	assert.Equal(t, []brain.ID{theirs}, outcome.Arrived)
	assert.Equal(t, facts+"- Owls\n- Larks\n", read(t, b, outcome.Head, "MEMORY.md"))
	assert.Equal(t, outcome.Head, unite(t, b, outcome.Head, theirs).Head, "nothing is new the second time")
}

func TestAnIllegalCommitIsRepairedOnce(t *testing.T) {
	b := historytest.New(t, profile.Relic, historytest.Files{"MEMORY.md": facts})
	base := b.Head
	bad := byPlainGit(t, b, base, historytest.Files{"MEMORY.md": "", "note.md": "legal\n"})
	outcome := unite(t, b, base, bad)
	require.Len(t, outcome.Refused, 1)
	assert.Equal(t, "MEMORY.md", outcome.Refused[0].Path)
	assert.Equal(t, facts, read(t, b, outcome.Head, "MEMORY.md"))
	assert.Equal(t, "legal\n", read(t, b, outcome.Head, "note.md"))
	assert.Equal(t, outcome.Head, unite(t, b, base, outcome.Head).Head, "a laptop that gets both adds nothing")
}

func TestTheOwnersChangeIsNotJudged(t *testing.T) {
	b := historytest.New(t, profile.Relic, historytest.Files{"MEMORY.md": facts})
	base := b.Head
	approved := b.Add(historytest.Commit{Files: historytest.Files{"MEMORY.md": trains}, ByOwner: true})
	assert.Equal(t, Outcome{Head: approved, Arrived: []brain.ID{approved}}, unite(t, b, base, approved))
}

func TestAnUnrelatedHistoryCannotRenameTheAgent(t *testing.T) {
	b := historytest.New(t, profile.Relic, historytest.Files{"SOUL.md": soul})
	ours, other := b.Head, strings.Replace(soul, "Juniper", "Flint", 1)
	outcome := unite(t, b, ours, b.Add(historytest.Commit{Files: historytest.Files{"SOUL.md": other}, Parents: []brain.ID{}}))
	assert.Equal(t, soul, read(t, b, outcome.Head, "SOUL.md"))
	require.Len(t, outcome.Overruled, 1)
	assert.Equal(t, other, read(t, b, outcome.Head, outcome.Overruled[0].Copies[0]))
}

func TestAGitPullDoesNotShedAPin(t *testing.T) {
	b := historytest.New(t, profile.Relic, historytest.Files{"boat.md": "Never sail alone.\n"})
	base := b.Head
	rules, err := profile.SetPins(b.Rules.Encode(), []profile.Pin{{Path: "boat.md", Text: "Never"}})
	require.NoError(t, err)
	pinned := b.Add(historytest.Commit{Files: historytest.Files{brain.RulesPath: string(rules)}, ByOwner: true})
	theirs := byPlainGit(t, b, base, historytest.Files{"note.md": "legal\n"})
	b.Add(historytest.Commit{Files: historytest.Files{brain.RulesPath: string(rules)}, Parents: []brain.ID{theirs}})
	pull, err := b.Repo.PutCommit(gitstore.Commit{
		Tree: b.Tree, Parents: []brain.ID{theirs, pinned}, Author: history.Author, Time: historytest.Start, Message: "Merge\n",
	})
	require.NoError(t, err)

	outcome := unite(t, b, pinned, byPlainGit(t, b, pull, historytest.Files{"boat.md": "Always sail alone.\n"}))

	require.Len(t, outcome.Refused, 1)
	assert.Equal(t, "Never sail alone.\n", read(t, b, outcome.Head, "boat.md"))
}
