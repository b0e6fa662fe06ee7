package owner

import (
	"bytes"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Undo takes back one commit and keeps the later ones. The notes say what it has to leave as it is.
func Undo(view *history.View, commit gitstore.Commit) (amendment amend.Amendment, notes []string, err error) {
	id, message := commit.ID.Short(), history.ParseMessage(commit.Message)
	switch len(commit.Parents) {
	case 0:
		return amendment, nil, brain.Refuse("", id+" is the first commit, so there is nothing before it to go back to",
			"change a file with relic-sync edit, or remove one with relic-sync rm")
	case 1:
	default:
		return amendment, nil, brain.Refuse("", id+" is a merge, which only unites what two laptops did", "undo one of their commits, as listed by: relic-sync log")
	}
	changes, err := view.Repo.Changes(commit)
	if err != nil {
		return amendment, nil, err
	}
	r := reversal{view: view}
	r.Subject = "Undo " + id + ": " + message.Subject
	err = r.takeBackAll(changes, message.Moved)
	if err == nil {
		err = r.keepForgotten(commit.ID)
	}
	if err == nil && len(r.Writes) == 0 {
		err = Nothing("what " + id + " did is gone already, or was changed since.")
	}
	return r.Amendment, r.notes, err
}

// reversal collects the writes that take changes back.
type reversal struct {
	view *history.View
	amend.Amendment
	notes []string
}

func (r *reversal) takeBackAll(changes []brain.Change, moved []string) error {
	origins, err := r.origins(changes, moved)
	if err != nil {
		return err
	}
	done := map[string]bool{}
	for _, change := range changes {
		if origin, found := origins[change.Path]; found {
			if done[origin.Path], err = r.moveBack(origin, change); err != nil {
				return err
			}
			done[change.Path] = done[origin.Path]
		}
	}
	for _, change := range changes {
		if !done[change.Path] {
			if err := r.takeBack(change); err != nil {
				return err
			}
		}
	}
	return nil
}

// grownCompared bounds the search for files that were moved and added to in one step, which is seldom done to many.
const grownCompared = 20

// origins returns, for each new path that a move made, the removal that is its other half.
func (r *reversal) origins(changes []brain.Change, moved []string) (map[string]brain.Change, error) {
	removed := map[brain.ID][]brain.Change{}
	for _, change := range changes {
		if !change.New.Exists() {
			removed[change.Old.ID] = append(removed[change.Old.ID], change)
		}
	}
	origins := map[string]brain.Change{}
	var grown []brain.Change
	moved = slices.Sorted(slices.Values(moved))
	for _, change := range changes {
		if same := removed[change.New.ID]; !change.Old.Exists() && len(same) > 0 {
			origins[change.Path], removed[change.New.ID] = same[0], same[1:]
		} else if _, found := slices.BinarySearch(moved, change.Path); found {
			grown = append(grown, change)
		}
	}
	for _, change := range grown[:min(len(grown), grownCompared)] {
		data, err := r.view.Repo.ReadBlob(change.New.ID)
		if err != nil {
			return nil, err
		}
		for _, other := range changes {
			if same := removed[other.Old.ID]; len(same) > 0 {
				start, err := r.view.Repo.ReadBlob(other.Old.ID)
				if err != nil {
					return nil, err
				}
				if text.Continues(start, data) {
					origins[change.Path], removed[other.Old.ID] = same[0], same[1:]
					break
				}
			}
		}
	}
	return origins, nil
}

// moveBack gives a file its old name, with what was written to it since. It fails if either name has another use now.
func (r *reversal) moveBack(from, to brain.Change) (moved bool, err error) {
	current, err := r.view.Files().File(to.Path)
	if err != nil {
		return false, err
	}
	taken, err := r.view.Files().File(from.Path)
	if err != nil || taken.Exists() || !current.Exists() {
		return false, err
	}
	if current == to.New {
		r.write(from.Path, taken, from.Old)
	} else {
		r.write(from.Path, taken, current)
	}
	r.write(to.Path, current, brain.File{})
	return true, nil
}

func (r *reversal) write(path string, seen, written brain.File) {
	r.Writes = append(r.Writes, amend.Write{Path: path, Seen: seen, Written: written})
}

func (r *reversal) takeBack(change brain.Change) error {
	current, err := r.view.Files().File(change.Path)
	if err != nil {
		return err
	}
	done, err := isCarriedOut(r.view.Repo, amend.Write{Path: change.Path, Seen: change.New, Written: change.Old}, current)
	if err != nil || done {
		return err
	}
	rule, written := r.view.Rules.Row(change.Path).Rule, change.Old
	switch {
	case change.New.Exists() && !current.Exists():
		r.notes = append(r.notes, change.Path+" has been moved or removed since, and stays so.")
		return nil
	case !written.Exists() && change.Path == brain.RulesPath:
		r.notes = append(r.notes, "The rules stay, since a brain needs some; change them with relic-sync rules edit.")
		return nil
	case !written.Exists() && current != change.New && rule.IsLog():
		// Only the lines that began the log go.
		written = r.Content(nil, change.New.Executable)
	case !written.Exists() && current != change.New:
		r.notes = append(r.notes, change.Path+" has been changed since it was made, and stays; relic-sync rm removes it.")
		return nil
	case written.Exists() && rule == profile.Ledger:
		if written, err = r.recounted(change, current); err != nil {
			return err
		}
	}
	r.write(change.Path, change.New, written)
	return nil
}

// recounted returns a ledger's version before the change, with a true Entries line if the current one's is true.
func (r *reversal) recounted(change brain.Change, current brain.File) (brain.File, error) {
	now, err := r.view.Repo.ReadBlob(current.ID)
	if err != nil || !bytes.Equal(now, markdown.Recount(now)) {
		return change.Old, err
	}
	old, err := r.view.Repo.ReadBlob(change.Old.ID)
	data := markdown.Recount(old)
	if id := brain.BlobID(data); err != nil || id == change.Old.ID || id == change.New.ID {
		return change.Old, err
	}
	return r.Content(data, change.Old.Executable), nil
}
