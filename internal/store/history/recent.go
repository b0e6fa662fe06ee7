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
	commits []readCommit
	edits   map[string][]edit
}

type readCommit struct {
	time    time.Time
	message Message
	merge   bool
	// archived has the paths that the commit wrote under ARCHIVE/.
	archived []string
	// deleted has the files that it lost, scratch aside.
	deleted []string
}

type edit struct {
	commit   int
	old, new brain.ID
}

// Recent starts at the tips, and reads nothing yet.
func (h History) Recent(tips ...brain.ID) *Recent {
	return &Recent{history: h, walk: h.walk(tips), edits: map[string][]edit{}}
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
	next := readCommit{time: commit.Time, message: ParseMessage(commit.Message), merge: len(commit.Parents) > 1}
	for _, change := range changes {
		r.edits[change.Path] = append(r.edits[change.Path], edit{len(r.commits), change.Old.ID, change.New.ID})
		if change.New.Exists() && brain.Within(change.Path, brain.ArchiveDir) && next.message.Repairs.IsZero() {
			next.archived = append(next.archived, change.Path)
		}
	}
	if !next.merge {
		next.deleted = next.message.deletions(changes)
	}
	r.commits = append(r.commits, next)
	return true, nil
}

// readSince reads the commits made after start, and some older ones, and returns how many that is.
func (r *Recent) readSince(start time.Time) (int, error) {
	count := 0
	for older := 0; older < clockSlack; count++ {
		for count == len(r.commits) {
			if more, err := r.readMore(); !more {
				return count, err
			}
		}
		if r.commits[count].time.Before(start) {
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
			for next == len(r.edits[path]) && len(r.commits) < versionDepth {
				more, err := r.readMore()
				if err != nil {
					yield(brain.ID{}, err)
				}
				if !more {
					return
				}
			}
			if next == len(r.edits[path]) {
				return
			}
			edit := r.edits[path][next]
			if edit.commit >= versionDepth || !offer(edit.new) || !offer(edit.old) {
				return
			}
		}
	}
}

// archives lists the paths under ARCHIVE/ written within a day of now.
func (r *Recent) archives(now time.Time) ([]string, error) {
	return r.within(ArchiveWindow, now, func(s readCommit) []string { return s.archived })
}

func (r *Recent) deletions(now time.Time) ([]string, error) {
	return r.within(DeletionWindow, now, func(s readCommit) []string { return s.deleted })
}

// within gathers paths from the commits that were made within window of now.
func (r *Recent) within(window time.Duration, now time.Time, pathsOf func(readCommit) []string) ([]string, error) {
	count, err := r.readSince(now.Add(-window))
	var paths []string
	for _, commit := range r.commits[:count] {
		if now.Sub(commit.time).Abs() <= window {
			paths = append(paths, pathsOf(commit)...)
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
	for _, edit := range r.edits[path] {
		commit := r.commits[edit.commit]
		if edit.new.IsZero() && scratch {
			break // An earlier file of the same name.
		}
		if commit.merge || commit.message.Replica != replica {
			return false, nil
		}
		if edit.old.IsZero() && !scratch {
			made := !slices.Contains(commit.message.Moved, path) && !slices.Contains(commit.message.Approved, path)
			if scratch = made && now.Sub(commit.time).Abs() < ScratchAge; !scratch {
				break
			}
		}
	}
	return scratch, nil
}
