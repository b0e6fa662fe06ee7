package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/deadline"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/replica"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// syncTime is how long a session waits for the remotes, or for another command.
var syncTime = 3 * time.Second

const (
	// stopTime lets a sync that was cut short stop its ssh and give up the lock.
	stopTime = 500 * time.Millisecond
	// BriefingTime bounds Brief, even if a disk hangs.
	BriefingTime = 5500 * time.Millisecond
	brainsListed = 5

	upToDate  = "It is up to date."
	notSynced = "It could not be synced just now, so it may lack the latest from other machines. Writes to it are kept, and sync later."
)

// briefing is what a session is told of one brain: how it stands, in a sentence or two, and any lines beyond that.
type briefing struct{ folder, standing, details string }

// Brief syncs the brains that a session is about, for a few seconds at most, and says how they stand. Of other brains
// it gives only new rejections. The text stands even with an error. That names the owner's commands, so it is for the owner alone.
func (l Laptop) Brief(ctx context.Context, session Session) (string, error) {
	brains, listErr := l.guarded()
	arrived := make(chan string, 1)
	go func() { arrived <- l.takeUpSession(ctx, session) }()
	about, others := l.split(session, brains)
	briefings, err := atOnce(ctx, slices.Concat(about, others), BriefingTime, func(b Brain) (briefing, error) {
		if slices.ContainsFunc(about, func(other Brain) bool { return other.store.ID == b.store.ID }) {
			return b.brief(ctx, session)
		}
		return b.briefFromAfar(session), nil
	})
	return <-arrived + wordBriefings(briefings), errors.Join(err, listErr)
}

// wordBriefings names together the brains that stand alike and have no more to tell.
func wordBriefings(briefings []briefing) string {
	var texts []string
	for _, b := range briefings {
		var alike []string
		for _, other := range briefings {
			if b.details == "" && other.details == "" && other.standing == b.standing {
				alike = append(alike, other.folder)
			}
		}
		switch {
		case b.standing+b.details == "":
		case len(alike) < 2:
			texts = append(texts, strings.TrimSpace("relic-sync guards the brain at "+b.folder+". "+b.standing)+"\n"+b.details)
		case alike[0] == b.folder:
			texts = append(texts, "relic-sync guards the brains at "+plain.First(alike, brainsListed)+". Of each: "+b.standing)
		}
	}
	return share(texts, MaxAgentText)
}

func (b Brain) brief(ctx context.Context, session Session) (briefing, error) {
	told := briefing{folder: plain.Line(b.Folder()), standing: upToDate}
	if lost, err := b.FolderLost(); err != nil || lost {
		told.standing = "That folder is missing or cannot be read, so syncing is paused. Its history is kept."
		return told, nil
	}
	synced := b.syncBriefly(ctx)
	if until := b.pausedUntil(); until != nil {
		told.standing = replica.PauseNotice(*until) + " It may lack the latest from other machines."
	} else if !synced {
		told.standing = notSynced
	}
	var err error
	told.details, err = viewAsAgent(b, func(view agentView) (string, error) {
		facts, factsErr := standingFacts(view.View)
		rejected, err := untoldRejections(view, session, toldName(session))
		return facts + rejected, errors.Join(factsErr, err)
	})
	return told, history.Advise(err)
}

// briefFromAfar keeps its own count of what was told, so that a session which is about the brain still hears it.
func (b Brain) briefFromAfar(session Session) briefing {
	told := briefing{folder: plain.Line(b.Folder())}
	if history.MayHaveRejected(b.store, time.Now().Add(-recentAge)) {
		// A fault in this brain is for its own sessions to report.
		told.details, _ = viewAsAgent(b, func(view agentView) (string, error) {
			return untoldRejections(view, session, toldName(session)+"-afar", toldName(session))
		})
	}
	return told
}

func toldName(session Session) string { return "told-" + session.Host.Name }

func (b Brain) syncBriefly(ctx context.Context) bool {
	limited, cancel := context.WithTimeout(ctx, syncTime)
	defer cancel()
	synced, _ := deadline.Within(ctx, syncTime+stopTime, func() (bool, error) {
		return control.Do(limited, b.store, control.Request{Op: control.Sync}, Observer{}) == nil, nil
	})
	return synced
}

func standingFacts(view *history.View) (string, error) {
	var text strings.Builder
	ledgers, ledgersErr := measureLedgers(view)
	for _, ledger := range ledgers {
		for _, remark := range ledger.Remarks() {
			text.WriteString(plain.Line(remark) + ".\n")
		}
	}
	held, err := view.Repo.HeldSecrets(view.Position, view.Config.AllowedSecrets)
	if len(held) > 0 {
		fmt.Fprintf(&text, "Held back from syncing because of a credential: %s. %s\n", plain.First(history.Places(held), secretsListed), pointerAdvice)
	}
	return text.String(), errors.Join(ledgersErr, err)
}

// untoldRejections tells each host of a rejection once. The named files have the last that was told, and the first is moved on.
func untoldRejections(view agentView, session Session, names ...string) (string, error) {
	var told []string
	since := time.Now().Add(-recentAge)
	for _, name := range names {
		if id, _ := view.Store.Read(name); len(id) > 0 {
			told, since = append(told, string(id)), time.Time{}
		}
	}
	newest, err := view.Repo.RecentRejections(view.Rejections, since, 1)
	if len(newest) == 0 {
		return "", err
	}
	heard := readHeard(view.Store, session)
	rejections, err := latestRejections(view, since,
		func(id string) bool { return slices.Contains(told, id) }, func(r Rejection) bool { return !heard.byHost(r.ID) })
	if err != nil {
		return "", err
	}
	heard.sweep()
	if session.GoesOn {
		for _, rejection := range rejections {
			heard.mark(rejection.ID)
		}
		// It has yet to hear of those that only another session of its host was told.
		unheard, err := claimUnheard(view, session, nil, time.Now().Add(-toolAge))
		if err != nil {
			return "", err
		}
		rejections = append(rejections, unheard...)
		slices.SortStableFunc(rejections, func(a, b Rejection) int { return b.Time.Compare(a.Time) })
	} else if time.Since(newest[0].Time) < turnAge {
		heard.mark(beforeStart + newest[0].ID) // Nothing from before its start is this session's doing.
	}
	if !slices.Contains(told, newest[0].ID) {
		err = view.Store.Write(names[0], []byte(newest[0].ID))
	}
	if len(rejections) == 0 {
		return "", err
	}
	return "Rejected and put back since the last session, newest first." + quotedNote + report(rejections, false), err
}
