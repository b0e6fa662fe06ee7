package control

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/logfile"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

const (
	// LockPoll is how often a process that waits for the brain's lock tries it.
	LockPoll = 20 * time.Millisecond
	// reportTimeout keeps a stopped service from holding up a command that only reads.
	reportTimeout = 2 * time.Second
)

// AwaitLock takes the brain's lock. While another process has it, it calls meanwhile, which may end the wait:
// unlock is then nil.
func AwaitLock(ctx context.Context, store state.Store, meanwhile func() (stop bool, err error)) (unlock func(), err error) {
	for ; err == nil; err = pause.For(ctx, LockPoll) {
		if unlock, err := tryLock(store); unlock != nil || err != nil {
			return unlock, err
		}
		if stop, err := meanwhile(); stop {
			return nil, err
		}
	}
	return nil, err
}

// Do carries out the request, waiting for any other command to finish.
func Do(ctx context.Context, store state.Store, request Request, observer Observer) error {
	started, line := time.Now(), dialer{store: store}
	unlock, err := AwaitLock(ctx, store, func() (bool, error) {
		if conn, err := line.dial(); err != nil {
			return true, err
		} else if conn != nil {
			defer conn.Close()
			last, err := call(ctx, store, conn, request, observer)
			return err != nil || !last.Retry, errors.Join(err, last.Error.err())
		}
		if time.Since(started) > time.Second {
			observer.Progress.Report("Waiting for another relic-sync to finish", 0, 0)
		}
		return false, nil
	})
	if unlock == nil {
		return err
	}
	defer unlock()
	if left := store.RefuseLeft(); left != nil && request.Op == Init {
		return takeUp(store, func() error { return doHere(ctx, store, request, observer) })
	} else if left != nil {
		return left
	}
	return doHere(ctx, store, request, observer)
}

func doHere(ctx context.Context, store state.Store, request Request, observer Observer) error {
	opened, err := OpenEngine(store)
	if err != nil {
		return err
	}
	err = perform(ctx, opened, request, observer)
	if request.Op == Sync && ctx.Err() == nil {
		// With no service there is no other time to pack. Nothing depends on it, so a failure is only mentioned.
		if err := opened.Pack(ctx); err != nil && ctx.Err() == nil {
			observer.Tell(event.New(event.Warning, "the history could not be packed: "+err.Error()))
		}
	}
	return errors.Join(err, opened.Close())
}

// Answers reports whether a service is running for the store.
func Answers(store state.Store) bool {
	_, answered := Ask(store)
	return answered
}

// Ask returns the running service's report, if there is one.
func Ask(store state.Store) (live Live, answered bool) {
	conn, err := dial(store)
	if err != nil {
		return Live{}, false
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(context.Background(), reportTimeout)
	defer cancel()
	last, err := converse(ctx, conn, envelope{Request: Request{Op: report}}, Observer{})
	if err != nil || last.Live == nil {
		return Live{}, false
	}
	return *last.Live, true
}

// Repair runs engine.Repair under the lock, which a running service gives up meanwhile, and then takes in the folder.
func Repair(ctx context.Context, store state.Store, observer Observer) error {
	return alone(ctx, store, release, observer, func() error {
		if err := engine.Repair(ctx, store, time.Now, observer.Tell, observer.Progress); err != nil {
			return err
		}
		return doHere(ctx, store, Request{Op: Capture}, observer)
	})
}

// alone runs work under the lock. It asks a running service, with op, to give that up meanwhile.
func alone(ctx context.Context, store state.Store, op Op, observer Observer, work func() error) error {
	var asked net.Conn
	line := dialer{store: store}
	unlock, err := AwaitLock(ctx, store, func() (stop bool, err error) {
		if asked != nil {
			err = line.waitOn()
		} else if asked, err = line.dial(); asked != nil {
			last, _ := call(ctx, store, asked, Request{Op: op}, observer)
			err = last.Error.err()
		}
		return err != nil, err
	})
	if asked != nil {
		defer asked.Close() // The service stays away until then.
	}
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

// converse sends the request and passes on what the service says, up to its last frame.
func converse(ctx context.Context, conn net.Conn, request envelope, observer Observer) (frame, error) {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	silence := time.AfterFunc(reportTimeout, func() { observer.Progress.Report("Waiting for the running service", 0, 0) })
	defer silence.Stop()
	err := json.NewEncoder(conn).Encode(request)
	for decoder := json.NewDecoder(conn); err == nil; {
		var next frame
		err = decoder.Decode(&next)
		silence.Reset(reportTimeout)
		switch {
		case next.Done:
			return next, nil
		case next.Event != nil:
			observer.Tell(*next.Event)
		case next.Progress != nil:
			observer.Progress.Report(next.Progress.Step, next.Progress.Done, next.Progress.Total)
		}
	}
	if ctx.Err() != nil {
		return frame{}, callersError(ctx)
	}
	return frame{}, brain.NewProblem(brain.ServiceFault, "", "the service stopped before it answered ("+err.Error()+")",
		"nothing is lost, so see relic-sync log and try again")
}

// callersError is why ctx ended: a problem of ours, or else the plain error by which callers know an interruption.
func callersError(ctx context.Context) error {
	if cause := context.Cause(ctx); errors.Is(cause, brain.ServiceFault) {
		return cause
	}
	return ctx.Err()
}

// OpenEngine opens the brain for the holder of its lock, with its events going to the log.
func OpenEngine(store state.Store) (*engine.Engine, error) {
	opened, err := engine.Open(store, time.Now)
	if err == nil {
		opened.Events.Subscribe(func(e event.Event) { Log(store, e) })
	}
	return opened, err
}

// Log is for the holder of the lock. A log that cannot be written is no reason to stop guarding.
func Log(store state.Store, e event.Event) {
	if e.Text != "" {
		_ = logfile.Append(store.LogPath(), e.Stamped(time.Now().Format(time.DateTime))+"\n")
	}
}
