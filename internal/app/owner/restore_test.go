package owner

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/app/snapshot"
	ht "github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRestore(t *testing.T) {
	b := ht.New(t, profile.Relic, ht.Files{"a.md": "a\n", "b.md": "b\n"})
	then := snapshot.Snapshot{Tree: b.Tree, Stored: b.Tree, Label: "then"}
	b.Write(ht.Files{"a.md": "ruined\n", "b.md": "", "c.md": "c\n", brain.RulesPath: "profile = 'generic'\n"})

	_, _, err := Restore(b.View, []string{"c.md"}, then, false)
	require.ErrorContains(t, err, "c.md did not exist at then")
	amendment, staying, err := Restore(b.View, []string{""}, then, false)
	assert.Equal(t, []string{"c.md"}, staying)
	assert.Empty(t, amendment.Contents)
	assert.Equal(t, ht.Files{"a.md": "a\n", "b.md": "b\n"}, apply(t, b, amendment, err))
	amendment, staying, err = Restore(b.View, []string{""}, then, true)
	assert.Empty(t, staying)
	assert.Equal(t, ht.Files{"c.md": ""}, apply(t, b, amendment, err))
}

func TestRestoreSendsTheVersionsThatOnlyTheViewHas(t *testing.T) {
	b := ht.New(t, profile.Relic, ht.Files{"a.md": "a\n"})
	merged, err := b.Repo.EditTree(b.Tree, brain.Edits{"a.md": b.File("merged\n")})
	require.NoError(t, err)
	amendment, _, err := Restore(b.View, []string{"a.md"}, snapshot.Snapshot{Tree: merged, Stored: b.Tree}, false)
	require.NoError(t, err)
	b.Repo.Discard()
	assert.Equal(t, ht.Files{"a.md": "merged\n"}, apply(t, b, amendment, nil))
}

func TestRestorePreviousKeepsAnotherLaptopsChange(t *testing.T) {
	b := ht.New(t, profile.Relic, ht.Files{"a.md": "1\n2\n3\n"})
	first := b.Head
	earlier := b.Write(ht.Files{"a.md": "one\n2\n3\n"})
	later := b.Add(ht.Commit{Files: ht.Files{"a.md": "1\n2\nruined\n"}, Parents: []brain.ID{first}, Machine: "there"})
	b.Add(ht.Commit{Files: ht.Files{"a.md": "one\n2\nruined\n"}, Parents: []brain.ID{earlier, later}})
	amendment, _, err := RestorePrevious(b.View, []string{"a.md"}, false)
	assert.Equal(t, ht.Files{"a.md": "one\n2\n3\n"}, apply(t, b, amendment, err))
}
