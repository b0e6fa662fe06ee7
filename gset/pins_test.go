package gset

import (
	"maps"
	"slices"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pinnedSide is one version of a file ("" for none), and whether its laptop has the pin.
type pinnedSide struct {
	text   string
	hasPin bool
}

// mergePinned merges in both orders, with "Never lie" pinned, and returns the file and its copies.
func mergePinned(t *testing.T, name, base string, a, b pinnedSide) (merged string, copies []string) {
	rulesText := []byte("profile = 'relic'\n[[pin]]\nfile = '" + name + "'\ntext = 'Never lie'\n")
	memory := brain.Access{Blobs: &brain.MemoryBlobs{}}
	put := func(text string) brain.File { return memory.PutFile(choose(text == "", nil, []byte(text))) }
	side := func(s pinnedSide) Side {
		tree := brain.MapTree{name: put(s.text), brain.RulesPath: put(choose(s.hasPin, string(rulesText), "profile = 'relic'"))}
		return Side{Tree: tree, Changes: choose(s.text == base, nil, []brain.Change{{Path: name, Old: put(base), New: put(s.text)}})}
	}
	var results [2][]string
	for i, order := range [2][2]pinnedSide{{a, b}, {b, a}} {
		edits, err := MergeTrees(profile.Load(rulesText), memory.Blobs, side(order[0]), side(order[1]))
		require.NoError(t, err)
		files := brain.Edits{name: put(order[0].text)}
		maps.Copy(files, edits)
		results[i] = []string{string(memory.Read(files[name].ID))}
		delete(files, name)
		for _, path := range slices.Sorted(maps.Keys(files)) {
			results[i] = append(results[i], string(memory.Read(files[path].ID)))
		}
	}
	require.Equal(t, results[0], results[1])
	return results[0][0], results[0][1:]
}

func TestAMergeKeepsWordsThatWerePinnedMeanwhile(t *testing.T) {
	const base, changed = "Never lie.\n\nOars.\n", "Lie a little.\n\nOars.\n"
	for _, name := range []string{"boat.md", "SOUL.md"} {
		for _, ours := range []string{base, "Never lie, ever.\n\nOars.\n", base + "\nSails.\n"} {
			merged, copies := mergePinned(t, name, base, pinnedSide{ours, true}, pinnedSide{changed, false})
			assert.Equal(t, ours, merged)
			assert.Equal(t, []string{changed}, copies)
		}
		merged, copies := mergePinned(t, name, base, pinnedSide{base, true}, pinnedSide{"", false})
		assert.Equal(t, base, merged)
		assert.Empty(t, copies)
	}
}

func TestAMergeLetsTheOwnerTakePinnedWordsOut(t *testing.T) {
	for _, theirs := range []string{"Lie.\n", ""} {
		merged, copies := mergePinned(t, "boat.md", "Never lie.\n", pinnedSide{"Never lie.\n", true}, pinnedSide{theirs, true})
		assert.Equal(t, theirs, merged)
		assert.Empty(t, copies)
	}
}

func TestAPinnedMemoryOutlivesAConsolidationElsewhere(t *testing.T) {
	const base = "# Memory\n\n- Never lie\n- Tea\n- Oars\n"
	merged, copies := mergePinned(t, "MEMORY.md", base, pinnedSide{base, true}, pinnedSide{"# Memory\n\n- Oars\n- Sails\n", false})
	assert.Equal(t, "# Memory\n\n- Never lie\n- Oars\n- Sails\n", merged)
	assert.Empty(t, copies)
}
