// Package remotes exchanges a replica's history with its remotes. It talks to them outside the writer's turn,
// and takes a step only to merge.
package remotes

import (
	"context"
	"errors"
	"path"
	"sync"
	"sync/atomic"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/replica"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/branch"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Remotes owns the links to a replica's remotes. It is safe for concurrent use, but for Connect and Disconnect,
// of which only one may run at a time.
type Remotes struct {
	replica *replica.Replica

	mu    sync.Mutex
	links map[string]*link
}

// New opens no link until it is needed.
func New(r *replica.Replica) *Remotes { return &Remotes{replica: r, links: map[string]*link{}} }

// link is a remote in use.
type link struct {
	// branch is "" for the remote's default one.
	branch string
	config state.Remote
	remote *gitstore.Remote
	// removed is set once the remote is no longer configured as it was.
	removed atomic.Bool
	// turn is held, as its one token, by whoever talks to the remote. It guards the fields below.
	turn chan struct{}
	// merged is the remote's tip as last seen, once it is part of our history.
	merged brain.ID
	// succeeded is set while the last exchange succeeded.
	succeeded bool
	// slot is the time that the repository's budget has given to a push that waits; it is zero if none does.
	slot time.Time
	// olderCommitsChecked is set once no commit from before this start is known to be waiting with a credential.
	olderCommitsChecked bool
}

// inTurn runs work when nobody else talks to the remote.
func (l *link) inTurn(ctx context.Context, work func() error) error {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *Remotes) newLink(config state.Remote, token, key string) (*link, error) {
	ref := branch.Of(config.Brain, key)
	remote, err := r.replica.History.Remote(gitstore.RemoteConfig{
		Name: config.Name, URL: config.URL, Token: token, Key: key, Branch: ref, Folder: r.replica.Store.CloneFolder(config),
	})
	return &link{config: config, branch: ref, remote: remote, turn: make(chan struct{}, 1)}, err
}

// link returns the one link of a configured remote.
func (r *Remotes) link(name string) (*link, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	config, found := r.replica.Config().Remote(name)
	if !found {
		return nil, noSuchRemote(name)
	}
	if known := r.links[name]; known != nil {
		return known, nil
	}
	token, key, err := r.replica.Store.Credentials(config)
	if err != nil {
		return nil, err
	}
	made, err := r.newLink(config, token, key)
	if err == nil {
		r.links[name] = made
	}
	return made, err
}

func noSuchRemote(name string) error {
	return brain.Refuse("", "there is no remote named "+name, "see: relic-sync remote list")
}

// WatchDir returns the folder whose events announce a path remote's changes; "" for a network remote.
func (r *Remotes) WatchDir(name string) string {
	link, err := r.link(name)
	if err != nil {
		return ""
	}
	return link.remote.WatchDir()
}

// WatchFile returns the file in WatchDir that is this brain's branch, or "" if any may be.
func (r *Remotes) WatchFile(name string) string {
	link, err := r.link(name)
	if err != nil || link.branch == "" {
		return ""
	}
	return path.Base(link.branch)
}

// Pack packs the repository and the path remotes, where that is due. The guard goes on meanwhile.
func (r *Remotes) Pack(ctx context.Context) error {
	err := r.replica.History.Pack(ctx)
	for _, remote := range r.replica.Config().Remotes {
		err = errors.Join(err, r.packRemote(ctx, remote.Name))
	}
	return history.Advise(err)
}

func (r *Remotes) packRemote(ctx context.Context, name string) error {
	link, err := r.link(name)
	if err != nil {
		return err
	}
	return link.inTurn(ctx, func() error {
		if !link.succeeded || link.removed.Load() {
			return nil
		}
		return link.remote.Pack(ctx)
	})
}

// Fetch brings a remote's objects, and merges nothing.
func (r *Remotes) Fetch(ctx context.Context, name string, progress brain.Progress) (tip brain.ID, err error) {
	link, err := r.link(name)
	if err != nil {
		return tip, err
	}
	return link.remote.Fetch(ctx, progress)
}
