package watcher

import (
	"fmt"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/stretchr/testify/require"
)

func TestPathIsReportedExactlyWhenItHasRested(t *testing.T) {
	inBubble(t, nil, func(r *rig) {
		r.start()
		r.send(fsnotify.Write, "MEMORY.md")
		require.Zero(r.t, r.after(defaultQuiet/2))
		r.send(fsnotify.Write, "MEMORY.md")
		require.Zero(r.t, r.after(defaultQuiet-1))
		require.Equal(r.t, paths("MEMORY.md"), r.after(1))
		require.Zero(r.t, r.after(time.Minute))
	})
}

func TestALoneWriteIsReportedSoonerThanARun(t *testing.T) {
	inBubble(t, nil, func(r *rig) {
		r.options = Options{FirstQuiet: time.Millisecond}
		r.start()
		for range 2 {
			r.send(fsnotify.Write, "MEMORY.md")
			require.Equal(r.t, paths("MEMORY.md"), r.after(time.Millisecond))
			r.send(fsnotify.Write, "MEMORY.md")
			r.send(fsnotify.Write, "USER.md")
			require.Equal(r.t, paths("USER.md"), r.after(time.Millisecond))
			require.Zero(r.t, r.after(defaultQuiet-time.Millisecond-1))
			require.Equal(r.t, paths("MEMORY.md"), r.after(1))
			require.Zero(r.t, r.after(2*defaultQuiet))
		}
	})
}

func TestBusyFileDelaysNoOtherAndWaitsNoLongerThanMaxWait(t *testing.T) {
	inBubble(t, nil, func(r *rig) {
		r.start()
		began := time.Now()
		r.send(fsnotify.Write, "calm.md")
		reported := map[string]time.Duration{}
		for range 250 {
			r.send(fsnotify.Write, "busy.md")
			for _, name := range r.after(5 * time.Millisecond).Paths {
				reported[name] = time.Since(began)
			}
		}
		require.Equal(r.t, map[string]time.Duration{"calm.md": defaultQuiet, "busy.md": defaultMaxWait}, reported)
	})
}

func TestBothEndsOfARenameComeTogether(t *testing.T) {
	away, back := func(r *rig) { r.send(fsnotify.Rename, "old.md") }, func(r *rig) { r.send(fsnotify.Create, "new.md") }
	for name, steps := range map[string][]func(*rig){
		"inotify's order":       {away, back},
		"kqueue's order":        {back, away},
		"the second comes late": {away, func(r *rig) { r.after(2 * defaultQuiet) }, back},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, nil, func(r *rig) {
				r.start()
				for _, step := range steps {
					step(r)
				}
				time.Sleep(defaultQuiet / 2)
				r.send(fsnotify.Write, "new.md")
				require.Zero(r.t, r.after(defaultQuiet-1))
				require.Equal(r.t, paths("new.md", "old.md"), r.after(1))
			})
		})
	}
}

func TestEndlessAtomicSavesAreReportedWithinMaxWait(t *testing.T) {
	inBubble(t, nil, func(r *rig) {
		r.options = Options{Quiet: 20 * time.Millisecond, MaxWait: 100 * time.Millisecond}
		r.start()
		var batch Batch
		for i := range 10 {
			require.Zero(r.t, batch)
			r.send(fsnotify.Create, fmt.Sprint("tmp", i))
			r.send(fsnotify.Rename, fmt.Sprint("tmp", i))
			r.send(fsnotify.Create, "SOUL.md")
			batch = r.after(10 * time.Millisecond)
		}
		require.Contains(r.t, batch.Paths, "SOUL.md")
		require.Len(r.t, batch.Paths, 11)
	})
}
