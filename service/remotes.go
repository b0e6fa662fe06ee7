package service

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/asof"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

const (
	// sharedAnswerAge lets the loops that wake at one beat make one request between them.
	sharedAnswerAge = time.Second
	// lastPushTimeout is how long a stop may take to push what was waiting.
	lastPushTimeout = 3 * time.Second
	// severalRemotesJitter keeps laptops that share several remotes from merging each other's merges in step for ever.
	severalRemotesJitter = 30 * time.Millisecond
	firstBackoff         = time.Second
	maxBackoff           = 5 * time.Minute
	// alarmAfter is how long a remote may fail before the owner is notified.
	alarmAfter = time.Hour
)

// remoteLoops is the set of running remote loops.
type remoteLoops struct {
	changed  signal
	mu       sync.Mutex
	byRemote map[state.Remote]*remoteLoop
}

func (r *remoteLoops) each(visit func(*remoteLoop)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, loop := range r.byRemote {
		visit(loop)
	}
}

// remoteLoop keeps the replica in step with one remote, so that a stalled one delays no other.
type remoteLoop struct {
	*session
	name string
	stop context.CancelFunc
	// advanced says that there are commits to send, and poll that the remote is worth a look now.
	advanced, poll signal
	alarmed        bool
	// watched is where a path remote's branch is, and events says that it has changed.
	watched   string
	events    signal
	stopWatch context.CancelFunc
}

// syncRemotes keeps one loop running for each configured remote.
func (s *session) syncRemotes(ctx context.Context) {
	for {
		configured := s.engine.Config().Remotes
		s.loops.mu.Lock()
		old := s.loops.byRemote
		s.loops.byRemote = map[state.Remote]*remoteLoop{}
		for _, remote := range configured {
			loop := old[remote]
			if loop == nil {
				loopCtx, stop := context.WithCancel(ctx)
				loop = &remoteLoop{session: s, name: remote.Name, stop: stop, advanced: newSignal(), poll: newSignal()}
				s.spawn(func() { loop.run(loopCtx) })
			} else {
				loop.poll.raise() // It may have new credentials.
			}
			s.loops.byRemote[remote] = loop
		}
		s.loops.mu.Unlock()
		for remote, loop := range old {
			if !slices.Contains(configured, remote) {
				loop.stop()
			}
		}
		select {
		case <-s.loops.changed:
		case <-ctx.Done():
			return
		}
	}
}

func (l *remoteLoop) run(ctx context.Context) {
	failure := repeatedFailure{events: l.engine.Events}
	pace, pollAt, failures := pollPace{changed: &l.changed}, time.Now(), 0
	// due fires when a push has waited its time, or a server has had the rest that it asked for.
	var due <-chan time.Time
	for {
		events := l.watch(ctx)
		advanced := l.advanced
		if failures > 0 && events == nil {
			advanced = nil // New commits are no reason to cut a back-off short.
		}
		intent := remotes.Poll
		select {
		case <-ctx.Done():
			return
		case <-advanced:
			intent = remotes.Send
		case <-l.poll:
		case <-events:
		case <-time.After(time.Until(pollAt)):
		case <-due:
			due = nil
		}
		if len(l.engine.Config().Remotes) > 1 {
			_ = pause.For(ctx, rand.N(severalRemotesJitter))
		}
		again, err := l.engine.ExchangePaced(asof.With(ctx, time.Now().Add(-sharedAnswerAge)), l.name, intent)
		if ctx.Err() != nil {
			return
		}
		l.worked.raise()
		if !again.IsZero() {
			due = time.After(time.Until(again))
		}
		// The guard tells of a missing folder, and a push that waits has neither failed nor worked.
		if isUndecided := errors.Is(err, brain.FolderAway) || err == nil && !again.IsZero(); !isUndecided {
			if failure.note(err) {
				l.engine.Events.Send(event.Note, "remote "+l.name+" works again")
			}
			if l.alarm(err); err != nil {
				if failures == 0 {
					pace.beganToFail()
				}
				pollAt, failures = time.Now().Add(l.beat.backoff(failures)), failures+1
				continue
			}
			failures = 0
		}
		interval := pollInterval
		if events == nil && failures == 0 {
			interval = pace.interval()
		}
		// Sending does not put off a poll.
		if next := time.Now().Add(l.beat.next(interval)); intent == remotes.Poll || next.Before(pollAt) {
			pollAt = next
		}
	}
}

// pushWaiting leaves no commit behind at a stop for want of its turn.
func (s *session) pushWaiting(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastPushTimeout)
	defer cancel()
	s.engine.PushWaiting(ctx)
}

// watch returns a path remote's events, or nil. Where its branch is may be known only once the disk is plugged in.
func (l *remoteLoop) watch(ctx context.Context) signal {
	dir, file := l.engine.WatchDir(l.name), l.engine.WatchFile(l.name)
	if branch := filepath.Join(dir, file); branch != l.watched && dir != "" {
		if l.stopWatch != nil {
			l.stopWatch()
			l.poll.raise()
		}
		ctx, l.stopWatch = context.WithCancel(ctx)
		l.watched, l.events = branch, l.folders.watch(ctx, dir, file)
	}
	return l.events
}

func (l *remoteLoop) alarm(err error) {
	since := l.engine.Notebook.Notes().Remotes[l.name].FailingSince
	overdue := err != nil && !since.IsZero() && time.Since(since) >= alarmAfter
	if overdue && !l.alarmed {
		l.notify("Your brain has not synced for an hour", event.New(event.Problem, err.Error()).Text)
	}
	l.alarmed = overdue
}
