package brain

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

var one, two = File{ID: BlobID([]byte("one"))}, File{ID: BlobID([]byte("two"))}

func TestDraftCollisions(t *testing.T) {
	edits := Edits{"emptied/a": {}, "new/a": one}
	draft := NewDraft(&Access{}, MapTree{"a": one, "b/c": one, "emptied/a": one}, edits)
	for name, want := range map[string]string{"a": "", "a/x/y": "a", "b": "b", "b/x": "", "emptied": "", "new": "new", "new/a/x": "new/a"} {
		assert.Equal(t, want, draft.Collision(name), name)
	}
	draft.Set("new/a", File{})
	assert.Empty(t, draft.Collision("new"))
	assert.Equal(t, Edits{"emptied/a": {}}, edits)
}

func TestDraftFreeName(t *testing.T) {
	usual, derived := ArchivedVersion("SOUL.md", one.ID), ArchivedVersion("SOUL.md", BlobID(one.ID[:]))
	for title, c := range map[string]struct {
		tree MapTree
		want string
	}{
		"nothing is there":       {MapTree{}, usual},
		"the same file is there": {MapTree{usual: one}, usual},
		"another file is there":  {MapTree{usual: two}, derived},
		"a folder is there":      {MapTree{usual + "/a": two}, derived},
		"a file has its folder":  {MapTree{"ARCHIVE/raw/" + one.ID.Short(): two}, derived},
		"no other id would help": {MapTree{"ARCHIVE": two}, usual},
	} {
		assert.Equal(t, c.want, NewDraft(&Access{}, c.tree, Edits{}).FreeName(ArchivedVersion, "SOUL.md", one.ID, one), title)
	}
}
