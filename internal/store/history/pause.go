package history

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// The versions of a pause are a line of commits that starts at the branch and never joins it, so none is ever pushed.
const (
	// PauseRef is the newest version of the pause that is on, if anything has changed in it.
	PauseRef = "refs/relic/pause"
	// PastPausesRef is the newest commit of a log that has one for each pause that has ended.
	PastPausesRef = "refs/relic/past-pauses"
)

// PastPause is a pause that has ended, and in which something changed.
type PastPause struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	// Last is its newest version, and Previous the log before it.
	Last     brain.ID `json:"last"`
	Previous brain.ID `json:"previous,omitzero"`
}

// PutPastPause stages the next commit of the log. Its parents keep the versions alive through git gc.
func (h History) PutPastPause(pause PastPause) (brain.ID, error) {
	message, err := json.Marshal(pause)
	if err != nil {
		return brain.ID{}, err
	}
	tree, err := h.TreeOf(pause.Last)
	if err != nil {
		return brain.ID{}, err
	}
	return h.PutCommit(gitstore.Commit{
		Tree: tree, Parents: Present(pause.Last, pause.Previous), Author: Author, Time: pause.End, Message: string(message) + "\n",
	})
}

// PastPauses yields the pauses that have ended, newest first.
func (h History) PastPauses() iter.Seq2[PastPause, error] {
	return func(yield func(PastPause, error) bool) {
		id, err := h.Ref(PastPausesRef)
		for err == nil && !id.IsZero() {
			var pause PastPause
			if pause, err = h.readPastPause(id); err == nil && !yield(pause, nil) {
				return
			}
			id = pause.Previous
		}
		if err != nil {
			yield(PastPause{}, err)
		}
	}
}

func (h History) readPastPause(id brain.ID) (pause PastPause, err error) {
	commit, err := h.ReadCommit(id)
	if err != nil {
		return pause, err
	}
	if err := json.Unmarshal([]byte(commit.Message), &pause); err != nil {
		return pause, fmt.Errorf("%w: %s cannot be read: %w", gitstore.ErrDamaged, PastPausesRef, err)
	}
	return pause, nil
}

// readPause moves the view to the newest version of a pause that holds.
func (v *View) readPause() error {
	duty, err := v.Store.Duty()
	if err != nil || !duty.IsPaused(time.Now()) {
		return err
	}
	v.PausedUntil = &duty.PausedUntil
	last, err := v.Repo.Ref(PauseRef)
	if err != nil || last.IsZero() {
		return err
	}
	v.Head = last
	v.Tree, err = v.Repo.TreeOf(last)
	v.Current, v.Folder = v.Tree, v.Tree
	return err
}

// PausedChanges lists what resume would commit: each file as it was before the pause, and as it was last kept.
func (v *View) PausedChanges() ([]brain.Change, error) { return v.Repo.Unjudged(v.Stands, v.Current) }

// Unjudged lists the files in which a pause's version differs from what is wanted, as changes to what the folder held.
func (h History) Unjudged(at Position, version brain.ID) ([]brain.Change, error) {
	wanted, err := h.Wanted(at)
	if err != nil {
		return nil, err
	}
	changes, err := h.Diff(wanted, version)
	if err != nil {
		return nil, err
	}
	return brain.ChangesOf(h.Tree(at.Folder), brain.EditsOf(changes))
}

// PausedVersions returns the newest version of each pause, newest first.
func (v *View) PausedVersions() ([]brain.ID, error) {
	last, err := v.Repo.Ref(PauseRef)
	if err != nil {
		return nil, err
	}
	tips := Present(last)
	for pause, err := range v.Repo.PastPauses() {
		if err != nil {
			return nil, err
		}
		tips = append(tips, pause.Last)
	}
	return tips, nil
}

// PausedCommits yields the versions of all pauses, newest first.
func (v *View) PausedCommits() iter.Seq2[gitstore.Commit, error] {
	return func(yield func(gitstore.Commit, error) bool) {
		tips, err := v.PausedVersions()
		for _, tip := range tips {
			var apart gitstore.Divergence
			if apart, err = v.Repo.Compare(tip, v.Stands.Head); err != nil {
				break
			}
			for _, id := range slices.Backward(apart.Ours) {
				if commit, err := v.Repo.ReadCommit(id); !yield(commit, err) || err != nil {
					return
				}
			}
		}
		if err != nil {
			yield(gitstore.Commit{}, err)
		}
	}
}

// IsPausedVersion reports whether the commit is one of PausedCommits.
func (v *View) IsPausedVersion(id brain.ID) (bool, error) {
	for commit, err := range v.PausedCommits() {
		if err != nil || commit.ID == id {
			return err == nil, err
		}
	}
	return false, nil
}

// During returns the view to look back from for a moment: that of a pause's last version, if it fell in one.
// Only v is to be closed.
func (v *View) During(moment time.Time) (*View, error) {
	for pause, err := range v.Repo.PastPauses() {
		if err != nil {
			return nil, err
		}
		// Commits have whole seconds.
		if !moment.Before(pause.Start.Truncate(time.Second)) && moment.Before(pause.End.Truncate(time.Second)) {
			then := *v
			then.Head = pause.Last
			return &then, nil
		}
	}
	return v, nil
}
