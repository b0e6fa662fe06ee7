package bundle

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func folderOf(t *testing.T, files texts) (string, disk.Dir) {
	root := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	dir, err := disk.OS.OpenDir(root)
	require.NoError(t, err)
	t.Cleanup(func() { dir.Close() })
	return root, dir
}

func TestAFolderReadsLikeItsZip(t *testing.T) {
	root, dir := folderOf(t, finch.with(texts{".relic-sync/marker": "id", "SKILLS/tax/node_modules/a/b.js": ""}))
	source, err := ReadFolder(dir, rulesOf(t, profile.Relic), nil)
	require.NoError(t, err)
	assert.Equal(t, sourceOf(t, finch).Files, source.Files)
	assert.Equal(t, []string{"SKILLS/tax/node_modules"}, source.Ignored)

	require.NoError(t, os.WriteFile(filepath.Join(root, ".relic-version"), []byte("9.9.9\n"), 0o600))
	_, err = NewWorkspace(nil, source).ReadBlob(source.Files[".relic-version"].ID)
	assert.ErrorContains(t, err, "changed during the import")
}

func TestALinkRefusesTheFolder(t *testing.T) {
	root, dir := folderOf(t, finch)
	if err := os.Symlink(t.TempDir(), filepath.Join(root, "elsewhere")); err != nil {
		t.Skip("this user cannot make links:", err)
	}
	_, err := ReadFolder(dir, rulesOf(t, profile.Relic), nil)
	assert.ErrorContains(t, err, `"elsewhere" is a link`)
}

func TestAnEvictedFileRefusesTheFolder(t *testing.T) {
	_, dir := folderOf(t, texts{"SOUL.md": "", ".MEMORY.md.icloud": ""})
	_, err := ReadFolder(dir, rulesOf(t, profile.Relic), nil)
	assert.ErrorContains(t, err, "only in iCloud")
}
