package replica

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/engine/notebook"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// versions keeps each version that the folder has during a pause, off the branch.
type versions struct {
	*position.Reader
	settings *state.Settings
	notebook *notebook.Notebook
	glimpses *intake.Glimpses
	// stored is the duty as it is on disk. Any goroutine may read it.
	stored atomic.Pointer[state.Duty]
	// changes says, by path, how the folder differs from what the position knows it to hold.
	changes map[string]brain.Change
	// subject, if set, describes the next version.
	subject string
	// removal is set if the last version only deleted files.
	removal *removal
}

// removalGap is how soon further deletions join that version, so that one restore takes back all of an rm -r.
const removalGap = 2 * time.Second

// removal is when a version deleted files, and the commit and tree that it came after.
type removal struct {
	time         time.Time
	parent, tree brain.ID
}

func (v *versions) duty() state.Duty { return *v.stored.Load() }

func (v *versions) isOn() bool { return v.duty().HasPause() }

func (v *versions) load() error {
	duty, err := v.Store.Duty()
	if err == nil {
		v.stored.Store(&duty)
	}
	v.changes, v.subject, v.removal = nil, "", nil
	return err
}

func (v *versions) setDuty(duty state.Duty) error {
	err := v.Store.SaveDuty(duty)
	if err == nil {
		v.stored.Store(&duty)
	}
	return err
}

func (v *versions) due() []time.Time {
	if !v.isOn() {
		return nil
	}
	return []time.Time{v.duty().PausedUntil}
}

// files stages the brain as the owner sees it: what the folder should hold, with the changes.
func (v *versions) files() (brain.ID, error) {
	wanted, err := v.History.Wanted(v.At)
	if err != nil {
		return wanted, err
	}
	return v.History.EditTree(wanted, brain.EditsOf(slices.Collect(maps.Values(v.changes))))
}

// last returns the newest version's commit and tree. With none yet, the tree is what the folder should hold.
func (v *versions) last() (commit, tree brain.ID, err error) {
	if commit, err = v.History.Ref(history.PauseRef); err != nil {
		return commit, tree, err
	}
	if commit.IsZero() {
		tree, err = v.History.Wanted(v.At)
	} else {
		tree, err = v.History.TreeOf(commit)
	}
	return commit, tree, err
}

// keep looks at these roots, and keeps what they held when they were glimpsed and what they hold now.
func (v *versions) keep(roots []string, progress brain.Progress) error {
	glimpsed := v.glimpses.Drain()
	if len(roots)+len(glimpsed) == 0 {
		return nil
	}
	if !slices.Contains(roots, "") {
		roots = slices.AppendSeq(slices.AppendSeq(slices.Clone(roots), maps.Keys(v.changes)), maps.Keys(glimpsed))
	}
	changes, problems, err := v.Scan(roots, progress)
	if err != nil {
		return err
	}
	v.notebook.SetScanned(roots, problems)
	unread, err := v.lastKnown(problems)
	if err != nil {
		return err
	}
	before := v.changes
	v.changes = make(map[string]brain.Change, len(changes))
	for _, change := range slices.Concat(unread, changes) {
		v.changes[change.Path] = change
	}
	// What a power cut did to a file would otherwise pass for the owner's work.
	if err := v.Folder.Sync(slices.DeleteFunc(changes, func(change brain.Change) bool { return before[change.Path] == change })); err != nil {
		return err
	}
	return v.store(glimpsed)
}

// lastKnown returns the last version's changes to files that cannot be read now, which would else seem to be undone.
func (v *versions) lastKnown(problems []brain.Problem) ([]brain.Change, error) {
	problems = slices.DeleteFunc(slices.Clone(problems), func(problem brain.Problem) bool { return problem.Kind != brain.Inaccessible })
	if len(problems) == 0 {
		return nil, nil
	}
	_, last, err := v.last()
	if err != nil {
		return nil, err
	}
	changes, err := v.History.Unjudged(v.At, last)
	return slices.DeleteFunc(changes, func(change brain.Change) bool {
		return !slices.ContainsFunc(problems, func(p brain.Problem) bool { return p.Path == "." || brain.Within(change.Path, p.Path) })
	}), err
}

