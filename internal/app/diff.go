package app

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/snapshot"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// FileDiff is how two versions of a file differ. Its labels and lines are safe to print.
type FileDiff struct {
	brain.Change
	// Before and After label the two sides as a unified diff does: a name, and perhaps a tab and a moment.
	Before, After string
	// Lines are the rest of that diff.
	Lines iter.Seq[string]
}

func diffOf(view *history.View, change brain.Change, before, after string) (FileDiff, error) {
	diff := FileDiff{Change: change, Before: before, After: after}
	if change.Old.ID == change.New.ID {
		diff.Lines = slices.Values([]string{`\ Only the permission to run it differs`})
		return diff, nil
	}
	versions, err := brain.ReadAll(view.Repo, change.Old, change.New)
	diff.Lines = diary.Diff(versions[0], versions[1])
	return diff, err
}

// DiffQuery says what to compare. With only a Path, that is what is not yet saved there, or else its last change;
// during a pause, what has changed in it.
type DiffQuery struct {
	Path string
	// At asks for all that changed since a commit or a time, Commit for that one change,
	// and Other for how another file differs from Path.
	At, Commit, Other string
}

// Diff calls each for every file that differs. An error from each ends it.
func (b Brain) Diff(query DiffQuery, each func(FileDiff) error) error {
	return b.read(func(view *history.View) error {
		if query.Other != "" {
			return b.diffFiles(view, query.Path, query.Other, each)
		}
		compared, err := b.compare(view, query)
		if err != nil {
			return err
		}
		for _, change := range compared.changes {
			name := diary.Name(change.Path)
			diff, err := diffOf(view, change, name+"\t"+compared.before, name+"\t"+compared.after)
			if err != nil {
				return err
			}
			if err := each(diff); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b Brain) diffFiles(view *history.View, first, second string, each func(FileDiff) error) (err error) {
	var change brain.Change
	if first, change.Old, err = b.knownFile(view, first); err != nil {
		return err
	}
	if second, change.New, err = b.knownFile(view, second); err != nil || change.Old == change.New {
		return err
	}
	diff, err := diffOf(view, change, diary.Name(first), diary.Name(second))
	if err != nil {
		return err
	}
	return each(diff)
}

// comparison is how the brain differs between two moments, and what to call them.
type comparison struct {
	changes       []brain.Change
	before, after string
}

func (b Brain) compare(view *history.View, query DiffQuery) (comparison, error) {
	path, err := b.knownPath(view, query.Path)
	if errors.Is(err, UnknownPath) && brain.CheckPath(path) == nil {
		// A file that was only just made is in no commit.
		if unsaved, _ := diary.Unsaved(view, path); len(unsaved) > 0 {
			err = nil
		}
	}
	switch {
	case err != nil:
		return comparison{}, err
	case query.At != "":
		then, err := snapshot.Find(view, query.At, time.Now())
		if err != nil {
			return comparison{}, err
		}
		changes, err := diary.Since(view, then.Tree, path)
		return comparison{changes, then.Label, "now"}, err
	case query.Commit != "":
		commit, err := snapshot.Commit(view, query.Commit)
		if err != nil {
			return comparison{}, err
		}
		revision, err := diary.Describe(view, commit, path)
		return changesOf(revision), err
	case view.PausedUntil != nil:
		before, err := view.Repo.Wanted(view.Stands)
		if err != nil {
			return comparison{}, err
		}
		changes, err := diary.Since(view, before, path)
		return comparison{changes, "before the pause", "now"}, err
	}
	return latestChanges(view, path)
}

func changesOf(r diary.Revision) comparison {
	return comparison{r.Changes, "before", fmt.Sprintf("commit %s, %s, on %s", r.Commit.Short(), when.Format(r.Time), r.Machine)}
}

func latestChanges(view *history.View, path string) (comparison, error) {
	unsaved, err := diary.Unsaved(view, path)
	if err != nil || len(unsaved) > 0 {
		return comparison{unsaved, "saved", "not yet saved"}, err
	}
	revision, _, err := diary.LastChange(view, path)
	if len(revision.Parents) == 0 {
		return comparison{}, err
	}
	return changesOf(revision), err
}
