package control

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/platform/fault"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Server answers commands on behalf of the service.
type Server struct {
	Store state.Store
	// Engine is nil for a server that only reports.
	Engine *engine.Engine
	// Report says how the service is doing, without waiting for anything.
	Report func() Live
	// Served is called after each request that may have left work.
	Served func()
	// Touched has the paths that the watcher has heard of.
	Touched *Touched
	// Restart asks the service to give up the lock and, once resume is closed, to start again on this folder.
	Restart func(brain string, resume <-chan struct{})
}

// Listen opens the socket. The function it returns answers until ctx ends, and then waits for work in hand.
// The guard does not depend on it: a socket that cannot be made, or is deleted, is made again as soon as it can be.
func (s Server) Listen() (serve func(ctx context.Context)) {
	opened, err := listen(s.Store)
	if err != nil {
		s.warn("commands cannot reach the service, which goes on guarding and syncing (" + err.Error() + "); " +
			"it keeps trying, so check the disk of " + s.Store.Path)
	}
	return func(ctx context.Context) {
		var answering sync.WaitGroup
		defer answering.Wait()
		for {
			if current := opened; current == nil {
				awaitCheck(ctx)
			} else {
				answering.Go(func() { s.accept(ctx, current, &answering) })
				for awaitCheck(ctx) && current.isFindable() {
				}
				current.close()
			}
			if ctx.Err() != nil {
				return
			}
			opened, _ = listen(s.Store)
		}
	}
}

// awaitCheck wakes at the same moments as the watchers do, so that it costs an idle process no wake of its own.
func awaitCheck(ctx context.Context) bool {
	now := time.Now()
	return pause.For(ctx, reopenEvery-now.Sub(now.Truncate(reopenEvery))) == nil
}

func (s Server) warn(text string) {
	if s.Engine != nil {
		s.Engine.Events.Send(event.Warning, text)
	} else {
		Log(s.Store, event.New(event.Warning, text))
	}
}

func (s Server) accept(ctx context.Context, at *endpoint, answering *sync.WaitGroup) {
	unproven := make(chan struct{}, mostUnproven)
	for {
		conn, err := at.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			_ = pause.For(ctx, LockPoll) // Out of descriptors, most likely.
			continue
		}
		unproven <- struct{}{}
		answering.Go(func() {
			isOurs := at.port == nil || at.port.greet(conn, asService) == nil
			if <-unproven; isOurs {
				s.answer(ctx, conn)
			} else {
				_ = conn.Close()
			}
		})
	}
}

func (s Server) answer(ctx context.Context, conn net.Conn) {
	var request envelope
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	if err := json.NewDecoder(conn).Decode(&request); !stop() || err != nil {
		_ = conn.Close()
		return
	}
	hungUp := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		_ = conn.Close()
		close(hungUp)
	}()
	last := frame{Done: true}
	switch {
	case request.Op == report || s.Engine == nil:
		live := s.Report()
		last.Live = &live
	case request.Op == release || request.Op == leave || request.Brain != s.Store.Brain:
		s.Restart(request.Brain, hungUp)
		last.Retry = true
	case request.Op == settle:
		last.Error = failureOf(fault.Catch(func() error { return s.settle(ctx, request.Paths) }))
	default:
		last.Error = failureOf(s.work(ctx, conn, request.Request, hungUp))
		s.Served()
	}
	send(conn, last)
}

// work relays events through a queue, so that a command that stops reading never holds up the guard.
func (s Server) work(ctx context.Context, conn net.Conn, request Request, hungUp <-chan struct{}) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	queue := make(chan frame, 1024)
	offer := func(next frame) {
		select {
		case queue <- next:
		default:
		}
	}
	var lastProgress atomic.Int64
	observer := Observer{
		Event: func(e event.Event) { offer(frame{Event: &e}) },
		Progress: func(step string, done, total int) {
			if tick := time.Now().UnixMilli() / 100; lastProgress.Swap(tick) != tick {
				offer(frame{Progress: &progress{step, done, total}})
			}
		},
	}
	result := make(chan error)
	go func() { result <- fault.Catch(func() error { return perform(ctx, s.Engine, request, observer) }) }()
	for {
		select {
		case next := <-queue:
			send(conn, next)
		case <-hungUp:
			cancel()
			return <-result
		case err := <-result:
			for len(queue) > 0 {
				send(conn, <-queue)
			}
			return err
		}
	}
}

func send(conn net.Conn, next frame) {
	_ = conn.SetWriteDeadline(time.Now().Add(reportTimeout))
	if json.NewEncoder(conn).Encode(next) != nil {
		_ = conn.Close()
	}
}
