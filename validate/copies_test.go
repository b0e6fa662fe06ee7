package validate

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
)

func TestFolderInPlaceOfAProtectedFile(t *testing.T) {
	b := newBrain(t, profile.Relic, files{"MEMORY.md": memory, note: "moved"})
	written := files{"MEMORY.md": gone, "MEMORY.md/a": "new", note: gone, "MEMORY.md/deep/b": "moved"}
	aside := brain.ConflictCopy("MEMORY.md", brain.BlobID([]byte(memory)))
	assert.Equal(t, aside+"/deep/b", b.write(written)[note].MovedTo)
	assert.Equal(t, files{"MEMORY.md": memory, aside + "/a": "new", aside + "/deep/b": "moved"}, b.files())

	b.write(files{"MEMORY.md": gone, "MEMORY.md/a": "newer"})
	assert.Equal(t, "new", b.text(aside+"/a"))
	assert.Len(t, b.files(), 4)
}

func TestFileInPlaceOfAProtectedFolder(t *testing.T) {
	b := newBrain(t, profile.Relic, files{session: chat})
	b.write(files{session: gone, "SESSIONS": "new"})
	assert.Equal(t, files{session: chat, brain.ConflictCopy("SESSIONS", brain.BlobID([]byte("new"))): "new"}, b.files())
}

func TestFileMayMoveIntoAFolderOfItsName(t *testing.T) {
	b := newBrain(t, profile.Relic, files{"PROJECTS/barn": "plan"})
	b.write(files{"PROJECTS/barn": gone, "PROJECTS/barn/README.md": "plan"})
	assert.Equal(t, files{"PROJECTS/barn/README.md": "plan"}, b.files())
}
