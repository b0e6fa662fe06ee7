package remotes

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/platform/fault"
	"golang.org/x/time/rate"
)

// GitHub asks for at most six pushes a minute to a repository.
const pushBurst, pushGap = 5, 10 * time.Second

// errPostponed ends an exchange whose push has to wait for the link's slot.
var errPostponed = errors.New("postponed")

// budgets has a *rate.Limiter for each repository, which all the brains of this process share.
var budgets sync.Map

func budgetOf(address string) *rate.Limiter {
	repository := strings.TrimSuffix(strings.TrimRight(strings.ToLower(address), "/"), ".git")
	known, _ := budgets.LoadOrStore(repository, rate.NewLimiter(rate.Every(pushGap), pushBurst))
	return known.(*rate.Limiter)
}

// admit counts a push, or reports that a paced one must wait for l.slot. Slots are given in the order of asking, and a
// link has at most one, so a busy brain cannot starve another. A push that does not wait runs up no debt.
func (l *link) admit(paced bool) bool {
	budget, now := budgetOf(l.config.URL), time.Now()
	switch {
	case l.slot.IsZero() && !paced:
		budget.AllowN(now, 1)
	case l.slot.IsZero():
		l.slot = now.Add(budget.ReserveN(now, 1).DelayFrom(now))
	}
	if paced && l.slot.After(now) {
		return false
	}
	l.slot = time.Time{}
	return true
}

// dropMissedSlot keeps the brains that slept through their slots from all pushing at once.
func (l *link) dropMissedSlot() {
	if time.Since(l.slot) > pushGap {
		l.slot = time.Time{}
	}
}

// ExchangePaced is Exchange within a network remote's budget of pushes. If due is not zero, it should be called again
// then: a push has to wait, or the server asked for a rest.
func (r *Remotes) ExchangePaced(ctx context.Context, name string, intent Intent) (due time.Time, err error) {
	due, err = r.exchangeInTurn(ctx, name, intent, true, nil)
	if busy, is := errors.AsType[busyServer](err); is {
		due = busy.RetryAt()
	}
	return due, err
}

// busyServer is gitstore's error for a Retry-After.
type busyServer interface {
	error
	RetryAt() time.Time
}

// PushWaiting sends, whatever the budget, what the network remotes that work have yet to get. Failures are noted for status.
func (r *Remotes) PushWaiting(ctx context.Context) {
	var all fault.Group
	for _, remote := range r.replica.Config().Remotes {
		link, err := r.link(remote.Name)
		if err != nil || link.remote.WatchDir() != "" || r.replica.Notebook.Notes().Remotes[remote.Name].Error != "" {
			continue
		}
		if tip, err := link.remote.Tip(); err == nil && tip != r.replica.Head() {
			all.Go(func() { _ = r.Exchange(ctx, remote.Name, Send, nil) })
		}
	}
	all.Wait()
}
