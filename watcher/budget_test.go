package watcher

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/stretchr/testify/require"
)

var fourFolders = []string{"a/1", "b/1", "c/1", "c/2", "d/1"}

// changedInOrder dates the files so that the last one is the newest of all.
func (r *rig) changedInOrder(names ...string) {
	for i, name := range names {
		when := time.Date(2200, 1, 1+i, 0, 0, 0, 0, time.UTC)
		require.NoError(r.t, os.Chtimes(r.path(name), when, when))
	}
}

func TestScarceWatchesGoToTheRootAndTheActiveFolders(t *testing.T) {
	inBubble(t, fourFolders, func(r *rig) {
		r.maxWatches = 3
		r.changedInOrder("a/1", "d/1", "b/1")
		r.start()
		r.requireWatched("/", "/b/", "/d/")
		require.Contains(r.t, r.Polling(), "max_user_watches")
		require.Equal(r.t, fastestPoll, r.untilRescan())

		r.locked(func() { r.maxWatches = 10 })
		r.after(rescanEvery)
		require.Empty(r.t, r.Polling())
		require.Zero(r.t, r.after(time.Minute))
		r.requireWatched("/", "/a/", "/b/", "/c/", "/d/")
	})
}

func TestWatchesThatRunOutLaterStartPolling(t *testing.T) {
	inBubble(t, nil, func(r *rig) {
		r.maxWatches = 1
		r.start()
		require.Empty(r.t, r.Polling())
		writeFiles(r.t, r.root, "new/a.md")
		r.send(fsnotify.Create, "new")
		require.Equal(r.t, Batch{Paths: []string{"new"}, Rescan: true}, r.after(fastestPoll))
		require.NotEmpty(r.t, r.Polling())
	})
}

func TestNoEventsAtAllMeansPolling(t *testing.T) {
	inBubble(t, fourFolders, func(r *rig) {
		r.openError = fmt.Errorf("no instance: %w", syscall.EMFILE)
		r.start()
		require.Regexp(r.t, "max_user_instances|keep fewer files", r.Polling())
		for range 5 {
			require.Equal(r.t, fastestPoll, r.untilRescan())
		}
	})
}

func TestDescriptorBudgetIsSpentOnWhatChangedLast(t *testing.T) {
	inBubble(t, fourFolders, func(r *rig) {
		r.budget = 9 // The root takes 5, c 3, and the others 2 each.
		r.changedInOrder("b/1", "c/1", "d/1")
		r.start()
		r.requireWatched("/", "/b/", "/d/")
		require.Contains(r.t, r.Polling(), "keep fewer files")

		r.changedInOrder("b/1", "d/1", "c/2", "c/1")
		r.after(rescanEvery)
		r.requireWatched("/", "/c/")
	})
}

func TestFolderThatOutgrowsTheBudgetIsLetGo(t *testing.T) {
	inBubble(t, []string{"a/0"}, func(r *rig) {
		r.budget = 8
		r.start()
		r.requireWatched("/", "/a/")
		for i := range 7 {
			name := fmt.Sprint("a/new", i)
			writeFiles(r.t, r.root, name)
			r.send(fsnotify.Create, name)
		}
		require.True(r.t, r.after(repairDelay).Rescan)
		r.requireWatched("/")
		require.NotEmpty(r.t, r.Polling())
	})
}

func TestWatchersShareTheBudgetOfOpenFiles(t *testing.T) {
	inBubble(t, []string{"a.md", "sub/b.md"}, func(r *rig) {
		r.budget = 100
		r.held.Store(97)
		r.start()
		r.requireWatched("/")
		require.EqualValues(r.t, 100, r.held.Load())
	})
}

func TestTheSafetyNetReopensNoFiles(t *testing.T) {
	for _, budget := range []int{9, 100} {
		inBubble(t, fourFolders, func(r *rig) {
			r.budget = budget
			r.start()
			before, held, polling := r.WatchList(), r.held.Load(), r.Polling()
			r.locked(func() { r.beforeAdd = func(dir string) { r.t.Error("opened again:", dir) } })
			require.True(r.t, r.after(rescanEvery).Rescan)
			require.Equal(r.t, before, r.WatchList())
			require.Equal(r.t, held, r.held.Load())
			require.Equal(r.t, polling, r.Polling())
		})
	}
}

func TestADanglingLinkStartsPollingWhereFilesAreHeldOpen(t *testing.T) {
	inBubble(t, fourFolders, func(r *rig) {
		r.budget = 100
		r.options.Ignored = func(path string) bool { return path == "a/.#1" }
		r.start()
		symlink(r.t, "nowhere", r.path("a/.#1"))
		r.send(fsnotify.Create, "a/.#1")
		require.Equal(r.t, fastestPoll, r.untilRescan())
		r.after(rescanEvery)
		require.Contains(r.t, r.Polling(), "link to nothing")

		require.NoError(r.t, os.Remove(r.path("a/.#1")))
		r.after(rescanEvery)
		require.Empty(r.t, r.Polling())
	})
}

func TestARemovableDiskIsLeftFreeToEject(t *testing.T) {
	inBubble(t, fourFolders, func(r *rig) {
		r.onStick, r.options.LetEject = true, true
		r.start()
		r.requireWatched()
		require.Equal(r.t, rescanEvery, r.untilRescan())

		require.NoError(r.t, os.Rename(r.root, r.root+".unplugged"))
		r.after(2 * checkEvery)
		require.NoError(r.t, os.Rename(r.root+".unplugged", r.root))
		require.True(r.t, r.after(checkEvery).Rescan)
		r.requireWatched()
	})
}
