package gitstore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func hubPath(t *testing.T) string { return filepath.Join(t.TempDir(), "hub.git") }

func gitClone(t *testing.T, hub string) string {
	work := t.TempDir()
	gittest.Git(t, work, "clone", "-q", hub, ".")
	return work
}

func TestPathRemoteWithStockGit(t *testing.T) {
	for name, prepare := range map[string]func(hub string, a laptop){
		"made by us":    func(string, laptop) {},
		"empty folder":  func(hub string, _ laptop) { require.NoError(t, os.Mkdir(hub, 0o755)) },
		"HEAD is trunk": func(hub string, _ laptop) { gittest.Bare(t, hub, "trunk") },
		"HEAD is a missing master": func(hub string, a laptop) {
			gittest.Bare(t, hub, "master")
			a.git("push", "-q", hub, "main~1:refs/heads/main")
		},
	} {
		t.Run(name, func(t *testing.T) {
			a, hub := realLaptop(t), hubPath(t)
			a.save(manyTexts(1, 60, 100))
			a.save(texts{"SOUL.md": "Wren"})
			prepare(hub, a)
			remote := a.publish(hub)
			assert.Equal(t, filepath.Join(hub, "refs", "heads"), remote.WatchDir())

			work := gitClone(t, hub)
			assert.FileExists(t, filepath.Join(work, "SOUL.md"))
			byHand := gittest.Commit(t, work, "USER.md", "Ada")
			gittest.Git(t, work, "push", "-q")
			gittest.Git(t, hub, "gc", "-q", "--prune=now")

			assert.Equal(t, byHand, a.pull("file://"+filepath.ToSlash(hub)).String())
			require.NoError(t, remote.Push(t.Context(), a.save(texts{"a": "1"}), nil))
			assert.Equal(t, a.head().String(), gittest.Git(t, hub, "rev-parse", "HEAD"))
			requireFsck(t, hub)
			requireFsck(t, a.path)
		})
	}
}

func TestCheckedOutBranchIsRefused(t *testing.T) {
	a, work := realLaptop(t), t.TempDir()
	gittest.Git(t, work, "init", "-q", "-b", "main")
	theirs := gittest.Commit(t, work, "a", "1")
	assert.Equal(t, theirs, a.pull(work).String())
	require.ErrorContains(t, a.remote(work).Push(t.Context(), a.save(texts{"b": "2"}), nil), "is checked out in "+work)
	assert.Equal(t, theirs, gittest.Git(t, work, "rev-parse", "HEAD"))
}

func TestUnusableFoldersAreNamedAndLeftAlone(t *testing.T) {
	for want, files := range map[string]texts{
		"is not there":            {},
		"holds no git repository": {"photo.jpg": "1"},
		"SHA-256":                 {"HEAD": headText, "config": "[Extensions]\n\tobjectFormat = sha256\n"},
		"reftable":                {"HEAD": "ref: refs/heads/.invalid\n", "reftable/tables.list": ""},
		"delete that file":        {"HEAD": headText, Branch: "rubbish"},
	} {
		d := newDisk()
		a := initLaptop(t, d, "/a")
		for name, text := range files {
			require.NoError(t, d.WriteFile("/usb/hub/"+name, text))
		}
		remote := a.remote("/usb/hub")
		require.NoError(t, remote.Create())
		_, err := remote.Fetch(t.Context(), nil)
		require.ErrorContains(t, err, want)
		require.NotErrorIs(t, err, ErrDamaged)
		require.ErrorContains(t, remote.Push(t.Context(), a.save(texts{"a": "1"}), nil), want)
		assert.Len(t, d.Files("/usb"), len(files))
	}
}

func TestRewoundOrRemadeRemote(t *testing.T) {
	d := newDisk()
	a := initLaptop(t, d, "/a")
	first := a.save(texts{"a": "1"})
	for name, mishap := range map[string]func() error{
		"rewound": func() error { return d.WriteFile("/hub/"+Branch, first.String()) },
		"emptied": func() error { return d.WriteFile("/hub/"+Branch, "") },
		"remade":  func() error { return errors.Join(d.Remove("/hub"), a.remote("/hub").Create()) },
	} {
		a.save(texts{"a": "before " + name})
		remote := a.publish("/hub")
		require.NoError(t, mishap())
		require.ErrorIs(t, remote.Push(t.Context(), a.save(texts{"a": name}), nil), ErrMoved)
		a.publish("/hub")
		b := initLaptop(t, d, "/"+name)
		assert.Equal(t, a.head(), b.pull("/hub"))
		b.verify()
	}
}

func TestPushNeverDropsCommits(t *testing.T) {
	a := memoryLaptop(t)
	first, second := a.save(texts{"a": "1"}), a.save(texts{"a": "2"})
	require.ErrorIs(t, a.publish("/hub").Push(t.Context(), first, nil), ErrMoved)
	assert.Equal(t, second, a.fetch("/hub"))
}

func TestIdleFetchAndPackWriteNothing(t *testing.T) {
	process := newDisk().Process(nil)
	a := initLaptop(t, process, "/a")
	a.save(texts{"a": "1"})
	remote := a.publish("/hub")
	process.SetHook(noWrites(t))
	assert.Equal(t, a.head(), a.fetch("/hub"))
	require.NoError(t, errors.Join(a.Pack(t.Context()), remote.Pack(t.Context())))
	process.SetHook(nil)
}

