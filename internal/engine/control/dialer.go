package control

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// These are variables so that tests need not wait.
var (
	// unreachableAfter is how long a service may refuse calls, as one that is starting or stopping does.
	unreachableAfter = 3 * time.Second
	// reopenEvery is how soon a service notices that its socket has been deleted.
	reopenEvery = 5 * time.Second
	// lockPatience is how long a command waits for a holder of the lock that takes no calls.
	lockPatience = 2 * time.Minute
	// probeEvery paces the question whether a service that has a request in hand is still alive.
	probeEvery = 10 * time.Second
)

// dialer calls the service for a command that finds the lock held.
type dialer struct {
	store                      state.Store
	waitingSince, failingSince time.Time
}

// dial returns neither a connection nor an error while the lock is worth waiting for. A service never gives it up, so
// one that cannot be reached, as from a sandbox, is an error.
func (d *dialer) dial() (net.Conn, error) {
	conn, err := dial(d.store)
	limit := unreachableAfter
	if errors.Is(err, fs.ErrNotExist) {
		limit += reopenEvery
	}
	switch {
	case err == nil:
		d.waitingSince, d.failingSince = time.Time{}, time.Time{}
		return conn, nil
	case !hasSocket(d.store):
		d.failingSince = time.Time{}
	case d.failingSince.IsZero():
		d.failingSince = time.Now()
	case time.Since(d.failingSince) > limit:
		return nil, brain.NewProblem(brain.ServiceFault, d.store.Brain,
			"the service for "+d.store.Brain+" is running, but cannot be reached from here ("+err.Error()+")",
			"it goes on guarding and syncing; if this is an agent's sandbox, run the command outside it")
	}
	return nil, d.waitOn()
}

// waitOn fails once the lock has been waited for long enough.
func (d *dialer) waitOn() error {
	if d.waitingSince.IsZero() {
		d.waitingSince = time.Now()
	}
	if time.Since(d.waitingSince) <= lockPatience {
		return nil
	}
	return brain.NewProblem(brain.ServiceFault, d.store.Brain, "another relic-sync is busy with "+d.store.Brain+" and takes no calls",
		"nothing was done; try again when that command has ended, or else stop and start the service")
}

// call is converse for work of any length. It gives up on a service that no longer even reports, as when it is suspended.
func call(ctx context.Context, store state.Store, conn net.Conn, request Request, observer Observer) (frame, error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	every := probeEvery
	go func() {
		const mostMissed = 3
		for missed := 0; missed < mostMissed && pause.For(ctx, every) == nil; {
			if missed++; Answers(store) {
				missed = 0
			}
		}
		giveUp(brain.NewProblem(brain.ServiceFault, store.Brain, "the service for "+store.Brain+" has stopped answering",
			"nothing is lost; stop and start it, see relic-sync log, and try again"))
	}()
	return converse(ctx, conn, envelope{request, store.Brain}, observer)
}
