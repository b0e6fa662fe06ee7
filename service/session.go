package service

import (
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/notify"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
	"github.com/relic-sync/relic-sync/internal/platform/version"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/relic-sync/relic-sync/watcher"
)

const (
	// stopTimeout is how long a stop waits for a disk that does not answer. Being cut off loses nothing.
	stopTimeout = 10 * time.Second
	// packDelay keeps packing out of a burst of work.
	packDelay = 2 * time.Second
)

// signal wakes a goroutine. Several raised while it is busy count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// restart is a command's request that the service give up the lock until resume is closed.
type restart struct {
	brain  string
	resume <-chan struct{}
}

// session is the service for as long as it holds the lock.
type session struct {
	store    state.Store
	engine   *engine.Engine
	notifier *notify.Notifier
	watcher  atomic.Pointer[watcher.Watcher]
	loops    remoteLoops
	// worked tells the guard that another goroutine may have left it something to do.
	worked, rulesChanged, packDue signal
}

func runSession(ctx context.Context, store state.Store, printer *printer) (restart, error) {
	opened, err := control.OpenEngine(store)
	if err != nil {
		return restart{}, err
	}
	s := &session{store: store, engine: opened, notifier: notify.New(), worked: newSignal(), rulesChanged: newSignal(), packDue: newSignal()}
	defer s.notifier.Close()
	s.loops.changed = newSignal()
	opened.Events.Subscribe(printer.print)
	opened.Events.Subscribe(s.react)
	if !opened.Config().Adopted {
		if err := opened.Init(ctx, engine.Setup{}, nil); err != nil {
			return restart{}, errors.Join(err, opened.Close(), store.RemoveIfUnused())
		}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var next atomic.Pointer[restart]
	serve, err := control.Server{Store: store, Engine: opened, Report: s.report, Served: s.worked.raise,
		Restart: func(brain string, resume <-chan struct{}) {
			next.CompareAndSwap(nil, &restart{brain, resume})
			stop()
		},
	}.Listen()
	if err != nil {
		return restart{}, errors.Join(err, opened.Close())
	}
	if runAll(ctx, serve, s.guard, s.syncRemotes, s.pack) {
		err = opened.Close()
	} else if next.Load() != nil {
		err = brain.NewProblem(brain.ServiceFault, store.Brain, "stopped, because a disk does not answer", "start relic-sync again")
	}
	next.CompareAndSwap(nil, &restart{})
	return *next.Load(), err
}

// runAll runs the loops until ctx ends, and reports whether they all stopped in time.
func runAll(ctx context.Context, loops ...func(context.Context)) bool {
	var running sync.WaitGroup
	for _, loop := range loops {
		running.Go(func() { loop(ctx) })
	}
	<-ctx.Done()
	stopped := make(chan struct{})
	go func() {
		running.Wait()
		close(stopped)
	}()
	select {
	case <-stopped:
		return true
	case <-time.After(stopTimeout):
		return false
	}
}

func (s *session) react(e event.Event) {
	switch e.Kind {
	case event.Advanced:
		s.loops.each(func(remote *remoteLoop) { remote.advanced.raise() })
		s.packDue.raise()
	case event.RulesChanged:
		s.rulesChanged.raise()
	case event.RemotesChanged:
		s.loops.changed.raise()
	case event.Rejected:
		s.notify("A change to your brain was put back", e.Text)
	case event.Conflict:
		s.notify("Two versions of a file were kept", e.Text)
	case event.Held:
		s.notify("A file is not syncing", e.Text)
	}
}

func (s *session) notify(title, body string) {
	if s.engine.Config().Notifications {
		s.notifier.Notify(title, body)
	}
}

func (s *session) report() control.Live {
	live := control.Live{Version: version.String(), Brain: s.store.Brain, Notes: s.engine.Notebook.Notes()}
	if w := s.watcher.Load(); w != nil {
		live.Watching, live.Polling = true, pollingNotice(w)
	}
	return live
}

func pollingNotice(w *watcher.Watcher) string {
	if why := w.Polling(); why != "" {
		return "changes are noticed a few seconds late: the folder is polled because " + why
	}
	return ""
}

// pack runs after work, and hands the memory that the work took back to the system.
func (s *session) pack(ctx context.Context) {
	failure := repeatedFailure{events: s.engine.Events, prefix: "the history could not be packed: "}
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.packDue:
		}
		if pause.For(ctx, packDelay) != nil {
			return
		}
		if err := s.engine.Pack(ctx); ctx.Err() == nil {
			failure.note(err)
		}
		debug.FreeOSMemory()
	}
}

// repeatedFailure announces a failure once, however often it recurs.
type repeatedFailure struct {
	events *event.Bus
	prefix string
	last   string
}

// note reports whether this ends a run of failures.
func (c *repeatedFailure) note(err error) (recovered bool) {
	if err == nil {
		recovered, c.last = c.last != "", ""
		return recovered
	}
	// The same fault may name another temp file each time.
	cause := err.Error()
	if errno, found := errors.AsType[syscall.Errno](err); found {
		cause = errno.Error()
	} else if errors.Is(err, brain.DiskFull) {
		cause = brain.DiskFull.Error()
	}
	if cause != c.last {
		c.last = cause
		c.events.Send(event.Problem, c.prefix+err.Error())
	}
	return false
}
