package replica

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// pushAttempts is how many lost races one exchange puts up with.
const pushAttempts = 25

// link is a remote in use.
type link struct {
	config state.Remote
	remote *gitstore.Remote
	// removed is set once the remote is no longer configured as it was.
	removed atomic.Bool
	// turn is held, as its one token, by whoever talks to the remote. It guards the fields below.
	turn chan struct{}
	// merged is the remote's tip as last seen, once it is part of our history.
	merged brain.ID
	// fresh is set while the last exchange succeeded.
	fresh bool
	// vetted is set once no commit from older rules is known to be waiting with a credential file.
	vetted bool
}

func (l *link) take(ctx context.Context) (release func(), err error) {
	select {
	case l.turn <- struct{}{}:
		return func() { <-l.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (r *Replica) newLink(config state.Remote, token, key string) (*link, error) {
	remote, err := r.history.Remote(gitstore.RemoteConfig{Name: config.Name, URL: config.URL, Token: token, Key: key})
	return &link{config: config, remote: remote, turn: make(chan struct{}, 1)}, err
}

// link returns the one link of a configured remote.
func (r *Replica) link(name string) (*link, error) {
	r.board.mu.Lock()
	defer r.board.mu.Unlock()
	config, found := r.board.config.Remote(name)
	if !found {
		return nil, fmt.Errorf("there is no remote named %s; see: relic-sync remote list", name)
	}
	if known := r.board.links[name]; known != nil {
		return known, nil
	}
	token, key, err := r.store.Credentials(config)
	if err != nil {
		return nil, err
	}
	made, err := r.newLink(config, token, key)
	if err == nil {
		r.board.links[name] = made
	}
	return made, err
}

// WatchDir returns the folder whose events announce a path remote's changes; "" for a network remote.
func (r *Replica) WatchDir(name string) string {
	link, err := r.link(name)
	if err != nil {
		return ""
	}
	return link.remote.WatchDir()
}

// Sync captures the folder, then exchanges history with every remote at once. What one brings, the others get.
func (r *Replica) Sync(ctx context.Context, progress brain.Progress) error {
	if err := r.Capture(progress); err != nil {
		return err
	}
	remotes := r.Config().Remotes
	failures := make([]error, len(remotes))
	for pass := range 3 {
		head := r.board.currentHead()
		var all sync.WaitGroup
		for i, remote := range remotes {
			if failures[i] == nil {
				all.Go(func() { failures[i] = r.Exchange(ctx, remote.Name, Intent(pass > 0), progress) })
			}
		}
		all.Wait()
		if len(remotes) < 2 || r.board.currentHead() == head {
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
func (r *Replica) Exchange(ctx context.Context, name string, intent Intent, progress brain.Progress) error {
	link, err := r.link(name)
	if err != nil {
		return r.noteExchange(name, false, err)
	}
	release, err := link.take(ctx)
	if err != nil {
		return err
	}
	defer release()
	if link.removed.Load() || intent == Send && link.fresh && link.merged == r.board.currentHead() {
		return nil
	}
	before := link.merged
	err = r.exchange(ctx, link, intent == Send && link.fresh, progress)
	link.fresh = err == nil
	if err != nil && (ctx.Err() != nil || errors.Is(err, brain.FolderAway)) {
		return err
	}
	return r.noteExchange(name, link.merged != before, err)
}

func (r *Replica) exchange(ctx context.Context, link *link, skipFetch bool, progress brain.Progress) error {
	for attempt := 1; ; attempt++ {
		if !skipFetch {
			if err := r.pull(ctx, link, progress); err != nil {
				return err
			}
		}
		err := r.push(ctx, link, progress)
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
		select {
		case <-time.After(rand.N(time.Duration((attempt-1)*(attempt-1))*3*time.Millisecond + 1)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *Replica) pull(ctx context.Context, link *link, progress brain.Progress) error {
	tip, err := link.remote.Fetch(ctx, progress)
	if err != nil {
		return history.Advise(err)
	}
	if tip != link.merged || r.board.currentHead().IsZero() {
		err = r.guardStep(func() error { return r.integrate(link.config.Name, tip, false, progress) })
	}
	if err == nil {
		link.merged = tip
	}
	return err
}

func (r *Replica) push(ctx context.Context, link *link, progress brain.Progress) error {
	head := r.board.currentHead()
	if head == link.merged || link.removed.Load() {
		return nil
	}
	// Laptops that use only encrypted remotes hold nothing back, so what came through one is checked here.
	if key, err := r.store.LatestKey(); !link.config.Encrypted() && (key != "" || err != nil) {
		if _, err := r.checkOutgoing(ctx, link, head, link.merged, progress); err != nil {
			return err
		}
	}
	if !link.config.Encrypted() && !link.vetted {
		if err := r.checkOlderCommits(link, head); err != nil {
			return err
		}
		link.vetted = true
	}
	if err := link.remote.Push(ctx, head, progress); err != nil {
		return history.Advise(err)
	}
	link.merged = head
	r.events.send(Event{Kind: Pushed, Text: head.Short() + " to " + link.config.Name})
	return nil
}

// noteExchange records the outcome for status. A poll that found nothing is not worth a write to disk.
func (r *Replica) noteExchange(name string, moved bool, err error) error {
	now := r.now().Truncate(time.Second)
	changed := moved
	r.board.with(func() {
		if _, configured := r.board.config.Remote(name); !configured {
			return
		}
		old := r.board.notes.Remotes[name]
		notes := state.RemoteNotes{LastSync: now}
		if err != nil {
			notes = state.RemoteNotes{LastSync: old.LastSync, Error: err.Error(), FailingSince: old.FailingSince}
			if notes.FailingSince.IsZero() {
				notes.FailingSince = now
			}
		}
		r.board.notes.Remotes[name] = notes
		changed = changed || notes.Error != old.Error
	})
	if changed {
		r.board.save()
	}
	if err != nil {
		return fmt.Errorf("remote %s: %w", name, err)
	}
	return nil
}

// Pack packs the repository and the path remotes, where that is due. The guard goes on meanwhile.
func (r *Replica) Pack(ctx context.Context) error {
	err := r.history.Pack(ctx)
	for _, remote := range r.Config().Remotes {
		err = errors.Join(err, r.packRemote(ctx, remote.Name))
	}
	return err
}

func (r *Replica) packRemote(ctx context.Context, name string) error {
	link, err := r.link(name)
	if err != nil {
		return err
	}
	release, err := link.take(ctx)
	if err != nil {
		return err
	}
	defer release()
	if !link.fresh || link.removed.Load() {
		return nil
	}
	return link.remote.Pack(ctx)
}
