package amend

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestResolve(t *testing.T) {
	const name = "SKILLS/a.md"
	rules, err := profile.Named(profile.Relic)
	require.NoError(t, err)
	blobs := &brain.MemoryBlobs{}
	file := func(text string) brain.File {
		if text == "" {
			return brain.File{}
		}
		id, err := blobs.PutBlob([]byte(text))
		require.NoError(t, err)
		return brain.File{ID: id}
	}
	for title, c := range map[string]struct {
		seen, current, written string
		want                   brain.Edits
	}{
		"nothing came between":    {"a\n", "a\n", "b\n", brain.Edits{name: file("b\n")}},
		"what came since stays":   {"a\nb\n", "a\nb\nc\n", "b\n", brain.Edits{name: file("b\nc\n")}},
		"a removal":               {"a\n", "a\n", "", brain.Edits{name: {}}},
		"an edit beats a removal": {"a\n", "b\n", "", brain.Edits{}},
		"a clash keeps both":      {"a\n", "b\n", "c\n", brain.Edits{name: file("c\n"), brain.ConflictCopy(name, file("b\n").ID): file("b\n")}},
	} {
		amendment := Amendment{Writes: []Write{{name, file(c.seen), file(c.written)}}}
		edits, err := amendment.Resolve(rules, blobs, brain.MapTree{name: file(c.current)})
		require.NoError(t, err)
		assert.Equal(t, c.want, edits, title)
	}

	current := file("b\n")
	tree := brain.MapTree{name: current, brain.ConflictCopy(name, current.ID): file("an earlier copy, edited\n")}
	_, copies, err := Rebase(rules, blobs, tree, Write{name, file("a\n"), file("c\n")})
	require.NoError(t, err)
	assert.Equal(t, brain.Edits{brain.ConflictCopy(name, brain.BlobID(current.ID[:])): current}, copies)
}

func TestAvoidCollisionsOverwritesNoEarlierCopy(t *testing.T) {
	old, next := brain.File{ID: brain.BlobID([]byte("old"))}, brain.File{ID: brain.BlobID([]byte("new"))}
	tree := brain.MapTree{
		"file": old, brain.ConflictCopy("file", old.ID) + "/below": old,
		"folder/inner": old, brain.ConflictCopy("folder", next.ID): old,
	}
	edits := brain.Edits{"file/below": next, "folder": next, "both": next, "both/new": next}
	require.NoError(t, AvoidCollisions(tree, edits))
	assert.Equal(t, brain.Edits{
		brain.ConflictCopy("file", brain.BlobID(old.ID[:])) + "/below": next,
		brain.ConflictCopy("folder", brain.BlobID(next.ID[:])):         next,
		brain.ConflictCopy("both", next.ID):                            next,
		"both/new":                                                     next,
	}, edits)
}

func TestAvoidCollisions(t *testing.T) {
	old, next := brain.File{ID: brain.BlobID([]byte("old"))}, brain.File{ID: brain.BlobID([]byte("new"))}
	tree := brain.MapTree{"file": old, "folder/inner": old, "going": old}
	edits := brain.Edits{"file/below": next, "folder": next, "going": {}, "going/below": next}
	require.NoError(t, AvoidCollisions(tree, edits))
	assert.Equal(t, brain.Edits{
		brain.ConflictCopy("file", old.ID) + "/below": next, brain.ConflictCopy("folder", next.ID): next, "going": {}, "going/below": next,
	}, edits)
}
