package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// growthCommits bounds the commits that are searched. A file that grows the history fast is in many of the latest.
const growthCommits = 300

// Growth is what the latest versions of one file have added to the history.
type Growth struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// Growing lists the synced files whose versions since a time take at least this many bytes more than one of them
// would, the costliest first.
func (v *View) Growing(since time.Time, least int64) (growing []Growth, err error) {
	versions, err := v.versionsSince(since)
	if err != nil {
		return nil, err
	}
	for path, ids := range versions {
		if len(ids) < 2 || v.Rules.Local(path, false) != "" {
			continue
		}
		var sum, largest int64
		for id := range ids {
			size, err := v.Repo.StoredSize(id)
			if err != nil {
				return nil, err
			}
			sum, largest = sum+size, max(largest, size)
		}
		if sum-largest < least {
			continue
		}
		if current, err := v.Files().File(path); err != nil {
			return nil, err
		} else if current.Exists() {
			growing = append(growing, Growth{path, sum - largest})
		}
	}
	slices.SortFunc(growing, func(a, b Growth) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Path, b.Path)) })
	return growing, nil
}

// versionsSince returns the versions, old and new, of each file that the latest commits changed.
func (v *View) versionsSince(since time.Time) (map[string]map[brain.ID]bool, error) {
	versions, searched := map[string]map[brain.ID]bool{}, 0
	for commit, err := range v.Repo.Commits(v.Stands.Head) {
		if searched++; err != nil || searched > growthCommits {
			return versions, err
		}
		if len(commit.Parents) == 0 || commit.Time.Before(since) {
			continue
		}
		changes, err := v.Repo.Changes(commit)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			if change.Old.Exists() && change.New.Exists() {
				if versions[change.Path] == nil {
					versions[change.Path] = map[brain.ID]bool{}
				}
				versions[change.Path][change.Old.ID], versions[change.Path][change.New.ID] = true, true
			}
		}
	}
	return versions, nil
}
