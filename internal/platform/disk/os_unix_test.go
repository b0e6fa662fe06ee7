//go:build linux || darwin

package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func openTemp(t *testing.T) *osDir {
	dir, err := MakeDir(OS, filepath.Join(t.TempDir(), "dir"), 0o700)
	require.NoError(t, err)
	t.Cleanup(func() { dir.Close() })
	return dir.(*osDir)
}

func TestOpenDoesNotBlockOnAFIFO(t *testing.T) {
	dir := openTemp(t)
	require.NoError(t, unix.Mkfifo(filepath.Join(dir.path, "pipe"), 0o600))
	_, err := dir.Open("pipe")
	assert.ErrorIs(t, err, ErrNotRegular)
	assert.NoError(t, dir.Sync("pipe"))
}

func TestDirStaysWithAMovedFolderUntilClosed(t *testing.T) {
	dir := openTemp(t)
	require.NoError(t, os.Rename(dir.path, dir.path+"-moved"))
	require.NoError(t, WriteFile(dir, "f", nil, 0o600))
	assert.FileExists(t, dir.path+"-moved/f")
	require.NoError(t, dir.Close())
	assert.ErrorIs(t, dir.Remove("f"), fs.ErrClosed)
}

func TestPathsLongerThanTheSystemAllows(t *testing.T) {
	dir := openTemp(t)
	deep := strings.Repeat(strings.Repeat("d", 250)+"/", 18)
	require.NoError(t, MkdirAll(dir, deep+"end", 0o700))
	require.NoError(t, WriteCache(dir, deep+"f", []byte("x"), 0o600))
	names, err := dir.Names(strings.TrimSuffix(deep, "/"))
	require.NoError(t, err)
	assert.Equal(t, []string{"end", "f"}, names)
}

func TestRenameByLinkNeverReplaces(t *testing.T) {
	dir := openTemp(t)
	require.NoError(t, WriteCache(dir, "a", nil, 0o600))
	require.NoError(t, dir.Mkdir("folder", 0o700))
	assert.ErrorIs(t, dir.between("rename", "a", "folder", renameByLink), fs.ErrExist)
	assert.ErrorIs(t, dir.between("rename", "folder", "a", renameByLink), fs.ErrExist)
	require.NoError(t, dir.between("rename", "a", "b", renameByLink))
	require.NoError(t, dir.between("rename", "folder", "c", renameByLink))
	names, err := dir.Names(".")
	require.NoError(t, err)
	assert.Equal(t, []string{"b", "c"}, names)
}
