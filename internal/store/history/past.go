package history

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/origin"
)

// Past is the guard's view of what came before one change. It implements validate.Past.
type Past struct {
	Recent *Recent
	// Before is the tree that the change starts from, and Now the time of its commit.
	Before brain.Tree
	Now    time.Time
	// Scratch says which files may be deleted.
	Scratch func(path string) (bool, error)
	// Local is what this laptop knows about writes to its own folder. It is nil for a commit from elsewhere.
	Local Local
	// HeldArchives were written lately too, though no commit has them yet.
	HeldArchives []string
}

// Local answers for the laptop on which a change was written.
type Local interface {
	// Replica is its id in commits.
	Replica() string
	Folder(path string) origin.Folder
	// Refused lists the files whose deletion it has put back since a time.
	Refused(since time.Time) ([]string, error)
	// Uncommitted lists, newest first, the versions that its folder has held since a time, and that no commit need have.
	Uncommitted(path string, since time.Time) ([]origin.Version, error)
}

// Versions implements validate.Past.
func (p Past) Versions(path string) iter.Seq2[brain.ID, error] {
	current, err := p.Before.File(path)
	if err != nil {
		return func(yield func(brain.ID, error) bool) { yield(brain.ID{}, err) }
	}
	return p.Recent.versions(path, current.ID)
}

// RecentArchives implements validate.Past.
func (p Past) RecentArchives() ([]string, error) {
	paths, err := p.Recent.archives(p.Now)
	return append(paths, p.HeldArchives...), err
}

// RecentDeletions lists the files that were deleted within DeletionWindow, even those that were put back.
func (p Past) RecentDeletions() ([]string, error) {
	paths, err := p.Recent.deletions(p.Now)
	if err != nil || p.Local == nil {
		return paths, err
	}
	refused, err := p.Local.Refused(p.Now.Add(-DeletionWindow))
	return append(paths, refused...), err
}

// IsScratch implements validate.Past.
func (p Past) IsScratch(path string) (bool, error) { return p.Scratch(path) }

// BeforeSync implements validate.Past. Folder says more.
func (Past) BeforeSync(string) []brain.ID { return nil }

// Folder returns what is known about a write, if it was made here.
func (p Past) Folder(path string) (origin.Folder, bool) {
	if p.Local == nil {
		return origin.Folder{}, false
	}
	return p.Local.Folder(path), true
}

// Earlier lists the versions that a writer may have read, newest first: those that were current within origin.Reach
// of the write, and with expired all that Versions has too.
func (p Past) Earlier(path string, expired bool) (versions []origin.Version, err error) {
	folder, isLocal := p.Folder(path)
	since, replica := folder.Since(p.Now), ""
	if isLocal {
		if versions, err = p.Local.Uncommitted(path, since); err != nil {
			return nil, err
		}
		replica = p.Local.Replica()
	}
	edits, err := p.Recent.editsSince(path, since)
	if err != nil {
		return nil, err
	}
	var committed []origin.Version
	for _, edit := range edits {
		if isNear := edit.commit.time.After(since); isNear || expired {
			isOurs := isLocal && edit.commit.message.Replica == replica
			made, byOwner := origin.Version{ID: edit.new}, slices.Contains(edit.commit.message.Approved, path)
			if isOurs && !byOwner {
				made.Before = edit.old
			}
			committed = append(committed, made, origin.Version{ID: edit.old, BySync: isLocal && !isOurs && isNear, ByOwner: byOwner})
		}
	}
	for _, replaced := range folder.Replaced {
		committed = append(committed, origin.Version{ID: replaced.ID, BySync: !replaced.ByOwner, ByOwner: replaced.ByOwner, IsRevived: replaced.IsRevived})
	}
	if expired {
		for id, err := range p.Versions(path) {
			if err != nil {
				return nil, err
			}
			committed = append(committed, origin.Version{ID: id})
		}
	}
	return p.Recent.distinct(append(versions, committed...)), nil
}

// distinct gathers what is said of each version in its first mention, with its size. It drops those that cannot be read.
func (r *Recent) distinct(mentions []origin.Version) (versions []origin.Version) {
	places := map[brain.ID]int{}
	for _, v := range mentions {
		if at, known := places[v.ID]; known {
			first := &versions[at]
			first.Before, first.BySync, first.ByOwner = cmp.Or(first.Before, v.Before), first.BySync || v.BySync, first.ByOwner || v.ByOwner
			first.Unmerged, first.Refused = first.Unmerged && (v.Unmerged || v.Refused), first.Refused && v.Refused
			first.IsRevived = first.IsRevived || v.IsRevived
		} else if size, err := r.size(v.ID); err == nil && !v.ID.IsZero() && size <= brain.MaxFileSize {
			v.Size, places[v.ID] = size, len(versions)
			versions = append(versions, v)
		}
	}
	return versions
}
