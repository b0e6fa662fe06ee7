package service

import (
	"context"
	"runtime"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/watcher"
)

const (
	// failureRetry is how often a missing folder, a full disk or damage is looked at again.
	failureRetry = 5 * time.Second
	// eventMaxWait leaves the replica time to let an edit settle and still commit it within 2 s.
	eventMaxWait = 500 * time.Millisecond
	stuckAfter   = 2 * time.Minute
)

// guard deals with what happens in the folder. It never talks to a remote.
func (s *session) guard(ctx context.Context) {
	s.guarding.Store(s, nil)
	defer s.guarding.Delete(s)
	failure := repeatedFailure{events: s.engine.Events}
	failure.note(s.engine.Load())
	for ctx.Err() == nil {
		watching, stop := context.WithCancel(ctx)
		w := s.watch(watching)
		if s.watcher.Swap(w) == nil {
			s.engine.Events.Send(event.Note, "watching "+s.store.Brain)
		}
		s.follow(ctx, w, &failure)
		stop()
	}
}

// watch contains what the watcher's goroutine calls.
func (s *session) watch(ctx context.Context) *watcher.Watcher {
	defer s.warnIfStuck()()
	var firstQuiet time.Duration
	if runtime.GOOS == "linux" { // where the replica can ask whether the file is closed
		firstQuiet = time.Millisecond
	}
	return watcher.Watch(ctx, s.store.Brain, watcher.Options{
		Ignored: func(path string) (ignored bool) {
			s.contain(func() { ignored = s.engine.Unwatched(path) })
			return ignored
		},
		Settled: func(paths []string) { s.contain(func() { s.engine.Glimpse(paths) }) },
		Touched: s.touched.Add, FirstQuiet: firstQuiet, MaxWait: eventMaxWait,
	})
}

func (s *session) notice(paths []string) error {
	defer s.warnIfStuck()()
	return s.engine.Notice(paths)
}

// warnIfStuck tells of work that is not done in time, which nothing can interrupt.
func (s *session) warnIfStuck() (done func() bool) {
	return time.AfterFunc(stuckAfter, func() {
		s.engine.Events.Send(event.Warning, "the guard has waited two minutes for the disk of "+s.store.Brain+", and goes on when that answers")
	}).Stop
}

// follow returns when the watches must be made anew: for other ignore patterns, or for a folder that is back.
func (s *session) follow(ctx context.Context, w *watcher.Watcher, failure *repeatedFailure) {
	polling := ""
	for batch := (watcher.Batch{Rescan: true}); ; {
		if batch.Rescan {
			batch.Paths = []string{""}
		}
		err := s.notice(batch.Paths)
		recovered := failure.note(err)
		if recovered || batch.Woke {
			s.loops.each(func(remote *remoteLoop) { remote.poll.raise() })
		}
		if recovered {
			s.engine.Events.Send(event.Note, "guarding again")
			return
		}
		if now := pollingNotice(w); now != polling && now != "" {
			s.engine.Events.Send(event.Warning, now)
		}
		if polling = pollingNotice(w); batch.Rescan && err == nil {
			s.engine.SaveCaches()
			s.packDue.raise()
		}
		var more bool
		if batch, more = s.await(ctx, w, err != nil); !more {
			return
		}
	}
}

// await returns the next batch, or an empty one when something falls due.
func (s *session) await(ctx context.Context, w *watcher.Watcher, failing bool) (batch watcher.Batch, more bool) {
	var due time.Time
	if failing {
		due = time.Now().Add(failureRetry)
	}
	for {
		if !failing {
			if next := s.engine.NextDue(); due.IsZero() || !next.IsZero() && next.Before(due) {
				due = next
			}
		}
		var timer <-chan time.Time
		if !due.IsZero() {
			timer = time.After(time.Until(due))
		}
		select {
		case batch, more = <-w.Batches():
			return batch, more
		case <-timer:
			return batch, true
		case <-s.worked:
			if failing {
				return batch, true
			}
		case <-s.rulesChanged:
			return batch, false
		case <-ctx.Done():
			return batch, false
		}
	}
}