// store commits the glimpsed versions, and then the files as they are, unless those are the last version already.
func (v *versions) store(glimpsed map[string][][]byte) error {
	old, tree, err := v.last()
	if err != nil {
		return err
	}
	files, err := v.files()
	if err != nil {
		return err
	}
	trees, err := v.between(tree, files, glimpsed)
	if err != nil {
		return err
	}
	last := old
	for _, next := range append(trees, files) {
		if next == tree {
			continue
		}
		if last, err = v.putVersion(cmp.Or(last, v.At.Head), tree, next); err != nil {
			return err
		}
		tree = next
	}
	if v.subject = ""; last == old {
		return nil
	}
	return v.setRef(history.PauseRef, old, last)
}

// between stages a tree for each glimpsed version that came after tree, and that the one after it does not just add to.
func (v *versions) between(tree, files brain.ID, glimpsed map[string][][]byte) (trees []brain.ID, err error) {
	access := brain.Access{Blobs: v.History}
	for _, path := range slices.Sorted(maps.Keys(glimpsed)) {
		before, now := access.File(v.History.Tree(tree), path), access.File(v.History.Tree(files), path)
		locals, err := v.Locals([]brain.Change{{Path: path, Old: before, New: now}})
		if err != nil {
			return nil, err
		}
		if isTemp := !before.Exists() && !now.Exists(); isTemp || len(locals) > 0 {
			continue
		}
		stages := slices.Concat(glimpsed[path], [][]byte{access.Read(now.ID)})
		for i, data := range glimpsed[path] {
			if bytes.HasPrefix(stages[i+1], data) {
				continue
			}
			if tree, err = v.History.EditTree(tree, brain.Edits{path: {ID: access.Put(data), Executable: before.Executable}}); err != nil {
				return nil, cmp.Or(access.Err, err)
			}
			trees = append(trees, tree)
		}
	}
	return trees, access.Err
}

// putVersion names no replica, so that a repair never takes the commit for a lost tip of the branch.
func (v *versions) putVersion(parent, before, tree brain.ID) (brain.ID, error) {
	changes, err := v.History.Diff(before, tree)
	if err != nil {
		return brain.ID{}, err
	}
	switch last := v.removal; {
	case v.subject != "" || slices.ContainsFunc(changes, func(change brain.Change) bool { return change.New.Exists() }):
		v.removal = nil
	case last != nil && v.Now().Sub(last.time) < removalGap:
		last.time, parent = v.Now(), last.parent
		if changes, err = v.History.Diff(last.tree, tree); err != nil {
			return brain.ID{}, err
		}
	default:
		v.removal = &removal{time: v.Now(), parent: parent}
		if v.removal.tree, err = v.History.TreeOf(parent); err != nil {
			return brain.ID{}, err
		}
	}
	message := history.Message{Subject: v.subject, Machine: v.settings.Get().Machine, Rules: profile.RulesVersion}
	if message.Subject == "" {
		if message.Subject, message.Details, err = summarize(v.Reader, changes, nil); err != nil {
			return brain.ID{}, err
		}
	}
	message.Subject = "While paused: " + message.Subject
	return v.History.PutCommit(gitstore.Commit{Tree: tree, Parents: []brain.ID{parent}, Author: message.Machine, Time: v.Now(), Message: message.String()})
}

// end moves the versions to the log of past pauses.
func (v *versions) end() error {
	v.changes, v.removal = nil, nil
	last, err := v.History.Ref(history.PauseRef)
	if err != nil || last.IsZero() {
		return err
	}
	previous, err := v.History.Ref(history.PastPausesRef)
	if err != nil {
		return err
	}
	log, err := v.History.PutPastPause(history.PastPause{Start: v.duty().PausedSince, End: v.Now(), Last: last, Previous: previous})
	if err != nil {
		return err
	}
	if err := v.setRef(history.PastPausesRef, previous, log); err != nil {
		return err
	}
	return v.History.SetRef(history.PauseRef, last, brain.ID{})
}

func (v *versions) setRef(name string, old, next brain.ID) error {
	if err := v.History.Flush(next); err != nil {
		return err
	}
	return v.History.SetRef(name, old, next)
}
