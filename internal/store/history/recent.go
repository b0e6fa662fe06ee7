package history

import (
	"iter"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

const (
	// versionDepth is how many commits back a file's earlier versions are looked for.
	versionDepth = 2000
	// clockSlack is how many commits that are too old a search by time reads past, since a wrong clock
	// can put an old date on a new commit.
	clockSlack = 100
	// ArchiveWindow is how long text in a new archive file may be taken out of the ledger.
	ArchiveWindow = 24 * time.Hour
	// ScratchAge is how long the laptop that added an open file may delete it.
	ScratchAge = 10 * time.Minute
	// DeletionWindow is how long a deletion counts toward a mass deletion.
	DeletionWindow = 10 * time.Minute
)

// Recent answers the guard's questions about the commits up to some tips, the same way on every machine.
// It reads each commit once, and only as far back as it is asked to.
type Recent struct {
	history History
	walk    *walk
	steps   []step
	touches map[string][]touch
}

type step struct {
	time    time.Time
	message Message
	merge   bool
	// archived has the paths that the commit wrote under ARCHIVE/.
	archived []string
	// deleted has the files that it lost, scratch aside.
	deleted []string
}

type touch struct {
	step     int
	old, new brain.ID
}

// Recent starts at the tips, and reads nothing yet.
func (h History) Recent(tips ...brain.ID) *Recent {
	return &Recent{history: h, walk: h.walk(tips), touches: map[string][]touch{}}
}

// readMore reads one more commit. First commits are passed over: what they hold counts as always there.
func (r *Recent) readMore() (bool, error) {
	commit, more, err := r.walk.next()
	if !more || len(commit.Parents) == 0 {
		return more, err
	}
	changes, err := r.history.Changes(commit)
	if err != nil {
		return false, err
	}
	next := step{time: commit.Time, message: ParseMessage(commit.Message), merge: len(commit.Parents) > 1}
	for _, change := range changes {
		r.touches[change.Path] = append(r.touches[change.Path], touch{len(r.steps), change.Old.ID, change.New.ID})
		if change.New.Exists() && brain.Within(change.Path, brain.ArchiveDir) && next.message.Repairs.IsZero() {
			next.archived = append(next.archived, change.Path)
		}
	}
	if !next.merge {
		next.deleted = next.message.deletions(changes)
	}
	r.steps = append(r.steps, next)
	return true, nil
}

// readSince reads the commits made after start, and returns how many steps that took.
func (r *Recent) readSince(start time.Time) (int, error) {
	count := 0
	for older := 0; older < clockSlack; count++ {
		for count == len(r.steps) {
			if more, err := r.readMore(); !more {
				return count, err
			}
		}
		if r.steps[count].time.Before(start) {
			older++
		}
	}
	return count, nil
}

// versions yields current, then the other versions that path has had, newest first.
func (r *Recent) versions(path string, current brain.ID) iter.Seq2[brain.ID, error] {
	return func(yield func(brain.ID, error) bool) {
		seen := map[brain.ID]bool{{}: true}
		offer := func(id brain.ID) bool {
			known := seen[id]
			seen[id] = true
			if known {
				return true
			}
			file, err := r.history.Readable(brain.File{ID: id})
			return err == nil && !file.Exists() || yield(id, err) && err == nil
		}
		if !offer(current) {
			return
		}
		for next := 0; ; next++ {
			for next == len(r.touches[path]) && len(r.steps) < versionDepth {
				more, err := r.readMore()
				if err != nil {
					yield(brain.ID{}, err)
				}
				if !more {
					return
				}
			}
			if next == len(r.touches[path]) {
				return
			}
			touch := r.touches[path][next]
			if touch.step >= versionDepth || !offer(touch.new) || !offer(touch.old) {
				return
			}
		}
	}
}

// archives lists the paths under ARCHIVE/ written within a day of now.
func (r *Recent) archives(now time.Time) ([]string, error) {
	return r.within(ArchiveWindow, now, func(s step) []string { return s.archived })
}

func (r *Recent) deletions(now time.Time) ([]string, error) {
	return r.within(DeletionWindow, now, func(s step) []string { return s.deleted })
}

// within gathers paths from the commits that were made within window of now.
func (r *Recent) within(window time.Duration, now time.Time, pathsOf func(step) []string) ([]string, error) {
	count, err := r.readSince(now.Add(-window))
	var paths []string
	for _, step := range r.steps[:count] {
		if now.Sub(step.time).Abs() <= window {
			paths = append(paths, pathsOf(step)...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// IsScratch reports whether the replica added path a moment ago, not by a move, and no other has changed it.
func (r *Recent) IsScratch(path, replica string, now time.Time) (bool, error) {
	if _, err := r.readSince(now.Add(-ScratchAge)); err != nil {
		return false, err
	}
	scratch := false
	for _, touch := range r.touches[path] {
		step := r.steps[touch.step]
		if touch.new.IsZero() && scratch {
			break // An earlier file of the same name.
		}
		if step.merge || step.message.Replica != replica {
			return false, nil
		}
		if touch.old.IsZero() && !scratch {
			made := !slices.Contains(step.message.Moved, path) && !slices.Contains(step.message.Approved, path)
			if scratch = made && now.Sub(step.time).Abs() < ScratchAge; !scratch {
				break
			}
		}
	}
	return scratch, nil
}
