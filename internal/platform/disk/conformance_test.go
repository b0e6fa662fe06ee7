package disk_test

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/dev/wine"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// subject is an empty folder on some filesystem.
type subject struct {
	disk.Dir
	t       *testing.T
	system  disk.System
	path    string
	symlink func(target, name string) error
}

func onEveryDisk(t *testing.T, test func(*testing.T, subject)) {
	run := func(name string, system disk.System, path string, symlink func(string, string) error) {
		t.Run(name, func(t *testing.T) {
			dir, err := disk.MakeDir(system, path, 0o700)
			require.NoError(t, err)
			defer dir.Close()
			test(t, subject{dir, t, system, path, symlink})
		})
	}
	run("real", disk.OS, filepath.Join(t.TempDir(), "new", "dir"), os.Symlink)
	for name, personality := range map[string]disktest.Personality{
		"linux": disktest.Linux, "macOS": disktest.MacOS, "windows": disktest.Windows,
		"no exchange": disktest.NoExchange, "FAT": disktest.FAT,
	} {
		fake := disktest.New(disktest.Options{Personality: personality})
		run(name, fake, "/new/dir", fake.Symlink)
	}
}

func (s subject) write(name, text string) disk.Info {
	require.NoError(s.t, disk.WriteFile(s, name, []byte(text), 0o644))
	return s.stat(name)
}

func (s subject) stat(name string) disk.Info {
	info, err := s.Lstat(name)
	require.NoError(s.t, err)
	return info
}

func (s subject) read(name string) string {
	data, err := disk.ReadFile(s, name)
	require.NoError(s.t, err)
	return string(data)
}

func (s subject) names(name string) []string {
	names, err := s.Names(name)
	require.NoError(s.t, err)
	return names
}

func (s subject) link(target, name string) {
	if err := s.symlink(target, filepath.Join(s.path, name)); err != nil {
		s.t.Skip("this user cannot make links:", err)
	}
}

func failure[T any](_ T, err error) error { return err }

func TestFilesReadWriteAndSeek(t *testing.T) {
	onEveryDisk(t, func(t *testing.T, s subject) {
		file, err := s.Create("a", 0o644)
		require.NoError(t, err)
		require.NoError(t, failure(file.Write([]byte("hello world"))))
		require.NoError(t, failure(file.WriteAt([]byte("World!"), 6)))
		require.NoError(t, failure(file.Seek(-6, io.SeekEnd)))
		rest, err := io.ReadAll(file)
		require.NoError(t, err)
		assert.Equal(t, "World!", string(rest))
		n, err := file.ReadAt(make([]byte, 5), 10)
		assert.Equal(t, 2, n)
		assert.Equal(t, io.EOF, err)
		info, err := file.Stat()
		require.NoError(t, err)
		assert.Equal(t, int64(12), info.Size)
		require.NoError(t, file.Sync())
		require.NoError(t, file.Close())
		assert.Equal(t, info.Inode, s.stat("a").Inode)
		assert.ErrorIs(t, failure(file.Write([]byte("x"))), fs.ErrClosed)
	})
}

func TestErrorsHaveTheirKinds(t *testing.T) {
	onEveryDisk(t, func(t *testing.T, s subject) {
		require.NoError(t, disk.MkdirAll(s, "d/e", 0o755))
		s.write("f", "x")
		for i, c := range []struct{ got, want error }{
			{failure(s.Open("none")), fs.ErrNotExist},
			{failure(s.Lstat("f/below")), fs.ErrNotExist},
			{failure(s.ReadDir("f")), fs.ErrNotExist},
			{failure(s.system.OpenDir(filepath.Join(s.path, "f"))), fs.ErrNotExist},
			{s.Remove("none"), fs.ErrNotExist},
			{s.Sync("f", "none"), fs.ErrNotExist},
			{s.Rename("none", "g"), fs.ErrNotExist},
			{failure(s.Create("f", 0o644)), fs.ErrExist},
			{s.Mkdir("d", 0o755), fs.ErrExist},
			{s.Remove("d"), fs.ErrExist},
			{s.RenameNew("f", "d/e"), fs.ErrExist},
			{disk.MkdirAll(s, "f/g", 0o755), fs.ErrExist},
			{failure(s.Open("d")), disk.ErrNotRegular},
			{failure(s.Create(strings.Repeat("n", 300), 0o644)), disk.ErrBadName},
		} {
			assert.ErrorIs(t, c.got, c.want, "case %d", i)
		}
		for _, name := range []string{"", "..", "../x", "d/../f", "/f", "d//e", "d/", "a\x00b"} {
			assert.ErrorIs(t, failure(s.Lstat(name)), fs.ErrInvalid, "%q", name)
		}
	})
}

