package service

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/fault"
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

// restart is a command's request that the service give up the lock until resume is closed.
type restart struct {
	brain  string
	resume <-chan struct{}
}

// ending is how a session ended: with a failure, for a restart, or else because its context did.
type ending struct {
	err error
	restart
	// stuck is set if some of its work has not stopped, and is closed when that has.
	stuck <-chan struct{}
}

// release gives up the lock once nothing is left that could write.
func (e ending) release(unlock func()) {
	if e.stuck == nil {
		unlock()
		return
	}
	go func() {
		<-e.stuck
		unlock()
	}()
}

// await waits for the command that asked for a restart, if one did, and returns where it found the brain.
func (e ending) await(ctx context.Context) (brain string) {
	if e.resume != nil {
		select {
		case <-e.resume:
		case <-ctx.Done():
		}
	}
	return e.brain
}

// session is one brain's service for as long as it holds the lock.
type session struct {
	*process
	store   state.Store
	engine  *engine.Engine
	watcher atomic.Pointer[watcher.Watcher]
	loops   remoteLoops
	touched control.Touched
	changed lastChange
	// worked tells the guard that another goroutine may have left it something to do.
	worked, rulesChanged, packDue signal

	running sync.WaitGroup
	// end ends the session, for the first reason that it is given.
	end func(ending)
}

func (p *process) runSession(ctx context.Context, store state.Store) ending {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var reason atomic.Pointer[ending]
	s := &session{process: p, store: store, worked: newSignal(), rulesChanged: newSignal(), packDue: newSignal()}
	s.loops.changed = newSignal()
	s.end = func(why ending) {
		reason.CompareAndSwap(nil, &why)
		stop()
	}
	if err := fault.Catch(func() error { return s.start(ctx) }); err != nil {
		if s.engine != nil {
			err = errors.Join(err, fault.Catch(s.engine.Close), store.RemoveIfUnused())
		}
		return ending{err: err}
	}
	<-ctx.Done()
	var stopping sync.WaitGroup
	stopping.Go(func() {
		s.running.Wait()
		if reason.Load() == nil {
			// For a write whose event is still on its way. If this fails, the next start takes it.
			s.contain(func() { _ = s.engine.Notice([]string{""}) })
		}
		s.contain(func() { s.pushWaiting(ctx) })
	})
	stopped := ended(&stopping)
	inTime := endsInTime(stopped)
	s.end(ending{})
	end := *reason.Load()
	if inTime {
		end.err = errors.Join(end.err, fault.Catch(s.engine.Close))
		return end
	}
	var closing sync.WaitGroup
	closing.Go(func() {
		<-stopped
		_ = fault.Catch(s.engine.Close) // It only stores caches.
	})
	if end.stuck = ended(&closing); end.resume != nil {
		end.err = brain.NewProblem(brain.ServiceFault, store.Brain, "stopped, because a disk does not answer", "start relic-sync again")
	}
	return end
}

func (s *session) start(ctx context.Context) (err error) {
	if s.engine, err = control.OpenEngine(s.store); err != nil {
		return err
	}
	s.engine.Events.Subscribe(func(e event.Event) { s.print(s.store, e) })
	s.engine.Events.Subscribe(s.react)
	if !s.engine.Config().Adopted {
		if err := s.engine.Init(ctx, engine.Setup{}, nil); err != nil {
			return err
		}
	}
	answer := control.Server{Store: s.store, Engine: s.engine, Report: s.report, Served: s.worked.raise, Touched: &s.touched,
		Restart: func(brain string, resume <-chan struct{}) { s.end(ending{restart: restart{brain, resume}}) },
	}.Listen()
	for _, loop := range []func(context.Context){answer, s.guard, s.syncRemotes, s.pack} {
		s.spawn(func() { loop(ctx) })
	}
	return nil
}

func (s *session) spawn(work func()) { s.running.Go(func() { s.contain(work) }) }

// contain has a panic end this session only.
func (s *session) contain(work func()) {
	if bug := fault.Catch(func() error { work(); return nil }); bug != nil {
		s.end(ending{err: bug})
	}
}

// ended is closed when all of the group have.
func ended(group *sync.WaitGroup) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		group.Wait()
		close(done)
	}()
	return done
}

func endsInTime(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(stopTimeout):
		return false
	}
}

func (s *session) react(e event.Event) {
	switch e.Kind {
	case event.Committed, event.Received:
		s.changed.note()
		fallthrough // so that the loops see it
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
		s.notifier.Notify(title, s.about(s.store, event.Event{Text: body}).Text)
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

// pack runs after work.
func (s *session) pack(ctx context.Context) {
	failure := repeatedFailure{events: s.engine.Events, prefix: "the history could not be packed: "}
	for s.packDue.await(ctx) && pause.For(ctx, packDelay) == nil {
		if err := s.engine.Pack(ctx); ctx.Err() == nil {
			failure.note(err)
		}
		s.tidyDue.raise()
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
