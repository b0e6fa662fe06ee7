package remotes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/replica"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/fault"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

const (
	// pushAttempts is how many lost races one exchange puts up with, and retryUnit scales the random wait after each.
	pushAttempts = 25
	retryUnit    = 3 * time.Millisecond
	// syncPasses bounds how often Sync passes on to the other remotes what one of them brought.
	syncPasses = 3
)

// errPaused ends an exchange during which a pause began.
var errPaused = errors.New("paused")

// Sync captures the folder, then exchanges history with every remote at once. What one brings, the others get.
func (r *Remotes) Sync(ctx context.Context, progress brain.Progress) error {
	if err := r.replica.Capture(progress); err != nil {
		return err
	}
	remotes := r.replica.Config().Remotes
	failures := make([]error, len(remotes))
	for pass := range syncPasses {
		head := r.replica.Head()
		var all fault.Group
		for i, remote := range remotes {
			if failures[i] == nil {
				all.Go(func() { failures[i] = r.Exchange(ctx, remote.Name, Intent(pass > 0), progress) })
			}
		}
		all.Wait()
		if len(remotes) < 2 || r.replica.Head() == head {
			break
		}
	}
	return errors.Join(failures...)
}

// Intent is why an exchange is made.
type Intent bool

const (
	// Poll looks at the remote even if there is nothing to send.
	Poll Intent = false
	// Send only passes on new commits, and fetches only if the remote turns out to have moved.
	Send Intent = true
)

// Exchange fetches from one remote, merges, and pushes, retrying lost races. The guard goes on meanwhile.
func (r *Remotes) Exchange(ctx context.Context, name string, intent Intent, progress brain.Progress) error {
	_, err := r.exchangeInTurn(ctx, name, intent, false, progress)
	return err
}

func (r *Remotes) exchangeInTurn(ctx context.Context, name string, intent Intent, paced bool, progress brain.Progress) (due time.Time, err error) {
	link, err := r.link(name)
	if err != nil {
		return due, r.noteExchange(name, false, err)
	}
	err = link.inTurn(ctx, func() error {
		if link.removed.Load() || r.replica.IsPaused() || intent == Send && link.succeeded && link.merged == r.replica.Head() {
			return nil
		}
		if link.dropMissedSlot(); paced && intent == Send && link.slot.After(time.Now()) {
			due = link.slot
			return nil
		}
		before := link.merged
		// A push that has waited looks first, or it would lose every race with a laptop that pushed meanwhile.
		err := r.exchange(ctx, link, intent == Send && link.succeeded && link.slot.IsZero(), paced, progress)
		if errors.Is(err, errPostponed) {
			if due, err = link.slot, nil; !link.succeeded {
				return nil // Only the push can show that the last failure is over.
			}
		}
		link.succeeded = err == nil
		if errors.Is(err, errPaused) {
			return nil
		}
		if err != nil && (ctx.Err() != nil || errors.Is(err, brain.FolderAway)) {
			return err
		}
		return r.noteExchange(name, link.merged != before, err)
	})
	return due, err
}

func (r *Remotes) exchange(ctx context.Context, link *link, skipFetch, paced bool, progress brain.Progress) error {
	for attempt := 1; ; attempt++ {
		if !skipFetch {
			if err := r.pull(ctx, link, progress); err != nil {
				return err
			}
		}
		err := r.push(ctx, link, paced, progress)
		// After a skipped fetch, any failure may only mean that the remote is not as we left it.
		retry := errors.Is(err, gitstore.ErrMoved) || err != nil && skipFetch && link.remote.WatchDir() != ""
		if !retry {
			return err
		}
		if attempt == pushAttempts {
			return fmt.Errorf("other laptops pushed first %d times in a row; the next sync tries again", attempt)
		}
		skipFetch = false
		// Laptops that retry in step would keep losing to each other.
		if err := pause.For(ctx, rand.N(time.Duration((attempt-1)*(attempt-1))*retryUnit+1)); err != nil {
			return err
		}
	}
}

func (r *Remotes) pull(ctx context.Context, link *link, progress brain.Progress) error {
	tip, err := link.remote.Fetch(ctx, progress)
	if err != nil {
		return history.Advise(err)
	}
	paused := false
	if tip != link.merged || r.replica.Head().IsZero() {
		err = r.replica.GuardStep(func(w *replica.Writer) error {
			if paused = r.replica.IsPaused(); paused {
				return nil
			}
			return w.Integrate(link.config.Name, tip, false, progress)
		})
	}
	if paused {
		return errPaused
	}
	if err == nil {
		link.merged = tip
	}
	return err
}

func (r *Remotes) push(ctx context.Context, link *link, paced bool, progress brain.Progress) error {
	head := r.replica.Head()
	if head == link.merged || link.removed.Load() {
		return nil
	}
	// Laptops that use only encrypted remotes hold nothing back, so what came through one is checked here.
	if key, err := r.replica.Store.LatestKey(); !link.config.Encrypted() && (key != "" || err != nil) {
		if _, err := r.checkOutgoing(ctx, link, head, link.merged, progress); err != nil {
			return err
		}
	}
	if !link.config.Encrypted() && !link.olderCommitsChecked {
		if err := r.checkOlderCommits(ctx, link, head); err != nil {
			return err
		}
		link.olderCommitsChecked = true
	}
	if r.replica.IsPaused() {
		return errPaused
	}
	if link.remote.WatchDir() == "" && !link.admit(paced) {
		return errPostponed
	}
	if err := link.remote.Push(ctx, head, progress); err != nil {
		return r.explainRefusal(link, head, err)
	}
	link.merged = head
	r.replica.Events.Send(event.Pushed, head.Short()+" to "+link.config.Name)
	return nil
}

// noteExchange records the outcome for status. A poll that found nothing is not worth a write to disk.
func (r *Remotes) noteExchange(name string, moved bool, err error) error {
	now := r.replica.Now().Truncate(time.Second)
	r.replica.Notebook.Change(func(notes *state.Notes) bool {
		if _, configured := r.replica.Config().Remote(name); !configured {
			return false
		}
		old, next := notes.Remotes[name], state.RemoteNotes{LastSync: now}
		if err != nil {
			next = state.RemoteNotes{LastSync: old.LastSync, Error: err.Error(), Kind: brain.ProblemOf(err).Kind, FailingSince: cmp.Or(old.FailingSince, now)}
		}
		notes.Remotes[name] = next
		return moved || next.Error != old.Error
	})
	if err != nil {
		return fmt.Errorf("remote %s: %w", name, err)
	}
	return nil
}
