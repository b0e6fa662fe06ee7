package app

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/deadline"
	"github.com/relic-sync/relic-sync/internal/app/places"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/asof"
	"github.com/relic-sync/relic-sync/internal/platform/fault"
	"golang.org/x/sync/errgroup"
)

const (
	// brainsAtOnce bounds memory, and keeps under the ten logins that an SSH server takes at a time.
	brainsAtOnce = 4
	// statusPatience keeps a brain on a disk that hangs from hiding the others.
	statusPatience = 20 * time.Second
)

// everyBrain lists the brains that are not left, by folder. One whose config cannot be read has no Folder.
func (l Laptop) everyBrain() (brains []Brain, err error) {
	stores, err := l.home.StateFolders()
	for _, store := range stores {
		if config, err := store.Config(); !errors.Is(err, fs.ErrNotExist) && !store.IsLeft() {
			store.Brain = config.Brain
			brains = append(brains, l.brain(store))
		}
	}
	slices.SortFunc(brains, func(a, b Brain) int { return cmp.Compare(a.store.Label(), b.store.Label()) })
	return brains, err
}

// Several reports whether there are several brains and none is chosen, by name or by the current folder.
func (l Laptop) Several() bool {
	if l.options.Brain != "" {
		return false
	}
	here, _ := os.Getwd() // A folder that was deleted is in no brain.
	if _, found := l.home.Enclosing(here); found {
		return false
	}
	brains, _ := l.everyBrain() // Brain reports it.
	return len(brains) > 1
}

// HasSiblings reports whether the laptop has other brains, so that a command may have to name this one.
func (b Brain) HasSiblings() bool { return len(b.store.Siblings()) > 0 }

// NameBrain adds --brain to the commands that a message suggests, for a reader who has several brains.
func NameBrain(message, folder string) string {
	const command = "relic-sync "
	parts := strings.Split(message, command)
	for i := 1; i < len(parts) && folder != ""; i++ {
		verb, _, _ := strings.Cut(parts[i], " ")
		if slices.Contains(brainVerbs, strings.TrimRight(verb, ".,;)")) {
			parts[i] = "--brain " + plain.Quote(folder) + " " + parts[i]
		}
	}
	return strings.Join(parts, command)
}

// brainVerbs are the commands that messages suggest and that work on one brain.
var brainVerbs = []string{
	"accept", "check", "consolidate", "diff", "doctor", "edit", "forget", "ignore", "include", "key", "leave", "log", "pause", "prune",
	"rejected", "remote", "restore", "resume", "rm", "rules", "secrets", "show", "status", "sync", "undo",
}

func aFewAtOnce(brains []Brain, work func(int, Brain)) {
	var group errgroup.Group
	group.SetLimit(brainsAtOnce)
	for i, b := range brains {
		group.Go(func() error {
			work(i, b)
			return nil
		})
	}
	_ = group.Wait() // None fails.
}

// StatusAll is the Status of every brain. One that cannot be read has that as its problem.
func (l Laptop) StatusAll(ctx context.Context) ([]Status, error) {
	brains, err := l.everyBrain()
	reports := make([]Status, len(brains))
	aFewAtOnce(brains, func(i int, b Brain) {
		report, err := deadline.Within(ctx, statusPatience, b.Status)
		if err != nil {
			report = newStatus(b.store)
			report.addFailure(err)
			report.addService(b.store)
		}
		reports[i] = report
	})
	return reports, cmp.Or(err, ctx.Err())
}

// BrainSynced is how the sync of one brain among several went.
type BrainSynced struct {
	// Brain is its folder or, if that cannot be read, its state folder.
	Brain string
	Synced
	Err error
}

// SyncAll takes up new memory, and syncs every brain, a few at once. One that fails stops no other, so the outcomes
// stand beside an error. Events name their brain.
func (l Laptop) SyncAll(ctx context.Context) ([]BrainSynced, error) {
	ctx = asof.With(ctx, time.Now())
	observer, done := l.options.Observe()
	defer done()
	untaken := l.newcomers(observer.Tell).takeUp(ctx, places.OfHosts)
	brains, err := l.everyBrain()
	var turn sync.Mutex
	outcomes := make([]BrainSynced, len(brains))
	finished := 0
	aFewAtOnce(brains, func(i int, b Brain) {
		outcome := &outcomes[i]
		outcome.Brain = b.store.Label()
		b.options.Observe = func() (Observer, func()) {
			return Observer{Event: func(e Event) {
				turn.Lock()
				defer turn.Unlock()
				observer.Tell(e.About(outcome.Brain))
			}}, func() {}
		}
		outcome.Err = fault.Catch(func() (err error) {
			if _, err = b.store.Config(); cmp.Or(err, ctx.Err()) == nil {
				outcome.Synced, err = b.Sync(ctx)
			}
			return cmp.Or(err, ctx.Err())
		})
		turn.Lock()
		defer turn.Unlock()
		finished++
		observer.Progress.Report("Syncing the brains", finished, len(brains))
	})
	return outcomes, cmp.Or(err, ctx.Err(), untaken)
}
