package remotes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/replica"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// refusedPush is gitstore's error for a push that the server would not take.
type refusedPush interface {
	error
	Mentions(name string) bool
}

// explainRefusal adds to a server's refusal the files that it is about, or may be, and how to go on without them.
func (r *Remotes) explainRefusal(link *link, head brain.ID, failure error) error {
	refusal, isOne := errors.AsType[refusedPush](failure)
	if !isOne {
		return history.Advise(failure)
	}
	divergence, err := r.replica.History.Compare(head, link.merged)
	named, sizes := map[string]bool{}, map[string]int64{}
	err = cmp.Or(err, r.replica.History.EachChange(divergence.Ours, func(history.Message) bool { return true }, func(change brain.Change) {
		if !change.New.Exists() || change.Path == brain.RulesPath {
			return
		}
		size, _ := r.replica.History.BlobSize(change.New.ID) // It only orders the guesses.
		sizes[change.Path] = max(sizes[change.Path], size)
		if refusal.Mentions(change.Path) || refusal.Mentions(change.New.ID.String()) {
			named[change.Path] = true
		}
	}))
	if err != nil || len(sizes) == 0 {
		return failure
	}
	problem := brain.ProblemOf(failure)
	const how = "take out what is refused with relic-sync edit FILE, or the whole file with relic-sync rm FILE, " +
		"or keep it on this laptop only with relic-sync ignore FILE; then run: relic-sync remote withhold %s FILE"
	if paths := slices.Sorted(maps.Keys(named)); len(paths) > 0 {
		return brain.NewProblem(brain.RemoteRefused, paths[0], plain.Line(plain.Some(paths))+" cannot be sent: "+problem.Cause,
			fmt.Sprintf("Nothing is lost. To go on, "+how, link.config.Name))
	}
	largestFirst := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b)) })
	return brain.NewProblem(brain.RemoteRefused, "", problem.Cause,
		fmt.Sprintf("%s. If a file is the cause (the push has, largest first, %s), "+how, problem.Cure, plain.Line(plain.Some(largestFirst)), link.config.Name))
}

// Withhold takes the earlier versions of the files at or below the paths out of the commits that a remote has yet to get,
// and pushes. This is the one case in which the branch does not grow, so it is only for commits that never left this laptop.
// Like Connect, only one may run at a time.
func (r *Remotes) Withhold(ctx context.Context, name string, paths []string, progress brain.Progress) error {
	link, err := r.link(name)
	if err != nil {
		return err
	}
	if err := r.replica.Capture(progress); err != nil {
		return err
	}
	err = r.inEveryTurn(ctx, r.replica.Config().Remotes, func() error {
		if err := r.pull(ctx, link, progress); err != nil && !errors.Is(err, errPaused) {
			return err
		}
		return r.replica.GuardStep(func(w *replica.Writer) error { return r.remake(w, link, paths) })
	})
	if err != nil {
		return err
	}
	return r.Exchange(ctx, name, Poll, progress)
}

// inEveryTurn runs work while no push is under way.
func (r *Remotes) inEveryTurn(ctx context.Context, remotes []state.Remote, work func() error) error {
	if len(remotes) == 0 {
		return work()
	}
	link, err := r.link(remotes[0].Name)
	if err != nil {
		return err
	}
	return link.inTurn(ctx, func() error { return r.inEveryTurn(ctx, remotes[1:], work) })
}

func (r *Remotes) remake(w *replica.Writer, link *link, paths []string) error {
	if r.replica.IsPaused() {
		return brain.Refuse("", "nothing can be withheld during a pause", "first run: relic-sync resume")
	}
	remade, err := w.History.Withhold(w.At.Head, link.merged, paths)
	if err != nil {
		return err
	}
	if len(remade.LeftOut) == 0 {
		return brain.Refuse("", "no change to "+plain.Some(paths)+" is waiting for "+link.config.Name, "see: relic-sync status")
	}
	holder, err := r.otherHolder(w.At.Head, remade.Replaced)
	if err != nil {
		return err
	}
	if holder != "" {
		return brain.Refuse("", holder+" has those versions already and would bring them back, so nothing was changed",
			fmt.Sprintf("Have the server allow them; or make a new, empty repository, whose host can then read nothing, and run: "+
				"relic-sync remote remove %[1]s, then relic-sync remote add %[1]s NEW-ADDRESS --encrypt", link.config.Name))
	}
	return w.TakeRemade(link.config.Name, remade)
}

// otherHolder names a remote or a laptop that is known to have one of the commits, or returns "".
func (r *Remotes) otherHolder(head brain.ID, commits []brain.ID) (string, error) {
	for _, remote := range r.replica.Config().Remotes {
		link, err := r.link(remote.Name)
		if err != nil {
			return "", err
		}
		tip, tipErr := link.remote.Tip()
		divergence, err := r.replica.History.Compare(head, tip)
		if err = cmp.Or(tipErr, err); err != nil {
			return "", err
		}
		if slices.ContainsFunc(commits, func(id brain.ID) bool { return !slices.Contains(divergence.Ours, id) }) {
			return "the remote " + remote.Name, nil
		}
	}
	for _, id := range commits {
		commit, err := r.replica.History.ReadCommit(id)
		if err != nil {
			return "", err
		}
		if message := history.ParseMessage(commit.Message); message.Rules == 0 || message.Replica != "" && message.Replica != r.replica.Store.ID {
			return "another copy of the brain", nil
		}
	}
	return "", nil
}
