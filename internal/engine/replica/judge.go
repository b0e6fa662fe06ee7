package replica

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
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

// judged is a write with its verdict.
type judged struct {
	write
	// current is the version that the folder should have held, and proposed what the write makes of it.
	current, proposed brain.File
	verdict           validate.Verdict
	spoiling          spoiling
	// byCheckout is set for the work of another git checkout, which is not judged.
	byCheckout bool
}

// judge gives a verdict on each of the writes, which are sorted by path, taken as one change.
func (r *Replica) judge(writes []write) ([]judged, error) {
	wanted, err := r.history.Wanted(r.at)
	if err != nil {
		return nil, err
	}
	past := r.past(r.history.Tree(wanted))
	cases := make([]judged, len(writes))
	clashes := make([]brain.Edits, len(writes))
	near := r.neighbours()
	defer near.Close()
	var changes []brain.Change
	for i, write := range writes {
		c := &cases[i]
		c.write = write
		if c.current, err = past.Before.File(write.Path); err != nil {
			return nil, err
		}
		if write.Seen.Exists() && write.Seen != c.current {
			// What was seen may have been in no commit, and git gc may have dropped it. The guard copes without it.
			if _, err := r.history.BlobSize(write.Seen.ID); errors.Is(err, gitstore.ErrDamaged) {
				c.Seen = c.current
			}
		}
		c.byCheckout = near.Made(brain.Change{Path: c.Path, Old: c.Seen, New: c.Written}, r.history)
		switch {
		case r.rules.Load().Local(c.Path, false) != "": // a late write, from before the file was local
			c.proposed = c.current
		case c.byCheckout && near.Supplies(c.Path):
			c.proposed = c.Written
		default:
			if c.proposed, clashes[i], err = r.propose(c.write, c.current, past); err != nil {
				return nil, err
			}
		}
		if c.proposed != c.current && !c.byCheckout {
			changes = append(changes, brain.Change{Path: write.Path, Old: c.current, New: c.proposed})
		}
	}
	verdicts, err := validate.Judge(r.rules.Load(), r.history, past.Before, changes, past)
	if err != nil {
		return nil, err
	}
	for i := range cases {
		c := &cases[i]
		if c.proposed == c.current {
			c.verdict = validate.Verdict{Path: c.Path, Result: c.current}
			continue
		}
		if c.byCheckout {
			c.verdict = validate.Verdict{Path: c.Path, Rule: r.rules.Load().Row(c.Path).Rule, Result: c.proposed}
		} else {
			c.verdict, verdicts = verdicts[0], verdicts[1:]
		}
		if c.verdict.Rejected && near.Supplies(c.Path) {
			// It is git's to put back. The other laptops keep theirs.
			c.proposed, c.verdict = c.current, validate.Verdict{Path: c.Path, Result: c.current}
			continue
		}
		if !c.verdict.Rejected && clashes[i] != nil {
			maps.Copy(clashes[i], c.verdict.Copies)
			c.verdict.Copies = clashes[i]
		}
	}
	return cases, nil
}

// judgeAlone judges one write against any version. With stale set it may be taken for a copy from before a sync.
func (r *Replica) judgeAlone(path string, old, written brain.File, stale bool) (validate.Verdict, error) {
	wanted, err := r.history.Wanted(r.at)
	if err != nil {
		return validate.Verdict{}, err
	}
	past := r.past(r.history.Tree(wanted))
	if !stale {
		past.Replaced = nil
	}
	verdicts, err := validate.Judge(r.rules.Load(), r.history, past.Before, []brain.Change{{Path: path, Old: old, New: written}}, past)
	if err != nil {
		return validate.Verdict{}, err
	}
	return verdicts[0], nil
}