func TestLinksAreNeverFollowed(t *testing.T) {
	wine.Lacks(t, "symbolic links")
	onEveryDisk(t, func(t *testing.T, s subject) {
		require.NoError(t, disk.MkdirAll(s, "real/sub", 0o755))
		before := s.write("real/sub/f", "x")
		s.link("real", "folder")
		s.link("real/sub/f", "file")
		assert.Equal(t, fs.ModeSymlink, s.stat("file").Mode.Type())
		assert.ErrorIs(t, failure(s.Open("file")), disk.ErrNotRegular)
		assert.ErrorIs(t, failure(s.Create("file", 0o644)), fs.ErrExist)
		for i, err := range []error{
			failure(s.Open("folder/sub/f")), failure(s.Lstat("folder/sub")), failure(s.ReadDir("folder")),
			failure(s.Create("folder/g", 0o644)), s.Mkdir("folder/sub/g", 0o755), s.Remove("folder/sub/f"),
			s.Rename("file", "folder/g"), s.Chmod("folder/sub/f", 0o400),
		} {
			assert.ErrorIs(t, err, fs.ErrNotExist, "case %d", i)
		}
		_ = s.Chmod("file", 0o400)

		through, err := s.system.OpenDir(filepath.Join(s.path, "folder"))
		require.NoError(t, err, "the folder's own path may lead through a link")
		assert.NoError(t, failure(through.Lstat("sub/f")))
		require.NoError(t, through.Close())
		require.NoError(t, disk.RemoveAll(s, "folder"))
		assert.Equal(t, before, s.stat("real/sub/f"))
	})
}

func TestListingsAreSorted(t *testing.T) {
	onEveryDisk(t, func(t *testing.T, s subject) {
		b, a := s.write("b", "22"), s.write("a", "1")
		infos, err := s.ReadDir(".")
		require.NoError(t, err)
		assert.Equal(t, []disk.Info{a, b}, infos)
		assert.Equal(t, []string{"a", "b"}, s.names("."))
	})
}

func TestSwapKeepsTheOldInodeForItsWriter(t *testing.T) {
	onEveryDisk(t, func(t *testing.T, s subject) {
		require.NoError(t, s.Mkdir("staging", 0o700))
		writer, err := s.Create("target", 0o644)
		require.NoError(t, err)
		defer writer.Close()
		s.write("staging/new", "new")
		require.NoError(t, s.Swap("staging/new", "target", "staging/old"))
		require.NoError(t, failure(writer.Write([]byte("late"))))
		assert.Equal(t, "new", s.read("target"))
		assert.Equal(t, "late", s.read("staging/old"))
		assert.Equal(t, []string{"old"}, s.names("staging"))

		s.write("staging/new", "newer")
		assert.ErrorIs(t, s.Swap("staging/new", "target", "staging/old"), fs.ErrExist)
		assert.ErrorIs(t, s.Swap("staging/new", "none", "staging/other"), fs.ErrNotExist)
		assert.Equal(t, []string{"new", "old"}, s.names("staging"))
		assert.Equal(t, "late", s.read("staging/old"))
	})
}

func TestInUse(t *testing.T) {
	onEveryDisk(t, func(t *testing.T, s subject) {
		file, err := s.Create("f", 0o644)
		require.NoError(t, err)
		blind := strings.HasSuffix(t.Name(), "macOS") || s.system == disk.OS && runtime.GOOS == "darwin"
		assert.Equal(t, !blind, s.InUse("f"))
		assert.False(t, disk.IsClosed(s.Dir, "f"))
		require.NoError(t, file.Close())
		assert.False(t, s.InUse("f"))
		assert.Equal(t, !blind, disk.IsClosed(s.Dir, "f"))
		assert.False(t, s.InUse("none"))
		assert.False(t, disk.IsClosed(s.Dir, "none"))
	})
}

func TestSyncTakesFewOrManyNames(t *testing.T) {
	onEveryDisk(t, func(t *testing.T, s subject) {
		names := []string{"."}
		for i := range 210 {
			names = append(names, fmt.Sprint(i))
			require.NoError(t, disk.WriteCache(s, fmt.Sprint(i), nil, 0o444))
		}
		for _, count := range []int{0, 1, 5, len(names)} {
			assert.NoError(t, s.Sync(names[:count]...))
		}
	})
}

func TestRemoveAllAndSweepTemp(t *testing.T) {
	onEveryDisk(t, func(t *testing.T, s subject) {
		require.NoError(t, disk.MkdirAll(s, "a/b", 0o755))
		s.write("a/b/f", "x")
		s.write(".relic-0123.tmp", "torn")
		s.write("users.tmp", "")
		require.NoError(t, disk.RemoveAll(s, "a"))
		require.NoError(t, disk.RemoveAll(s, "a"))
		require.NoError(t, disk.SweepTemp(s, "."))
		require.NoError(t, disk.SweepTemp(s, "none"))
		assert.Equal(t, []string{"users.tmp"}, s.names("."))
	})
}
