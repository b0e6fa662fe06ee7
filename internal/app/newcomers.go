package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/deadline"
	"github.com/relic-sync/relic-sync/internal/app/places"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/asof"
	"github.com/relic-sync/relic-sync/internal/platform/fault"
	"github.com/relic-sync/relic-sync/internal/platform/pause"
)

const (
	separator = string(filepath.Separator)
	// newcomerPoll is how often the service looks for new memory.
	newcomerPoll = 5 * time.Second
	// newcomerRest is how long it goes by what it has found out: a project's name, and the remote's brains.
	// While any brain polls the remote, the last is never that old.
	newcomerRest = 5 * time.Minute
	// newcomerRetry is the wait after a failure.
	newcomerRetry = 20 * time.Second
)

// newcomers takes up the memory that appears after setup: projects' and tools' instructions, but no further agent.
type newcomers struct {
	Laptop
	tell       func(Event)
	identities map[string]places.Identity
	failed     map[string]time.Time
}

func (l Laptop) newcomers(tell func(Event)) *newcomers {
	l.options.Observe = unobserved
	return &newcomers{l, tell, map[string]places.Identity{}, map[string]time.Time{}}
}

// takeUpAlways runs until ctx ends. It tells of a failure once, however often that recurs.
func (l Laptop) takeUpAlways(ctx context.Context, log io.Writer) {
	tell := func(e Event) {
		control.Log(l.home.Service(), e)
		fmt.Fprintln(log, e.Stamped(time.Now().Format(time.TimeOnly)))
	}
	n, since, told := l.newcomers(tell), time.Now(), ""
	for pause.For(ctx, newcomerPoll) == nil {
		if time.Since(since) > newcomerRest {
			n, since = l.newcomers(tell), time.Now()
		}
		err := fault.Catch(func() error { return n.takeUp(asof.With(ctx, time.Now().Add(-newcomerRest)), places.OfHosts) })
		if err != nil && ctx.Err() == nil && err.Error() != told {
			told = err.Error()
			tell(event.New(event.Problem, told))
		}
	}
}

// takeUpSession brings the memory of a project in which an agent starts for the first time, and says so to that agent.
// What it cannot finish in a few seconds is left to the service.
func (l Laptop) takeUpSession(ctx context.Context, session Session) string {
	fresh := slices.DeleteFunc(places.OfSession(session.Host, session.Dir), func(place places.Place) bool {
		_, err := os.Stat(filepath.Join(place.Folder, brain.OwnDir))
		return err == nil
	})
	limited, cancel := context.WithTimeout(ctx, syncTime)
	defer cancel()
	news, _ := deadline.Within(ctx, syncTime+stopTime, func() (news string, err error) {
		err = l.newcomers(func(Event) {}).takeUp(limited, func() []places.Place { return fresh })
		for _, place := range fresh {
			if _, unknown := l.home.Find(place.Folder); unknown == nil && place.HasMemory() {
				news += "relic-sync now guards this project's memory, with what other machines have of it, at " + plain.Line(place.Folder) + ".\n"
			}
		}
		return news, err
	})
	return news
}

// takeUp calls find only if setup has run.
func (n *newcomers) takeUp(ctx context.Context, find func() []places.Place) error {
	saved, err := n.home.Setup()
	if err != nil || !saved.IsDone() {
		return err
	}
	all := slices.DeleteFunc(find(), func(place places.Place) bool {
		// A host that runs with another folder, as for a second account, was never shown to the owner.
		isShown := slices.ContainsFunc(saved.Hosts, func(host string) bool { return strings.HasPrefix(place.Folder+separator, host+separator) })
		return place.IsAgent() || !isShown || time.Since(n.failed[place.Folder]) < newcomerRetry
	})
	remote, err := n.sharedRemote(saved)
	if err != nil || len(all) == 0 {
		return err
	}
	s := n.newSorter(remote, saved.Skip)
	s.isUnattended, s.identify = true, n.identify
	if remote != nil {
		s.survey.Names, _ = remotes.ListBrains(ctx, *remote) // The brains that use it say why it fails.
	}
	for _, place := range all {
		if candidate, _ := s.sort(ctx, place); len(candidate.Steps) == 0 {
			continue
		}
		// The name is for good, so it is looked up afresh.
		delete(n.identities, place.Folder)
		candidate, _ := s.sort(ctx, place)
		for _, step := range candidate.Steps {
			if step.Remote != nil {
				step.Remote.Unseen = !candidate.Arrives
			}
			failure := n.Adopt(asof.With(ctx, time.Time{}), step)
			if _, isKnown := s.knownAs(place.Folder); failure == nil || isKnown && candidate.IsNew {
				n.tell(event.New(event.Note, describeStep(candidate, step)))
			} else {
				n.failed[place.Folder], err = time.Now(), errors.Join(err, fmt.Errorf("%s could not be taken up: %w", place.Folder, failure))
			}
		}
	}
	return err
}

func describeStep(candidate Candidate, step Setup) string {
	if step.withdraw {
		return candidate.Folder + " is " + candidate.Apart
	}
	return "took up " + candidate.Name + ", in " + candidate.Folder
}

func (n *newcomers) identify(ctx context.Context, place places.Place) places.Identity {
	identity, found := n.identities[place.Folder]
	if !found {
		identity = place.Identify(ctx)
		n.identities[place.Folder] = identity
	}
	return identity
}