// propose returns what a write means for the current version, which its writer may not have seen.
func (r *Replica) propose(write write, current brain.File, past history.Past) (brain.File, brain.Edits, error) {
	if write.Seen == current || write.Written == current || !current.Exists() {
		return write.Written, nil, nil
	}
	_, refused, err := r.refusal(write.Path, write.origin)
	if err != nil {
		return current, nil, err
	}
	switch {
	case !write.Written.Exists():
	case refused || !write.Seen.Exists():
		if whole, found, err := r.wholeVersion(write, current, past, refused); found || err != nil {
			return whole, nil, err
		}
	case len(past.Replaced[write.Path]) > 0:
		// A stale copy can be told only against the version that it overwrote.
		verdict, err := r.judgeAlone(write.Path, write.Seen, write.Written, true)
		if err != nil {
			return current, nil, err
		}
		if !verdict.Rejected && len(verdict.Copies) == 0 {
			write.Written = verdict.Result
		}
	}
	return amend.Rebase(r.rules.Load(), r.history, write.Write, current)
}

// wholeVersion recognises a write that is no change to what was seen, but a version of the file in its own right:
// that of a slow editor whose half-written file was put back, or a file found in a folder that is being rebuilt.
func (r *Replica) wholeVersion(write write, current brain.File, past history.Past, refused bool) (brain.File, bool, error) {
	contents, err := r.readAll(current, write.Written)
	if err != nil || bytes.HasPrefix(contents[0], contents[1]) {
		return current, true, err
	}
	if !refused {
		for version, err := range past.Versions(write.Path) {
			if err != nil || version == write.Written.ID {
				return current, true, err
			}
		}
	}
	verdict, err := r.judgeAlone(write.Path, current, write.Written, false)
	return write.Written, !verdict.Rejected && (refused || verdict.OnlyAdds), err
}

func (r *Replica) readAll(files ...brain.File) (contents [][]byte, err error) {
	contents = make([][]byte, len(files))
	for i, file := range files {
		if contents[i], err = r.history.ReadBlob(file.ID); err != nil {
			return nil, err
		}
	}
	return contents, nil
}

// refusalsRemembered is how far back in the rejection log a put-back can still be racing with its writer.
const refusalsRemembered = 100

// refusal returns the rejection of this version of path, if it was rejected lately.
func (r *Replica) refusal(path string, version brain.File) (rejection history.Rejection, found bool, err error) {
	if !version.Exists() {
		return rejection, false, nil
	}
	rejections, err := r.history.RecentRejections(r.at.Rejections, time.Time{}, refusalsRemembered)
	for _, rejection := range rejections {
		if rejection.Path == path && rejection.Remote == "" && rejection.Refused == version {
			return rejection, true, nil
		}
	}
	return rejection, false, err
}

// refusedDeletions lists the files that a host may delete, but which were put back since then for being too many.
func (r *Replica) refusedDeletions(since time.Time) (paths []string, err error) {
	rejections, err := r.history.RecentRejections(r.at.Rejections, since, -1)
	for _, rejection := range rejections {
		if rejection.Remote == "" && !rejection.Refused.Exists() && r.rules.Load().Row(rejection.Path).Removable {
			paths = append(paths, rejection.Path)
		}
	}
	return paths, err
}

// past is what the guard may know about a change that is made here and now.
func (r *Replica) past(before brain.Tree) history.Past {
	if r.recent == nil {
		r.recent = r.history.Recent(r.at.Head)
	}
	recent, now := r.recent, r.now()
	past := history.Past{Recent: recent, Before: before, Now: now, Replaced: r.board.notes.BeforeSync, Refused: r.refusedDeletions}
	past.Scratch = func(path string) (bool, error) {
		if hold, held := r.at.Held[path]; held && !hold.Base.Exists() {
			return now.Sub(hold.Since) < history.ScratchAge, nil
		}
		return recent.IsScratch(path, r.store.ID, now)
	}
	for _, path := range slices.Sorted(maps.Keys(r.at.Held)) {
		if brain.Within(path, brain.ArchiveDir) && now.Sub(r.at.Held[path].Since) < history.ArchiveWindow {
			past.HeldArchives = append(past.HeldArchives, path)
		}
	}
	return past
}
