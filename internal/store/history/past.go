package history

import (
	"iter"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Past is the guard's view of what came before one change. It implements validate.Past.
type Past struct {
	Recent *Recent
	// Before is the tree that the change starts from, and Now the time of its commit.
	Before brain.Tree
	Now    time.Time
	// Scratch says which files may be deleted.
	Scratch func(path string) (bool, error)
	// Replaced holds the versions that syncs replaced in this folder; a commit from elsewhere has none.
	Replaced map[string][]brain.ID
	// HeldArchives were written lately too, though no commit has them yet.
	HeldArchives []string
	// Refused lists the files whose deletion this laptop has put back since a time. It is nil for a commit from elsewhere.
	Refused func(since time.Time) ([]string, error)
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
	if err != nil || p.Refused == nil {
		return paths, err
	}
	refused, err := p.Refused(p.Now.Add(-DeletionWindow))
	return append(paths, refused...), err
}

// IsScratch implements validate.Past.
func (p Past) IsScratch(path string) (bool, error) { return p.Scratch(path) }

// BeforeSync implements validate.Past.
func (p Past) BeforeSync(path string) []brain.ID { return p.Replaced[path] }
