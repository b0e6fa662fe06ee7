package watcher

import (
	"strconv"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/stretchr/testify/require"
)

func TestBatchesMergeWhileTheReceiverIsBusy(t *testing.T) {
	inBubble(t, nil, func(r *rig) {
		r.start()
		for _, name := range []string{"a.md", "b.md", "a.md"} {
			r.send(fsnotify.Write, name)
			time.Sleep(time.Second)
		}
		r.inbox.lose()
		require.Equal(r.t, Batch{Paths: []string{"a.md", "b.md"}, Rescan: true}, r.after(time.Second))
	})
}

func TestFloodBecomesARescan(t *testing.T) {
	var out outbox
	in := newInbox()
	for i := range maxPaths + 1 {
		out.add([]string{strconv.Itoa(i)})
		in.put(fsnotify.Event{})
	}
	require.Equal(t, Batch{Rescan: true}, out.batch)
	events, lost := in.take()
	require.True(t, lost)
	require.Len(t, events, maxPaths)
}

func TestOverflowWatchesWhatWasMissedBeforeItRescans(t *testing.T) {
	inBubble(t, nil, func(r *rig) {
		r.start()
		writeFiles(r.t, r.root, "missed/a.md")
		r.inbox.lose()
		require.Equal(r.t, repairDelay, r.untilRescan())
		r.requireWatched("/", "/missed/")
	})
}

func TestIdleWatcherSendsOnlyTheSafetyRescan(t *testing.T) {
	inBubble(t, []string{"a/b.md"}, func(r *rig) {
		r.start()
		require.Empty(r.t, r.Polling())
		require.Equal(r.t, rescanEvery, r.untilRescan())
		require.Equal(r.t, rescanEvery, r.untilRescan())
	})
}

func TestWakeFromSleep(t *testing.T) {
	inBubble(t, nil, func(r *rig) {
		r.start()
		r.locked(func() { r.slept = time.Hour })
		require.Equal(r.t, Batch{Rescan: true, Woke: true}, r.after(checkEvery))
		r.locked(func() { r.slept = 0 })
		require.Zero(r.t, r.after(time.Minute), "a clock set back is no wake")
	})
}

func TestSilentDiskIsPolledAndStillWatched(t *testing.T) {
	inBubble(t, nil, func(r *rig) {
		r.silent = "an NFS share"
		r.start()
		require.Contains(r.t, r.Polling(), "an NFS share")
		require.Equal(r.t, fastestPoll, r.untilRescan())
		require.Equal(r.t, fastestPoll, r.untilRescan())
		r.send(fsnotify.Write, "local.md")
		require.Equal(r.t, paths("local.md"), r.after(defaultQuiet))
	})
}

func TestPollingStretchesForASlowReceiverAndRecovers(t *testing.T) {
	inBubble(t, nil, func(r *rig) {
		r.silent = "an NFS share"
		r.start()
		r.untilRescan()
		time.Sleep(fastestPoll + 3*time.Second)
		require.Zero(r.t, r.untilRescan())
		require.Equal(r.t, fastestPoll+12*time.Second, r.untilRescan())
		for range 20 {
			r.untilRescan()
		}
		require.Less(r.t, r.untilRescan(), fastestPoll+100*time.Millisecond)
	})
}

func TestPollingSlowsWithTheSizeOfTheFolder(t *testing.T) {
	var p pollPace
	require.Equal(t, fastestPoll, p.interval(10_000))
	require.Equal(t, 7*time.Second, p.interval(100_000))
	require.Equal(t, slowestPoll, p.interval(10_000_000))
}
