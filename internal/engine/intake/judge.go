package intake

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/validate"
)

// write is a change found in the folder, or in a file that a swap displaced.
type write struct {
	amend.Write
	// key is the path, or the displaced file's slot.
	key string
	// origin is the version that the file had when it was last ours: Seen, unless earlier late writes were merged.
	origin brain.File
}

// Case is a write with its verdict.
type Case struct {
	write
	// Current is the version that the folder should have held, and proposed what the write makes of it.
	Current, proposed brain.File
	Verdict           validate.Verdict
	// ByCheckout is set for the work of another git checkout, which is not judged.
	ByCheckout bool
	bad        badWrite
}

// Judge asks the guard about writes to this laptop's folder, with what this laptop knows of their past.
type Judge struct {
	*position.Reader
	// beforeSync has the versions that syncs replaced, by path.
	beforeSync map[string][]brain.ID
	// recent is the history behind recentHead. It is kept while writes settle, so that judging them again reads none of it again.
	recent     *history.Recent
	recentHead brain.ID
}

func writesIn(changes []brain.Change) []write {
	writes := make([]write, len(changes))
	for i, change := range changes {
		writes[i] = write{amend.Write{Path: change.Path, Seen: change.Old, Written: change.New}, change.Path, change.Old}
	}
	return writes
}

// judge gives a verdict on each of the writes, which are sorted by path, taken as one change.
func (j *Judge) judge(writes []write) ([]Case, error) {
	wanted, err := j.Wanted()
	if err != nil {
		return nil, err
	}
	past := j.past(wanted)
	cases := make([]Case, len(writes))
	clashes := make([]brain.Edits, len(writes))
	near := j.Neighbours()
	defer near.Close()
	var changes []brain.Change
	for i, write := range writes {
		c := &cases[i]
		c.write = write
		if c.Current, err = past.Before.File(write.Path); err != nil {
			return nil, err
		}
		if write.Seen.Exists() && write.Seen != c.Current {
			// What was seen may have been in no commit, and git gc may have dropped it. The guard copes without it.
			if _, err := j.History.BlobSize(write.Seen.ID); errors.Is(err, gitstore.ErrDamaged) {
				c.Seen = c.Current
			}
		}
		c.ByCheckout = near.Made(brain.Change{Path: c.Path, Old: c.Seen, New: c.Written}, j.History)
		switch {
		case j.Rules().Local(c.Path, false) != "": // a late write, from before the file was local
			c.proposed = c.Current
		case c.ByCheckout && near.Supplies(c.Path):
			c.proposed = c.Written
		default:
			if c.proposed, clashes[i], err = j.propose(c.write, c.Current, past); err != nil {
				return nil, err
			}
		}
		if c.proposed != c.Current && !c.ByCheckout {
			changes = append(changes, brain.Change{Path: write.Path, Old: c.Current, New: c.proposed})
		}
	}
	verdicts, err := validate.Judge(j.Rules(), j.History, past.Before, changes, past)
	if err != nil {
		return nil, err
	}
	for i := range cases {
		c := &cases[i]
		if c.proposed == c.Current {
			c.Verdict = validate.Verdict{Path: c.Path, Result: c.Current}
			continue
		}
		if c.ByCheckout {
			c.Verdict = validate.Verdict{Path: c.Path, Rule: j.Rules().Row(c.Path).Rule, Result: c.proposed}
		} else {
			c.Verdict, verdicts = verdicts[0], verdicts[1:]
		}
		if c.Verdict.Rejected && near.Supplies(c.Path) {
			// It is git's to put back. The other laptops keep theirs.
			c.proposed, c.Verdict = c.Current, validate.Verdict{Path: c.Path, Result: c.Current}
			continue
		}
		if !c.Verdict.Rejected && clashes[i] != nil {
			maps.Copy(clashes[i], c.Verdict.Copies)
			c.Verdict.Copies = clashes[i]
		}
	}
	return cases, nil
}

// alone judges one write against any version. With stale set it may be taken for a copy from before a sync.
func (j *Judge) alone(path string, old, written brain.File, stale bool) (validate.Verdict, error) {
	wanted, err := j.Wanted()
	if err != nil {
		return validate.Verdict{}, err
	}
	past := j.past(wanted)
	if !stale {
		past.Replaced = nil
	}
	verdicts, err := validate.Judge(j.Rules(), j.History, past.Before, []brain.Change{{Path: path, Old: old, New: written}}, past)
	if err != nil {
		return validate.Verdict{}, err
	}
	return verdicts[0], nil
}

// refusedDeletions lists the files that a host may delete, but which were put back since then for being too many.
func (j *Judge) refusedDeletions(since time.Time) (paths []string, err error) {
	rejections, err := j.History.RecentRejections(j.At.Rejections, since, -1)
	for _, rejection := range rejections {
		if rejection.Remote == "" && !rejection.Refused.Exists() && j.Rules().Row(rejection.Path).Removable {
			paths = append(paths, rejection.Path)
		}
	}
	return paths, err
}

// past is what the guard may know about a change that is made here and now.
func (j *Judge) past(before brain.Tree) history.Past {
	if j.recent == nil || j.recentHead != j.At.Head {
		j.recent, j.recentHead = j.History.Recent(j.At.Head), j.At.Head
	}
	recent, now := j.recent, j.Now()
	past := history.Past{Recent: recent, Before: before, Now: now, Replaced: j.beforeSync, Refused: j.refusedDeletions}
	past.Scratch = func(path string) (bool, error) {
		if hold, held := j.At.Held[path]; held && !hold.Base.Exists() {
			return now.Sub(hold.Since) < history.ScratchAge, nil
		}
		return recent.IsScratch(path, j.Store.ID, now)
	}
	for _, path := range slices.Sorted(maps.Keys(j.At.Held)) {
		if brain.Within(path, brain.ArchiveDir) && now.Sub(j.At.Held[path].Since) < history.ArchiveWindow {
			past.HeldArchives = append(past.HeldArchives, path)
		}
	}
	return past
}

// IllegalElsewhere returns those of the edits to the branch that another laptop would repair.
func (j *Judge) IllegalElsewhere(edits brain.Edits) ([]brain.Change, error) {
	past := j.past(j.History.Tree(j.At.Tree))
	past.Replaced, past.HeldArchives, past.Refused = nil, nil, nil
	changes, err := brain.ChangesOf(past.Before, edits)
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, func(change brain.Change) bool { return change.Old == change.New })
	verdicts, err := validate.Judge(j.Rules(), j.History, past.Before, changes, past)
	var illegal []brain.Change
	for i, verdict := range verdicts {
		if verdict.Rejected || verdict.Result != changes[i].New {
			illegal = append(illegal, changes[i])
		}
	}
	return illegal, err
}
