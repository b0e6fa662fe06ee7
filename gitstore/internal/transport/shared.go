package transport

import (
	"context"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/asof"
)

// Branches is what a remote lists.
type Branches struct {
	// Default is "" if there is none.
	Default string
	Tips    map[string]brain.ID
}

// sharedListing is the latest listing of one remote, for all its clients in this process.
type sharedListing struct {
	// turn is held, as its one token, by the client that asks. It guards the fields below.
	turn     chan struct{}
	asked    time.Time
	branches Branches
	err      error
}

// login is who asks where. Another token may get another answer.
type login struct{ url, token string }

var sharedListings = struct {
	sync.Mutex
	byLogin map[login]*sharedListing
}{byLogin: map[login]*sharedListing{}}

func sharedListingOf(who login) *sharedListing {
	sharedListings.Lock()
	defer sharedListings.Unlock()
	if sharedListings.byLogin[who] == nil {
		sharedListings.byLogin[who] = &sharedListing{turn: make(chan struct{}, 1)}
	}
	return sharedListings.byLogin[who]
}

// Branches lists the remote. Under asof.With it takes another client's answer, a failure too, unless that was asked for
// before this client last spoke to the remote: it would then miss this one's push, or the race that it lost.
func (c *Client) Branches(ctx context.Context) (Branches, error) {
	since := asof.From(ctx)
	if since.IsZero() {
		return c.list(ctx)
	}
	shared := sharedListingOf(c.login)
	select {
	case shared.turn <- struct{}{}:
		defer func() { <-shared.turn }()
	case <-ctx.Done():
		return Branches{}, ctx.Err()
	}
	// By the wall clock, which goes on during sleep.
	if shared.asked.Round(0).After(since) && shared.asked.After(c.spoke) {
		return shared.branches, shared.err
	}
	asked := time.Now()
	branches, err := c.list(ctx)
	if ctx.Err() == nil {
		shared.asked, shared.branches, shared.err = asked, branches, err
	}
	return branches, err
}

func (c *Client) list(ctx context.Context) (branches Branches, err error) {
	err = c.converse(ctx, call{service: uploadPack}, func(s *session) error {
		listing, err := c.readListing(s)
		if err == nil {
			branches = branchesOf(listing)
		}
		return err
	})
	return branches, err
}
