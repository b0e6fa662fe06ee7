package watcher

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/wine"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/require"
)

// live is a watcher on the real OS.
type live struct {
	t    *testing.T
	root string
	*Watcher
}

func watchLive(t *testing.T, files ...string) live {
	t.Parallel()
	root := newRoot(t)
	writeFiles(t, root, files...)
	w := Watch(t.Context(), root, Options{})
	t.Cleanup(func() { // The watches must go before the folders do.
		for range w.Batches() {
		}
	})
	return live{t, root, w}
}

// await returns the first batch that is wanted. Its limit only keeps a failure from hanging.
func (l live) await(wanted func(Batch) bool) Batch {
	l.t.Helper()
	for limit := time.After(time.Minute); ; {
		select {
		case batch := <-l.Batches():
			if wanted(batch) {
				return batch
			}
		case <-limit:
			require.FailNow(l.t, "the change was never reported")
		}
	}
}

// requireSeen writes a file until it is reported by its own name, which proves that its folder is watched.
func (l live) requireSeen(name string) {
	l.t.Helper()
	if l.Polling() != "" {
		l.t.Skip("events are not to be had here:", l.Polling())
	}
	writeFiles(l.t, l.root, name)
	l.await(func(batch Batch) bool {
		writeFiles(l.t, l.root, name)
		return slices.Contains(batch.Paths, name)
	})
}

func (l live) rename(from, to string) {
	require.NoError(l.t, os.Rename(filepath.Join(l.root, from), filepath.Join(l.root, to)))
}

func skipOnWindows(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not rename a folder while one below it is watched")
	}
}

func TestEveryFileOfANewTreeIsCovered(t *testing.T) {
	l := watchLive(t)
	var unreported []string
	for i := range 200 {
		unreported = append(unreported, fmt.Sprintf("new/%d/%d/记忆 %d.md", i%5, i%7, i))
	}
	writeFiles(t, l.root, unreported...)
	l.await(func(batch Batch) bool {
		unreported = slices.DeleteFunc(unreported, func(name string) bool {
			return batch.Rescan || slices.ContainsFunc(batch.Paths, func(path string) bool { return brain.Within(name, path) })
		})
		return len(unreported) == 0
	})
	l.requireSeen("new/4/6/later.md")
}

func TestRenamedFolderReportsItsNewPaths(t *testing.T) {
	skipOnWindows(t)
	l := watchLive(t, "old/deep/a.md")
	l.rename("old", "new")
	batch := l.await(func(batch Batch) bool { return slices.Contains(batch.Paths, "new") })
	require.Contains(t, batch.Paths, "old")
	l.requireSeen("new/deep/a.md")
	l.requireSeen("old/deep/again.md")
}

func TestFoldersMovedIntoNewOnesAndSwappedStayWatched(t *testing.T) {
	skipOnWindows(t)
	l := watchLive(t, "a/deep/1.md", "b/deep/1.md", "c/deep/1.md")
	require.NoError(t, os.Mkdir(filepath.Join(l.root, "new"), 0o700))
	l.rename("c", "new/c")
	l.rename("a", "spare")
	l.rename("b", "a")
	l.rename("spare", "b")
	for _, name := range []string{"new/c/deep/2.md", "a/deep/2.md", "b/deep/2.md"} {
		l.requireSeen(name)
	}
}

func TestDeletedAndRemadeFolder(t *testing.T) {
	wine.Lacks(t, "the POSIX delete that frees the name of a watched folder")
	l := watchLive(t, "a/b/c.md")
	for i := range 10 {
		require.NoError(t, os.RemoveAll(filepath.Join(l.root, "a")))
		l.requireSeen(fmt.Sprintf("a/b/%d.md", i))
	}
}

func TestDeletedAndRemadeRoot(t *testing.T) {
	wine.Lacks(t, "the POSIX delete that frees the name of a watched folder")
	l := watchLive(t, "a/b.md")
	require.NoError(t, os.RemoveAll(l.root))
	l.requireSeen("a/c.md")
}

func TestLinkedRootIsFollowedAndLinksInsideAreNot(t *testing.T) {
	root := newRoot(t)
	writeFiles(t, root, "a/b.md")
	symlink(t, root, filepath.Join(root, "a", "loop"))
	symlink(t, root, root+"-link")
	live{t, root, Watch(t.Context(), root+"-link", Options{})}.requireSeen("a/b.md")
}

func TestBatchesCloseAtTheEnd(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	w := Watch(ctx, newRoot(t), Options{})
	stop()
	_, open := <-w.Batches()
	require.False(t, open)
}

// BenchmarkLatency times a write until its batch; the floor is Quiet.
func BenchmarkLatency(b *testing.B) {
	root := newRoot(b)
	file, err := os.Create(filepath.Join(root, "MEMORY.md"))
	require.NoError(b, err)
	defer file.Close()
	w := Watch(b.Context(), root, Options{})
	var waits []time.Duration
	for b.Loop() {
		began := time.Now()
		_, err := file.WriteString("entry\n")
		require.NoError(b, err)
		<-w.Batches()
		waits = append(waits, time.Since(began))
	}
	slices.Sort(waits)
	b.ReportMetric(float64((waits[len(waits)/2] - defaultQuiet).Microseconds()), "median-µs-past-quiet")
}
