package reconcile

import (
	"slices"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// recheckedCommits is how many of the newest incoming commits are judged even if relic-sync made them. Older ones
// of its making were judged by the laptop that built on them, and judging years of them would make joining slow.
const recheckedCommits = 200

// Outcome is what a remote's history adds to ours.
type Outcome struct {
	// Head has both histories, and the repairs.
	Head brain.ID
	// Arrived are the remote's new commits, parents first.
	Arrived []brain.ID
	// Refused lists what its commits were not allowed to do.
	Refused []history.Rejection
	// Overruled lists the files whose core fields unrelated history would have changed.
	Overruled []history.Rejection
	// NewerRules is the highest rules version among the commits, if it is above ours.
	NewerRules int
}

// Unite stages the commit that has head, which may be zero, and a remote's tip in its history.
func Unite(h history.History, rules *profile.Rules, head, tip brain.ID, progress brain.Progress) (Outcome, error) {
	divergence, err := h.Compare(head, tip)
	if err != nil || len(divergence.Theirs) == 0 {
		return Outcome{Head: head}, err
	}
	in := inspection{
		merger: merger{h, map[[2]brain.ID]brain.ID{}}, ourRules: rules, tip: tip,
		rules: map[brain.ID]*profile.Rules{}, repaired: map[brain.ID]bool{},
		parents: map[brain.ID][]brain.ID{}, older: map[brain.ID]bool{},
		outcome: Outcome{Arrived: divergence.Theirs},
	}
	for done, id := range divergence.Theirs {
		progress.Report("Checking the remote's commits", done, len(divergence.Theirs))
		if err := in.inspect(id, len(divergence.Theirs)-done <= recheckedCommits); err != nil {
			return Outcome{}, err
		}
	}
	if in.hasPlainGit {
		if err := RefuseFiltered(h, divergence, tip); err != nil {
			return Outcome{}, err
		}
	}
	in.spareOlderHistory(divergence.Theirs)
	// Newest first, so that of several bad commits in a row the state before the first one wins.
	for _, repair := range slices.Backward(in.repairs) {
		if !in.repaired[repair.of] {
			if tip, err = in.merge(tip, repair.id); err != nil {
				return Outcome{}, err
			}
		}
	}
	older := slices.DeleteFunc(slices.Clone(divergence.Theirs), func(id brain.ID) bool { return !in.older[id] })
	if tip, err = in.replaceStandIns(tip, older); err != nil {
		return Outcome{}, err
	}
	shared, err := sharedTree(h, divergence)
	if err == nil {
		tip, err = in.heal(shared, tip)
	}
	if err != nil {
		return Outcome{}, err
	}
	if len(divergence.Bases) == 0 {
		// What was repaired before this laptop joined is no news to it.
		in.outcome.Refused = slices.DeleteFunc(in.outcome.Refused, func(r history.Rejection) bool { return in.repaired[r.Commit] })
	}
	if len(divergence.Bases) == 0 && !head.IsZero() {
		if tip, err = in.keepOurIdentity(head, tip); err != nil {
			return Outcome{}, err
		}
	}
	in.outcome.Head, err = in.merge(head, tip)
	return in.outcome, err
}

// sharedTree returns the tree of a commit that both histories have, or the empty one.
func sharedTree(h history.History, divergence gitstore.Divergence) (brain.ID, error) {
	if len(divergence.Bases) == 0 {
		return brain.ID{}, nil
	}
	return h.TreeOf(divergence.Bases[0])
}

// child stages a commit on top of parent that has nothing of this machine in it.
func (m *merger) child(parent gitstore.Commit, tree brain.ID, message history.Message) (brain.ID, error) {
	message.Rules = profile.RulesVersion
	return m.PutCommit(gitstore.Commit{
		Tree: tree, Parents: []brain.ID{parent.ID}, Author: history.Author, Time: parent.Time, Message: message.String(),
	})
}
