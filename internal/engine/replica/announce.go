package replica

import (
	"fmt"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/notebook"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// announcer words what a step did as events.
type announcer struct {
	*position.Reader
	events   *event.Bus
	notebook *notebook.Notebook
}

func (a *announcer) rejections(rejections []history.Rejection) {
	var run []event.Event
	for _, rejection := range rejections {
		if !rejection.Held {
			run = append(run, event.New(event.Rejected, rejection.Headline()+" ["+rejection.ID+"]", append(rejection.Details(), rejection.OwnerAdvice()...)...))
		}
	}
	a.events.SendAll(run)
}

func (a *announcer) commit(d draft, message history.Message) {
	a.events.Send(event.Committed, a.At.Head.Short()+" "+message.Subject)
	var notes []event.Event
	var copies []string
	for _, path := range slices.Sorted(maps.Keys(d.verdicts)) {
		verdict := d.verdicts[path].Verdict
		if !verdict.Rejected && verdict.Note != "" {
			notes = append(notes, event.New(event.Note, path+": "+verdict.Note))
		}
		copies = append(copies, slices.Sorted(maps.Keys(verdict.Copies))...)
	}
	for _, loss := range message.Losses {
		if !d.verdicts[loss.Path].Verdict.Scratch {
			notes = append(notes, event.New(event.Note, fmt.Sprintf("%s lost %s; to bring that back: relic-sync undo %s",
				loss.Path, plain.Count(loss.Lines, "line", "lines"), a.At.Head.Short())))
		}
	}
	a.events.SendAll(notes)
	a.conflicts(copies)
}

// conflicts tells of those new files that are the losing side of a clash.
func (a *announcer) conflicts(added []string) {
	var conflicts []event.Event
	near := a.Neighbours()
	defer near.Close()
	for _, name := range added {
		original, found := brain.ConflictCopyOf(name)
		if found && near.Supplies(original) {
			continue
		}
		if !found {
			if original, found = brain.ArchivedVersionOf(name); !found || a.Rules().Row(original).Rule != profile.Identity {
				continue
			}
			// An archive is not deleted to end the clash, so its name alone cannot tell status what is open.
			a.notebook.Change(func(notes *state.Notes) bool {
				notes.Clashes[original] = name
				return true
			})
		}
		conflicts = append(conflicts, event.New(event.Conflict, original+" was changed in two ways at once; the other version is "+name))
	}
	a.events.SendAll(conflicts)
}

// replacedIdentity says where an identity file's text is once a sync has replaced much of it. When an agent
// with no name gives way to a named one, that is a merge's doing, which status lists as no loss.
func (a *announcer) replacedIdentity(before brain.ID, changes []brain.Change) error {
	rules := a.Rules()
	if !rules.Curates() {
		return nil
	}
	losses, err := a.History.FindLosses(rules, slices.DeleteFunc(slices.Clone(changes), func(change brain.Change) bool {
		return rules.Row(change.Path).Rule != profile.Identity
	}))
	for _, loss := range losses {
		a.events.Send(event.Note, fmt.Sprintf("%s was replaced by another laptop's; to see this one's: relic-sync show %[1]s --at %s",
			loss.Path, before.Short()))
	}
	return err
}

// unchosenCopies lists the new files that may be the losing side of a clash. An identity that the owner chose against,
// on this laptop or another, is not one.
func unchosenCopies(changes []brain.Change, outcome reconcile.Outcome, approved map[string]bool) (added []string) {
	for _, change := range changes {
		isOverruled := slices.ContainsFunc(outcome.Overruled, func(r history.Rejection) bool { return slices.Contains(r.Copies, change.Path) })
		_, isIdentity := brain.ArchivedVersionOf(change.Path)
		if isChosen := isIdentity && (isOverruled || approved[change.Path]); !change.Old.Exists() && !isChosen {
			added = append(added, change.Path)
		}
	}
	return added
}

// arrivalsShown is how many incoming commits get a line each.
const arrivalsShown = 10

func (a *announcer) arrivals(remote string, arrived []brain.ID) error {
	if len(arrived) > arrivalsShown {
		a.events.Send(event.Received, fmt.Sprintf("%d commits from %s", len(arrived), remote))
		return nil
	}
	for _, id := range arrived {
		commit, err := a.History.ReadCommit(id)
		if err != nil {
			return err
		}
		if len(commit.Parents) < 2 {
			subject := history.ParseMessage(commit.Message).Subject
			a.events.Send(event.Received, fmt.Sprintf("%s %s (by %s, from %s)", id.Short(), subject, commit.Author, remote))
		}
	}
	return nil
}
