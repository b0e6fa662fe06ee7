package diary

import (
	"iter"

	"github.com/relic-sync/relic-sync/internal/store/history"
)

// PausedLog yields the versions that were kept during pauses, newest first. The filter's After does not apply to them.
func PausedLog(view *history.View, filter Filter) iter.Seq2[Revision, error] {
	return func(yield func(Revision, error) bool) {
		for commit, err := range view.PausedCommits() {
			var revision Revision
			if err == nil {
				if commit.Time.Before(filter.Since) {
					return
				}
				revision, err = Describe(view, commit, filter.Path)
			}
			if (err != nil || len(revision.Changes) > 0) && !yield(revision, err) || err != nil {
				return
			}
		}
	}
}

// LastPausedChange is LastChange among those versions.
func LastPausedChange(view *history.View, path string) (revision Revision, found bool, err error) {
	for revision, err := range PausedLog(view, Filter{Path: path}) {
		return revision, err == nil, err
	}
	return Revision{}, false, nil
}
