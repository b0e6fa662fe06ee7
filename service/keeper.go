package service

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

const (
	// slowestLockPoll is how long a brain may go unserved after the process that served it has stopped.
	slowestLockPoll = 640 * time.Millisecond
	// longestRetry bounds the back-off of a brain that cannot be served. A session that lasted as long was sound.
	longestRetry = 32 * time.Second
)

// keeper serves one state folder's brain whenever it is set up, not left, and free.
type keeper struct {
	*process
	store state.Store
	// changed says that the brain's settings may have.
	changed signal
	dismiss context.CancelFunc
	// movedTo is where a command has found the brain, which the config does not say yet.
	movedTo string
	// served is set from a session until the brain is left.
	served bool
}

func (k *keeper) run(ctx context.Context) {
	events := &event.Bus{}
	events.Subscribe(func(e event.Event) {
		control.Log(k.store, e)
		k.print(k.store, e)
	})
	failure := repeatedFailure{events: events, prefix: "not guarded: "}
	for retry := firstBackoff; ctx.Err() == nil; {
		began := time.Now()
		err := k.attempt(ctx)
		if err == nil || time.Since(began) > longestRetry {
			retry = firstBackoff
			failure.note(nil)
		}
		if err != nil && ctx.Err() == nil {
			failure.note(err)
			k.rest(ctx, retry)
			retry = min(2*retry, longestRetry)
		}
	}
}

// attempt runs one session, or waits for a reason to look again.
func (k *keeper) attempt(ctx context.Context) error {
	if due, err := k.isDue(); err != nil {
		return err
	} else if !due {
		k.changed.await(ctx)
		return nil
	}
	unlock, err := k.awaitLock(ctx)
	if unlock == nil {
		return err
	}
	end := k.serve(ctx)
	end.release(unlock)
	if end.err == nil {
		k.movedTo = end.await(ctx)
	}
	return end.err
}

// serve looks again under the lock, since whoever had that may have left or moved the brain.
func (k *keeper) serve(ctx context.Context) ending {
	if due, err := k.isDue(); !due {
		return ending{err: err}
	}
	k.store.Brain, k.served = cmp.Or(k.movedTo, k.store.Brain), true
	k.movedTo = ""
	return k.runSession(ctx, k.store)
}

// isDue reads where the brain is, and whether it is to be served. One that is not adopted yet is init's to finish.
func (k *keeper) isDue() (bool, error) {
	if left := k.store.RefuseLeft(); left != nil {
		if k.served {
			k.print(k.store, event.New(event.Note, left.Error()))
		}
		k.served, k.movedTo = false, ""
		return false, nil
	}
	config, err := k.store.Config()
	if errors.Is(err, fs.ErrNotExist) && !k.served {
		return false, nil
	} else if err != nil {
		return false, err
	}
	k.store.Brain = config.Brain
	return config.Adopted && k.store.Exemption() == state.NotExempt, nil
}

// awaitLock waits for a command or another service, ever less eagerly. If ctx ends first, it returns nothing.
func (k *keeper) awaitLock(ctx context.Context) (unlock func(), err error) {
	told := false
	for wait := control.LockPoll; ctx.Err() == nil; wait = min(2*wait, slowestLockPoll) {
		if unlock, err = k.store.TryLock(); unlock != nil || err != nil {
			return unlock, err
		}
		if !told {
			if told = control.Answers(k.store); told {
				k.print(k.store, event.New(event.Note, "another relic-sync serves this brain; it is taken over when that stops"))
			}
		}
		k.rest(ctx, k.beat.next(wait))
	}
	return nil, nil
}

func (k *keeper) rest(ctx context.Context, atMost time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, atMost)
	defer cancel()
	k.changed.await(ctx)
}
