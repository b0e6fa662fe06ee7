package replica

import (
	"fmt"
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// integrate merges a remote's tip and writes the result to the folder. joining is set if the owner has just
// chosen between the two identities, so that the loser is no rejection.
func (r *Replica) integrate(remote string, tip brain.ID, joining bool, progress brain.Progress) error {
	if !r.at.Head.IsZero() {
		if err := r.takeWrites(nil, patient, progress); err != nil {
			return err
		}
	}
	outcome, err := reconcile.Unite(r.history, r.rules.Load(), r.at.Head, tip, progress)
	if err != nil {
		return err
	}
	if outcome.Head != r.at.Head {
		if !joining {
			outcome.Refused = append(outcome.Refused, outcome.Overruled...)
		}
		if err := r.takeOutcome(remote, outcome); err != nil {
			return err
		}
	}
	return r.settleFolder(patient, progress)
}

func (r *Replica) takeOutcome(remote string, outcome reconcile.Outcome) (err error) {
	before, next := r.at, r.at
	next.Head = outcome.Head
	if next.Tree, err = r.history.TreeOf(next.Head); err != nil {
		return err
	}
	changes, err := r.history.Diff(before.Tree, next.Tree)
	if err != nil {
		return err
	}
	for i := range outcome.Refused {
		outcome.Refused[i].Remote = remote
	}
	if next.Rejections, err = r.stageRejections(outcome.Refused); err != nil {
		return err
	}
	if err := r.save(next); err != nil {
		return err
	}
	r.board.with(func() { r.board.notes.NewerRules = max(r.board.notes.NewerRules, outcome.NewerRules) })
	r.rememberReplaced(changes)
	if err := r.announceArrivals(remote, outcome.Arrived); err != nil {
		return err
	}
	r.announceRejections(outcome.Refused)
	if before.Head.IsZero() {
		return nil
	}
	if err := r.announceReplacedIdentity(before.Head, changes); err != nil {
		return err
	}
	copies, err := r.unchosenCopies(changes, outcome)
	r.announceConflicts(copies)
	return err
}

// unchosenCopies lists the new files that may be the losing side of a clash. An identity that the owner chose against,
// on this laptop or another, is not one.
func (r *Replica) unchosenCopies(changes []brain.Change, outcome reconcile.Outcome) ([]string, error) {
	var added, chosen []string
	hasIdentity := false
	for _, change := range changes {
		if !change.Old.Exists() {
			_, isIdentity := brain.ArchivedVersionOf(change.Path)
			added, hasIdentity = append(added, change.Path), hasIdentity || isIdentity
		}
	}
	if !hasIdentity {
		return added, nil
	}
	for _, overruled := range outcome.Overruled {
		chosen = append(chosen, overruled.Copies...)
	}
	for _, id := range outcome.Arrived {
		commit, err := r.history.ReadCommit(id)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, history.ParseMessage(commit.Message).Approved...)
	}
	isChosen := history.Set(chosen)
	return slices.DeleteFunc(added, func(path string) bool { return isChosen[path] }), nil
}

// arrivalsShown is how many incoming commits get a line each.
const arrivalsShown = 10

func (r *Replica) announceArrivals(remote string, arrived []brain.ID) error {
	if len(arrived) > arrivalsShown {
		r.events.send(Event{Kind: Received, Text: fmt.Sprintf("%d commits from %s", len(arrived), remote)})
		return nil
	}
	for _, id := range arrived {
		commit, err := r.history.ReadCommit(id)
		if err != nil {
			return err
		}
		if len(commit.Parents) < 2 {
			subject := history.ParseMessage(commit.Message).Subject
			r.events.send(Event{Kind: Received, Text: fmt.Sprintf("%s %s (by %s, from %s)", id.Short(), subject, commit.Author, remote)})
		}
	}
	return nil
}
