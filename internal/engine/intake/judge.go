package intake

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/origin"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/relic-sync/relic-sync/validate"
)

// write is a change found in the folder, or in a file that a swap displaced. Seen is what that was known to hold.
type write struct {
	amend.Write
	// key is the path, or the displaced file's slot.
	key string
	// ours is the version that the file had when it was last ours: Seen, unless earlier late writes were merged.
	ours brain.File
	folder.Found
	// isSuperseded is set if the file holds another write by now.
	isSuperseded bool
	mayBeEarly   bool
	// WasSwappedOut is set if what superseded it is our own version, and so no later write that takes it back.
	WasSwappedOut bool
	shape
}

// mayGoOn reports whether a writer can still add to the file. Nobody is left to at a displaced one that is closed.
func (w write) mayGoOn() bool { return w.key == w.Path || w.IsOpen }

func sortedByPath(writes map[string]write) []write {
	return slices.SortedFunc(maps.Values(writes), func(a, b write) int { return strings.Compare(a.Path, b.Path) })
}

// Case is a write with its verdict.
type Case struct {
	write
	// Current is the version that the folder should have held.
	Current brain.File
	Verdict validate.Verdict
	// ByCheckout is set for the work of another git checkout, which is not judged.
	ByCheckout bool
	// Finishes is set if the write completes a half-written line of Current, or takes one out.
	Finishes bool
	proposal proposal
	// isVoid is set if the write means nothing for Current.
	isVoid bool
	// isWholeEdit is set for a legal edit that is finished once its file is closed.
	isWholeEdit bool
	// openLine is the line that the write leaves without an end.
	openLine []byte
	bad      badWrite
}

// Judge asks the guard about writes to this laptop's folder, with what this laptop knows of their past.
type Judge struct {
	*position.Reader
	notes state.Notes
	// recent and records are what was read of the history and the rejection log since recentSince.
	recent      *history.Recent
	records     *history.RecentRecords
	recentSince time.Time
}

func (j *Judge) writesIn(changes []brain.Change) []write {
	writes, found := make([]write, len(changes)), j.Folder.TakeFound()
	for i, change := range changes {
		writes[i] = write{
			Write: amend.Write{Path: change.Path, Seen: change.Old, Written: change.New},
			key:   change.Path, ours: change.Old, Found: found[change.Path],
		}
	}
	return writes
}

// proposal is a write as the guard is asked about it: a change to the current version, made over folder.Held.
type proposal struct {
	brain.Change
	folder origin.Folder
	// untorn is what the file held before a fragment came. No commit need have it.
	untorn origin.Version
}

// judge gives a verdict on each of the writes, which are sorted by path, taken as one change.
func (j *Judge) judge(writes []write) ([]Case, error) {
	wanted, err := j.Wanted()
	if err != nil {
		return nil, err
	}
	proposals := map[string]proposal{}
	past := j.past(wanted, proposals)
	cases := make([]Case, len(writes))
	near := j.Neighbours()
	defer near.Close()
	var changes []brain.Change
	var judged []*Case
	for i, write := range writes {
		c := &cases[i]
		c.write = write
		if c.Current, err = wanted.File(write.Path); err != nil {
			return nil, err
		}
		if write.Seen.Exists() && write.Seen != c.Current {
			// What was seen may have been in no commit, and git gc may have dropped it. The guard copes without it.
			if _, err := j.History.BlobSize(write.Seen.ID); errors.Is(err, gitstore.ErrDamaged) {
				c.Seen = c.Current
			}
		}
		c.Verdict = validate.Verdict{Path: c.Path, Rule: j.Rules().Row(c.Path).Rule, Result: c.Current}
		c.ByCheckout = near.Made(brain.Change{Path: c.Path, Old: c.Seen, New: c.Written}, j.History)
		switch {
		case j.Rules().Local(c.Path, false) != "": // a late write, from before the file was local
			c.isVoid = true
		case c.Written == c.Current, !c.Written.Exists() && c.Seen != c.Current: // An edit beats a deletion.
			c.isVoid = true
		case c.ByCheckout && near.Supplies(c.Path):
			c.Verdict.Result = c.Written
		case c.ByCheckout:
			c.Verdict.Result, c.Verdict.Copies, err = amend.Rebase(j.Rules(), j.History, wanted, c.Write)
		default:
			c.proposal, err = j.propose(c, past)
			changes, judged, proposals[c.Path] = append(changes, c.proposal.Change), append(judged, c), c.proposal
		}
		if err != nil {
			return nil, err
		}
	}
	verdicts, err := validate.Judge(j.Rules(), j.History, wanted, changes, past)
	if err != nil {
		return nil, err
	}
	for i, verdict := range verdicts {
		c := judged[i]
		if verdict.Rejected && near.Supplies(c.Path) {
			c.isVoid = true // It is git's to put back. The other laptops keep theirs.
			continue
		}
		if c.mayBeEarly && verdict.Rule.AllowsEdits() {
			if verdict.Result, err = j.withoutRemovals(c.Current, verdict.Result); err != nil {
				return nil, err
			}
		}
		c.Verdict = verdict
		c.isVoid = !verdict.Rejected && verdict.Result == c.Current && len(verdict.Copies) == 0
		if err := j.keepLineOpen(c); err != nil {
			return nil, err
		}
	}
	return cases, nil
}

func (j *Judge) propose(c *Case, past history.Past) (p proposal, err error) {
	p.Change = brain.Change{Path: c.Path, Old: c.Current, New: c.Written}
	p.folder = origin.Folder{Held: c.Seen, Modified: c.Modified, Backdated: c.IsBackdated}
	if !c.Current.Exists() || !c.Written.Exists() {
		p.folder.Held = c.Current
		return p, nil
	}
	if c.Written.Executable == c.Seen.Executable {
		p.New.Executable = c.Current.Executable
	}
	if c.Written.ID == c.Seen.ID {
		p.New.ID = c.Current.ID
	}
	if c.Seen != c.Current {
		if p.folder.PutBack, err = j.wasPutBack(c.Path, c.ours); err != nil {
			return p, err
		}
	}
	if p.folder.Replaced, err = j.revived(p.Change); err != nil {
		return p, err
	}
	if err := j.dropFragment(c, &p, past); err != nil {
		return p, err
	}
	return p, j.continueLine(c, &p)
}

// IllegalElsewhere returns those of the edits to the branch that another laptop would repair.
// They know a deletion for scratch only if the commit says so, as it does of the paths in scratch.
func (j *Judge) IllegalElsewhere(edits brain.Edits, scratch map[string]bool) ([]brain.Change, error) {
	past := j.past(j.History.Tree(j.At.Tree), nil)
	past.HeldArchives = nil
	past.Scratch = func(path string) (bool, error) { return scratch[path], nil }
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