func TestForget(t *testing.T) {
	a := memoryLaptop(t)
	a.save(texts{"a": "1"})
	remote := a.publish("/hub")
	assert.Equal(t, a.head(), must(a.remote("/hub").Tip()))
	require.NoError(t, remote.Forget())
	assert.Zero(t, must(remote.Tip()))
	_, err := a.Remote(RemoteConfig{Name: "../x", URL: "/hub"})
	require.ErrorContains(t, err, "cannot be a remote's name")
}

func TestFiveLaptopsPushAndPackAtOnce(t *testing.T) {
	hub, first := hubPath(t), realLaptop(t)
	first.save(texts{"a": "1"})
	first.publish(hub)
	var group errgroup.Group
	for n := range 5 {
		l := realLaptop(t)
		remote := l.remote(hub)
		group.Go(func() error {
			for done := 0; done < 3; {
				tip, err := remote.Fetch(t.Context(), nil)
				if err != nil {
					return err
				}
				next := must(stageCommit(l.Repo, manyTexts(uint64(10*n+done), 20, 10), tip))
				if err := errors.Join(l.Flush(next), remote.Push(t.Context(), next, nil)); err == nil {
					done++
				} else if !errors.Is(err, ErrMoved) {
					return err
				}
				if err := remote.Pack(t.Context()); err != nil {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(t, group.Wait())
	assert.Equal(t, "16", gittest.Git(t, hub, "rev-list", "--count", "HEAD"))
	assert.NotEmpty(t, packFiles(hub))
	requireFsck(t, hub)
}

func TestMissingObjectsOnTheRemoteAreMended(t *testing.T) {
	for name, mend := range map[string]func(laptop) error{
		"by a push": func(a laptop) error { return a.remote("/hub").Push(t.Context(), a.save(texts{"c": "3"}), nil) },
		"when idle": func(a laptop) error { return a.remote("/hub").Pack(t.Context()) },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDisk()
			a, b := initLaptop(t, d, "/a"), initLaptop(t, d, "/b")
			a.save(texts{"a": "1", "b": "2"})
			a.publish("/hub")
			require.NoError(t, d.Remove(loosePath("/hub", brain.BlobID([]byte("1")))))
			require.NoError(t, d.WriteFile(loosePath("/hub", brain.BlobID([]byte("2"))), ""))

			_, err := b.remote("/hub").Fetch(t.Context(), nil)
			require.ErrorContains(t, err, "history is incomplete")
			require.NotErrorIs(t, err, ErrDamaged)
			assert.Zero(t, must(b.remote("/hub").Tip()))

			require.NoError(t, mend(a))
			assert.Equal(t, a.head(), b.pull("/hub"))
			b.verify()
			assert.NotContains(t, d.Files("/hub"), incompleteFile)
		})
	}
}

func TestHeldBytesNeverReachARemote(t *testing.T) {
	a, hub := realLaptop(t), hubPath(t)
	a.save(manyTexts(1, 60, 10))
	ledger := prose(1, 5000)
	tip := a.save(texts{"MEMORY.md": ledger})
	held := must(stageCommit(a.Repo, texts{"MEMORY.md": ledger + "hunter2"}, tip))
	require.NoError(t, errors.Join(a.Flush(held), a.SetRef("refs/relic/held", brain.ID{}, held)))
	a.git("gc", "-q")
	assert.Contains(t, a.git("cat-file", "--batch-all-objects", "--batch-check=%(deltabase)"), brain.BlobID([]byte(ledger+"hunter2")).String())

	a.publish(hub)

	assert.NotContains(t, gittest.Git(t, hub, "cat-file", "--batch-all-objects", "--batch"), "hunter2")
	assert.Empty(t, gittest.Git(t, hub, "fsck", "--strict", "--unreachable", "--no-progress"))
}

func TestOversizedBlobDoesNotBlockSyncing(t *testing.T) {
	if brief() {
		t.Skip("it copies a file of 50 MiB, which is too slow for -short and -race")
	}
	a, work := realLaptop(t), t.TempDir()
	gittest.Git(t, work, "init", "-q", "-b", "main")
	gittest.Commit(t, work, "film", strings.Repeat("x", brain.MaxFileSize+1))
	film := must(a.Tree(a.treeOf(a.pull(work))).File("film")).ID
	assert.EqualValues(t, brain.MaxFileSize+1, must(a.BlobSize(film)))
	_, err := a.ReadBlob(film)
	require.ErrorContains(t, err, "over the limit of 50 MiB")
	require.NotErrorIs(t, err, ErrDamaged)
}

func TestModesFollowTheRemotesFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	for _, mode := range []fs.FileMode{0o700, 0o770} {
		a, hub := realLaptop(t), t.TempDir()
		require.NoError(t, os.Chmod(hub, mode))
		a.save(manyTexts(1, 60, 10))
		require.NoError(t, a.publish(hub).Push(t.Context(), a.save(texts{"a": "1"}), nil))
		require.NoError(t, filepath.WalkDir(hub, func(path string, entry fs.DirEntry, err error) error {
			want := mode
			if !entry.IsDir() {
				want &= 0o666
			}
			assert.Equal(t, fmt.Sprint(want), fmt.Sprint(must(entry.Info()).Mode().Perm()), path)
			return err
		}))
	}
}
