package reconcile

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/validate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The cases share one large file. Its parents are small, which a repair cannot tell, and their merge is a clash.
func TestFilesOverTheSizeLimit(t *testing.T) {
	const note = "PROJECTS/boat.md"
	b := historytest.New(t, profile.Relic, historytest.Files{note: "Pine.\n", "MEMORY.md": facts})
	base := b.Head
	b.Write(historytest.Files{"large": strings.Repeat("x", brain.MaxFileSize+1)})
	large, err := b.Files().File("large")
	require.NoError(t, err)
	oak := b.Add(historytest.Commit{Files: historytest.Files{note: "Oak.\n"}, Parents: []brain.ID{base}})
	ash := b.Add(historytest.Commit{Files: historytest.Files{note: "Ash.\n"}, Parents: []brain.ID{base}})
	oakCopy := brain.ConflictCopy(note, brain.BlobID([]byte("Oak.\n")))

	treeOf := func(id brain.ID) brain.ID {
		tree, err := b.Repo.TreeOf(id)
		require.NoError(t, err)
		return tree
	}
	// tooLarge commits the first parent's files, with the large one at path.
	tooLarge := func(path string, message history.Message, parents ...brain.ID) brain.ID {
		tree, err := b.Repo.EditTree(treeOf(parents[0]), brain.Edits{path: large})
		require.NoError(t, err)
		message.Subject = "Too large"
		id, err := b.Repo.PutCommit(gitstore.Commit{Tree: tree, Parents: parents, Author: history.Author, Time: historytest.Start, Message: message.String()})
		require.NoError(t, err)
		require.NoError(t, b.Repo.Flush(id))
		return id
	}
	heal := func(head brain.ID) brain.ID {
		healed, err := Heal(b.Repo, b.Rules, treeOf(base), head)
		require.NoError(t, err)
		require.NoError(t, b.Repo.Flush(healed))
		return healed
	}

	for _, rules := range []int{1, profile.RulesVersion} {
		merge := tooLarge(note, history.Message{Rules: rules}, oak, ash)
		healed := heal(merge)
		assert.Equal(t, treeOf(unite(t, b, oak, ash).Head), treeOf(healed), "it is the merge that we would make")
		assert.Equal(t, healed, heal(healed))
		assert.Equal(t, Outcome{Head: healed, Arrived: []brain.ID{ash, merge}}, unite(t, b, oak, merge), "one that arrives gets the same repair")

		later := b.Add(historytest.Commit{Files: historytest.Files{"other.md": "Later.\n"}, Parents: []brain.ID{merge}})
		both := heal(later)
		assert.Equal(t, both, unite(t, b, healed, later).Head, "laptops on different commits agree")
		assert.Equal(t, []string{"Ash.\n", "Oak.\n", "Later.\n"}, []string{read(t, b, both, note), read(t, b, both, oakCopy), read(t, b, both, "other.md")})
	}

	t.Run("a later merge made a copy of it", func(t *testing.T) {
		merge := tooLarge(note, history.Message{Rules: 1}, oak, ash)
		oiled := b.Add(historytest.Commit{Files: historytest.Files{note: "Ash.\nOiled.\n"}, Parents: []brain.ID{ash}})
		largeCopy := brain.ConflictCopy(note, large.ID)
		healed := heal(tooLarge(largeCopy, history.Message{Rules: 1}, oiled, merge))
		assert.Equal(t, []string{"Ash.\nOiled.\n", "Oak.\n", ""}, []string{read(t, b, healed, note), read(t, b, healed, oakCopy), read(t, b, healed, largeCopy)})
	})
	t.Run("a later merge left a stand-in for it", func(t *testing.T) {
		merge := tooLarge(note, history.Message{Rules: 1}, oak, ash)
		b.Add(historytest.Commit{Files: historytest.Files{note: string(standIn(large.ID))}, Parents: []brain.ID{merge}})
		head, err := b.Repo.PutCommit(gitstore.Commit{
			Tree: b.Tree, Parents: []brain.ID{merge}, Author: history.Author, Time: historytest.Start, Message: history.Message{Subject: "Merge", Rules: 1}.String(),
		})
		require.NoError(t, err)
		healed := heal(head)
		assert.Equal(t, treeOf(heal(merge)), treeOf(healed))
		assert.Equal(t, healed, unite(t, b, base, head).Head)
	})
	t.Run("a repair made it", func(t *testing.T) {
		bad := byPlainGit(t, b, base, historytest.Files{"MEMORY.md": "- Owls\n"})
		require.NoError(t, b.Repo.Flush(bad))
		healed := heal(tooLarge("MEMORY.md", history.Message{Rules: 1, Repairs: bad}, bad))
		assert.Equal(t, treeOf(unite(t, b, base, bad).Head), treeOf(healed))
	})
	t.Run("newer rules made it", func(t *testing.T) {
		merge := tooLarge(note, history.Message{Rules: profile.RulesVersion + 1}, oak, ash)
		assert.Equal(t, merge, heal(merge))
	})
	t.Run("a rescue would make it", func(t *testing.T) {
		change := brain.Change{Path: "SESSIONS/a.md", Old: b.File("old\n"), New: b.File("new\n")}
		names := brain.NewDraft(&brain.Access{}, brain.MapTree{}, brain.Edits{})
		verdict, err := (&merger{History: b.Repo}).withinLimit(validate.Verdict{Rule: profile.Log, Result: large}, change, names)
		require.NoError(t, err)
		assert.Equal(t, change.Old, verdict.Result)
		assert.Equal(t, brain.Edits{brain.KeptCopy(change.Path, change.New.ID): change.New}, verdict.Copies)
	})
}
