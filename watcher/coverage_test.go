package watcher

import (
	"os"
	"path"
	"path/filepath"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/relic-sync/relic-sync/internal/dev/wine"
	"github.com/stretchr/testify/require"
)

func TestIgnoredPathsAreNeitherWatchedNorReported(t *testing.T) {
	inBubble(t, []string{"own/deep/a", "notes/own/b", "notes/c"}, func(r *rig) {
		r.options.Ignored = func(name string) bool { return path.Base(name) == "own" }
		r.start()
		r.requireWatched("/", "/notes/")
		r.send(fsnotify.Create, "own")
		r.send(fsnotify.Write, "../outside")
		r.send(fsnotify.Write, "notes")
		r.send(fsnotify.Write, "..two dots")
		require.Equal(r.t, paths("..two dots"), r.after(time.Second))
		r.requireWatched("/", "/notes/")
	})
}

func TestFolderMadeJustBeforeItsParentIsWatchedIsFound(t *testing.T) {
	inBubble(t, nil, func(r *rig) {
		r.beforeAdd = func(dir string) {
			if dir == r.root {
				writeFiles(r.t, r.root, "late/a.md")
			}
		}
		r.start()
		r.requireWatched("/", "/late/")
	})
}

func TestWatchesFollowARenamedFolder(t *testing.T) {
	inBubble(t, []string{"old/deep/a.md", "older/b.md"}, func(r *rig) {
		r.start()
		require.NoError(r.t, os.Rename(r.path("old"), r.path("new")))
		r.send(fsnotify.Rename, "old")
		r.send(fsnotify.Create, "new")
		r.requireWatched("/", "/new/", "/new/deep/", "/older/")
		require.Equal(r.t, paths("new", "old"), r.after(time.Minute))
	})
}

func TestWatchThatTheOSDroppedIsPutBackAndItsFolderReported(t *testing.T) {
	inBubble(t, []string{"a/b/c.md"}, func(r *rig) {
		r.start()
		require.NoError(r.t, r.Remove(r.path("a")))
		require.Equal(r.t, paths("a"), r.after(checkEvery+defaultQuiet))
		r.requireWatched("/", "/a/", "/a/b/")

		require.NoError(r.t, r.Remove(r.root), "as after an unmount and a mount")
		require.Equal(r.t, Batch{Rescan: true}, r.after(checkEvery))
		r.requireWatched("/", "/a/", "/a/b/")
	})
}

func TestRootThatLeavesAndReturnsWithoutAnEvent(t *testing.T) {
	inBubble(t, []string{"a/b.md"}, func(r *rig) {
		r.start()
		parent := filepath.Dir(r.root)
		require.NoError(r.t, os.Rename(parent, parent+"-away"))
		require.Equal(r.t, checkEvery, r.untilRescan())
		r.requireWatched()
		require.Zero(r.t, r.after(time.Minute))

		require.NoError(r.t, os.Rename(parent+"-away", parent))
		require.Equal(r.t, checkEvery, r.untilRescan())
		r.requireWatched("/", "/a/")
	})
}

func TestSwappedRoot(t *testing.T) {
	inBubble(t, []string{"a/b.md"}, func(r *rig) {
		r.start()
		require.NoError(r.t, os.Rename(r.root, r.root+"-old"))
		writeFiles(r.t, r.root, "other/c.md")
		require.Equal(r.t, checkEvery, r.untilRescan())
		r.requireWatched("/", "/other/")
	})
}

func TestRootThatIsMissingAtFirst(t *testing.T) {
	inBubble(t, nil, func(r *rig) {
		require.NoError(r.t, os.Remove(r.root))
		r.start()
		require.Zero(r.t, r.after(time.Minute))
		writeFiles(r.t, r.root, "a.md")
		require.Equal(r.t, checkEvery, r.untilRescan())
		r.requireWatched("/")
	})
}

func TestLinkedRootThatIsPointedElsewhere(t *testing.T) {
	inBubble(t, []string{"../one/a.md", "../two/a.md"}, func(r *rig) {
		require.NoError(r.t, os.Remove(r.root))
		symlink(r.t, "one", r.root)
		r.start()
		require.NoError(r.t, os.Remove(r.root))
		symlink(r.t, "two", r.root)
		require.Equal(r.t, checkEvery, r.untilRescan())
		require.Equal(r.t, []string{r.path("../two")}, r.WatchList())
	})
}

func symlink(t *testing.T, target, link string) {
	wine.Lacks(t, "symbolic links")
	if err := os.Symlink(target, link); err != nil {
		t.Skip("this user cannot make symbolic links:", err)
	}
}
