package history

import (
	"iter"
	"slices"
	"sort"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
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
	commits []*readCommit
	edits   map[string][]edit
	// sizes has those of the versions that were asked about.
	sizes map[brain.ID]int64
	// tip is the one that was read from, if there is just one, and next the one to move to.
	tip, next brain.ID
	// ahead counts the commits that moves have put in front.
	ahead int
}

type readCommit struct {
	// depth counts from the first tips, so it is below zero for a commit that a move brought.
	depth   int
	time    time.Time
	message Message
	merge   bool
	// archived has the paths that the commit wrote under ARCHIVE/.
	archived []string
	// deleted has the files that it lost, scratch aside.
	deleted []string
}

type edit struct {
	commit   *readCommit
	old, new brain.ID
}

// Recent starts at the tips, and reads nothing yet.
func (h History) Recent(tips ...brain.ID) *Recent {
	r := &Recent{history: h, walk: h.walk(tips), edits: map[string][]edit{}, sizes: map[brain.ID]int64{}}
	if len(tips) == 1 {
		r.tip, r.next = tips[0], tips[0]
	}
	return r
}

// readMore reads one more commit. First commits are passed over: what they hold counts as always there.
func (r *Recent) readMore() (bool, error) {
	commit, more, err := r.walk.next()
	if !more || len(commit.Parents) == 0 {
		return more, err
	}
	next, changes, err := r.read(commit, len(r.commits)-r.ahead)
	if err != nil {
		return false, err
	}
	for _, change := range changes {
		r.edits[change.Path] = append(r.edits[change.Path], edit{next, change.Old.ID, change.New.ID})
	}
	r.commits = append(r.commits, next)
	return true, nil
}

func (r *Recent) read(commit gitstore.Commit, depth int) (*readCommit, []brain.Change, error) {
	changes, err := r.history.Changes(commit)
	read := &readCommit{depth: depth, time: commit.Time, message: ParseMessage(commit.Message), merge: len(commit.Parents) > 1}
	for _, change := range changes {
		if change.New.Exists() && brain.Within(change.Path, brain.ArchiveDir) && read.message.Repairs.IsZero() {
			read.archived = append(read.archived, change.Path)
		}
	}
	if !read.merge {
		read.deleted = read.message.deletions(changes)
	}
	return read, changes, err
}

// MoveTo changes the one tip. The new commits are put in front of those that were read, when they are first needed,
// so their order may differ from another machine's.
func (r *Recent) MoveTo(tip brain.ID) { r.next = tip }

func (r *Recent) catchUp() error {
	if r.next == r.tip {
		return nil
	}
	var moved gitstore.Divergence
	if len(r.commits) > 0 {
		var err error
		if moved, err = r.history.Compare(r.tip, r.next); err != nil {
			return err
		}
	}
	if len(r.commits) == 0 || len(moved.Ours) > 0 || len(moved.Theirs) > versionDepth {
		*r = *r.history.Recent(r.next)
		return nil
	}
	r.tip = r.next
	for _, id := range moved.Theirs {
		commit, err := r.history.ReadCommit(id)
		if err != nil {
			return err
		}
		if len(commit.Parents) == 0 {
			continue
		}
		r.ahead++
		next, changes, err := r.read(commit, -r.ahead)
		if err != nil {
			return err
		}
		for _, change := range changes {
			r.edits[change.Path] = slices.Insert(r.edits[change.Path], 0, edit{next, change.Old.ID, change.New.ID})
		}
		r.commits = slices.Insert(r.commits, 0, next)
	}
	return nil
}

// editsSince returns the changes to path that readSince reads, newest first.
func (r *Recent) editsSince(path string, start time.Time) ([]edit, error) {
	count, err := r.readSince(start)
	edits := r.edits[path]
	return edits[:sort.Search(len(edits), func(i int) bool { return edits[i].commit.depth+r.ahead >= count })], err
}

// readSince reads the commits made after start, and some older ones, and returns how many that is.
func (r *Recent) readSince(start time.Time) (int, error) {
	if err := r.catchUp(); err != nil {
		return 0, err
	}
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
			size, err := r.size(id)
			return size > brain.MaxFileSize || yield(id, err) && err == nil
		}
		if !offer(current) {
			return
		}
		if err := r.catchUp(); err != nil {
			yield(brain.ID{}, err)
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
			if edit.commit.depth+r.ahead >= versionDepth || !offer(edit.new) || !offer(edit.old) {
				return
			}
		}
	}
}

func (r *Recent) size(id brain.ID) (size int64, err error) {
	size, known := r.sizes[id]
	if !known {
		if size, err = r.history.BlobSize(id); err == nil {
			r.sizes[id] = size
		}
	}
	return size, err
}

// archives lists the paths under ARCHIVE/ written within a day of now.
func (r *Recent) archives(now time.Time) ([]string, error) {
	return r.within(ArchiveWindow, now, func(s *readCommit) []string { return s.archived })
}

func (r *Recent) deletions(now time.Time) ([]string, error) {
	return r.within(DeletionWindow, now, func(s *readCommit) []string { return s.deleted })
}

// within gathers paths from the commits that were made within window of now.
func (r *Recent) within(window time.Duration, now time.Time, pathsOf func(*readCommit) []string) ([]string, error) {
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
		commit := edit.commit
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
