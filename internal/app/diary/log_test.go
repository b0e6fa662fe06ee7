package diary

import (
	"testing"
	"time"

	ht "github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLog(t *testing.T) {
	b := ht.New(t, profile.Relic, ht.Files{"MEMORY.md": "- one\n", "a/b.md": "b\n"})
	first := b.Head
	ours := b.Write(ht.Files{"MEMORY.md": "- one\n- Likes tea [Wren] | Importance: low\n", "a/b.md": "c\n"})
	theirs := b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": "- zero\n- one\n"}, Parents: []brain.ID{first}, Machine: "there"})
	b.Add(ht.Commit{Files: ht.Files{"MEMORY.md": "- zero\n- one\n- Likes tea [Wren] | Importance: low\n"}, Parents: []brain.ID{ours, theirs}})
	backdated := b.Add(ht.Commit{Files: ht.Files{"ab.md": "x\n"}, Time: ht.Start.Add(-time.Hour)})

	revisions := map[brain.ID]Revision{}
	list := func(filter Filter) (ids []brain.ID) {
		for revision, err := range Log(b.View, filter) {
			require.NoError(t, err)
			ids, revisions[revision.Commit] = append(ids, revision.Commit), revision
		}
		return ids
	}
	assert.Equal(t, []brain.ID{ours, first}, list(Filter{Path: "a"}))
	assert.Equal(t, []brain.ID{theirs}, list(Filter{Since: ht.Start.Add(90 * time.Second)}))
	assert.Equal(t, []brain.ID{backdated, ours}, list(Filter{After: theirs}))
	assert.Equal(t, []brain.ID{backdated, theirs, ours, first}, list(Filter{}))
	assert.Equal(t, []string{"MEMORY.md", "a/b.md"}, revisions[first].Paths)

	index, err := new(Index).Follow(b.View)
	require.NoError(t, err)
	revision := revisions[ours]
	index.fill(&revision, "")
	assert.Equal(t, []string{"+ Likes tea [Wren]", "  a/b.md: edited"}, Details(revision))
}
