package watcher

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func inotifyInstances(t *testing.T) (count int) {
	descriptors, err := filepath.Glob("/proc/self/fd/*")
	require.NoError(t, err)
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); target == "anon_inode:inotify" {
			count++
		}
	}
	return count
}

// watchUntil returns a watcher, and a function that returns once it has ended.
func watchUntil(t *testing.T, root string) (l live, end func()) {
	ctx, stop := context.WithCancel(t.Context())
	l = live{t, root, Watch(ctx, root, Options{})}
	end = func() {
		stop()
		for more := true; more; {
			_, more = <-l.Batches()
		}
	}
	t.Cleanup(end)
	return l, end
}

func TestManyWatchersShareOneInstanceAndHearOnlyTheirOwn(t *testing.T) {
	parent := newRoot(t)
	var all []live
	for n := range 200 {
		root := filepath.Join(parent, strconv.Itoa(n))
		writeFiles(t, root, "sub/old.md")
		l, _ := watchUntil(t, root)
		all = append(all, l)
	}
	require.LessOrEqual(t, inotifyInstances(t), 1)
	for n, l := range all {
		writeFiles(t, l.root, "sub/"+strconv.Itoa(n))
	}
	for n, l := range all {
		if l.Polling() != "" {
			t.Skip("events are not to be had here:", l.Polling())
		}
		require.Equal(t, paths("sub/"+strconv.Itoa(n)), l.await(func(Batch) bool { return true }))
	}
}

func TestAFolderStaysWatchedWhenAnotherWatcherOfItEnds(t *testing.T) {
	root := newRoot(t)
	writeFiles(t, root, "inner/old.md")
	outer, end := watchUntil(t, root)
	inner, _ := watchUntil(t, filepath.Join(root, "inner"))
	outer.requireSeen("inner/a.md")
	inner.requireSeen("a.md")
	end()
	writeFiles(t, inner.root, "b.md")
	inner.await(func(batch Batch) bool {
		require.False(t, batch.Rescan, "the watch was lost")
		return batch.Paths[len(batch.Paths)-1] == "b.md"
	})
}

func TestAMovedFolderIsWatchedUnderItsNewNameWhileTheOldWatchLingers(t *testing.T) {
	root := newRoot(t)
	writeFiles(t, root, "old/sub/a.md")
	old, moved := filepath.Join(root, "old", "sub"), filepath.Join(root, "new", "sub")
	lingering, err := openSource(root, newInbox())
	require.NoError(t, err)
	require.NoError(t, lingering.Add(old))
	require.NoError(t, os.Rename(filepath.Dir(old), filepath.Dir(moved)))

	fresh, err := openSource(root, newInbox())
	require.NoError(t, err)
	defer fresh.Close()
	require.NoError(t, fresh.Add(moved))
	require.Empty(t, lingering.WatchList())
	require.NoError(t, lingering.Close())
	require.Equal(t, []string{moved}, fresh.WatchList())
}
