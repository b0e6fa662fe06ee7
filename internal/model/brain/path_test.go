package brain

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBlobIDIsGits(t *testing.T) {
	assert.Equal(t, "ce013625030ba8dba906f756967f9e9ca394464a", BlobID([]byte("hello\n")).String())
}

func TestCheckPath(t *testing.T) {
	for _, name := range []string{"MEMORY.md", ".gitignore", "a/.github/x", "10:30.md", `a\b`, "灵魂/a b.md"} {
		assert.NoError(t, CheckPath(name), name)
	}
	for _, name := range []string{
		"", "/a", "a//b", "../a", "a/./b", ".git/config", "a/.GIT", "a/.git .", "GIT~1/x", ".g\u200cit", `a\.git`, ".git::$INDEX_ALLOCATION",
		".relic-sync/id", "a/.gitmodules/b", "a/.Relic-Sync/id", strings.Repeat("d/", MaxDepth) + "f",
	} {
		assert.Error(t, CheckPath(name), name)
	}
}

func TestNamesOfCopies(t *testing.T) {
	id := BlobID([]byte("hello\n"))
	for name, want := range map[string]string{
		"ARCHIVE/2026-04.raw.md": "ARCHIVE/2026-04.ce01362.raw.md",
		"a.b/Makefile":           "a.b/Makefile.ce01362",
		".gitignore":             ".gitignore.ce01362",
	} {
		assert.Equal(t, want, KeptCopy(name, id))
		original, _ := KeptCopyOf(want)
		assert.Equal(t, name, original)
		original, _ = ConflictCopyOf(ConflictCopy(name, id))
		assert.Equal(t, name, original)
		original, _ = ArchivedVersionOf(ArchivedVersion(name, id))
		assert.Equal(t, name, original)
	}
	assert.Equal(t, "a/"+strings.Repeat("长", 81)+".ce01362.md", KeptCopy("a/"+strings.Repeat("长", 84)+".md", id))
	assert.Equal(t, "1.ce01362."+strings.Repeat("长", 80)+".md", KeptCopy("1."+strings.Repeat("长", 83)+".md", id))
	deep := strings.Repeat("d/", MaxDepth-3)
	assert.Equal(t, deep+"SOUL.conflict-ce01362.md", ArchivedVersion(deep+"SOUL.md", id))
	assert.NoError(t, CheckPath(ArchivedVersion(deep[2:]+"SOUL.md", id)))
	_, found := ConflictCopyOf("notes.conflict-resolution.md")
	assert.False(t, found)
}
