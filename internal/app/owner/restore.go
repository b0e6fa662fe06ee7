package owner

import (
	"maps"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/snapshot"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Restore gives the files at or below the paths ("" is the whole brain) their contents of then.
// Files made since are removed if exact is set, and else returned as staying. The rules stay as they are.
func Restore(view *history.View, paths []string, then snapshot.Snapshot, exact bool) (amendment amend.Amendment, staying []string, err error) {
	amendment.Subject = "Restore " + title(paths...) + " as of " + then.Label
	if err := checkExisted(view, paths, then, exact); err != nil {
		return amendment, nil, err
	}
	changes, err := view.Repo.Diff(view.Current, then.Tree)
	if err != nil {
		return amendment, nil, err
	}
	for _, change := range changes {
		chosen := slices.ContainsFunc(paths, func(path string) bool { return brain.Within(change.Path, path) })
		if !chosen || change.Path == brain.RulesPath {
			continue
		}
		if !change.New.Exists() && !exact {
			staying = append(staying, change.Path)
			continue
		}
		written, err := withContent(view, &amendment, then, change)
		if err != nil {
			return amendment, nil, err
		}
		amendment.Writes = append(amendment.Writes, amend.Write{Path: change.Path, Seen: change.Old, Written: written})
	}
	return amendment, staying, nil
}

func title(paths ...string) string {
	if slices.Contains(paths, "") {
		return "the brain"
	}
	return plain.Some(paths)
}

func checkExisted(view *history.View, paths []string, then snapshot.Snapshot, exact bool) error {
	for _, path := range paths {
		existed, err := diary.Has(view.Repo.Tree(then.Tree), path)
		if err != nil {
			return err
		}
		if !existed && !exact {
			return diary.NotThen(path, then.Label)
		}
	}
	return nil
}

// withContent sends the bytes along if the snapshot merged them just now, since the writer then lacks them.
func withContent(view *history.View, amendment *amend.Amendment, then snapshot.Snapshot, change brain.Change) (brain.File, error) {
	stored, err := view.Repo.Tree(then.Stored).File(change.Path)
	if err != nil || stored == change.New || !change.New.Exists() {
		return change.New, err
	}
	data, err := view.Repo.ReadBlob(change.New.ID)
	return amendment.Content(data, change.New.Executable), err
}

// RestorePrevious takes back the last change at or below each path: an edit or a removal, and if exact is set
// also the making of a file. The notes say which paths it leaves alone, and why.
func RestorePrevious(view *history.View, paths []string, exact bool) (amendment amend.Amendment, notes []string, err error) {
	r := reversal{view: view}
	r.Subject = "Restore " + title(paths...) + " as before the last change"
	changes := map[string]brain.Change{}
	for _, path := range paths {
		last, err := r.lastChanges(path, exact)
		if err != nil {
			return amendment, nil, err
		}
		for _, change := range last {
			changes[change.Path] = change
		}
	}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		if err := r.restore(changes[path]); err != nil {
			return amendment, nil, err
		}
	}
	return r.Amendment, r.notes, nil
}

// restore brings back the very bytes, unless another laptop's change to the file has been merged in since.
func (r *reversal) restore(change brain.Change) error {
	current, err := r.view.Files().File(change.Path)
	if err != nil {
		return err
	}
	if current != change.New {
		return r.takeBack(change)
	}
	r.write(change.Path, current, change.Old)
	return nil
}

func (r *reversal) lastChanges(path string, exact bool) ([]brain.Change, error) {
	if hold, held := r.view.Held[path]; held && hold.Base.Exists() {
		return []brain.Change{{Path: path, Old: hold.Base, New: hold.Version}}, nil
	}
	last, _, err := diary.LastChange(r.view, path)
	if err != nil {
		return nil, err
	}
	undone, err := r.wasPutBack(path, last)
	if undone {
		note := "The last change to " + title(path) + " was rejected, and the guard has put it back already."
		if len(last.Parents) == 1 && last.Message.Repairs.IsZero() {
			note += " To go back one change more, add: --at " + last.Commit.Short() + "~1"
		}
		r.notes = append(r.notes, note)
	}
	if err != nil || undone {
		return nil, err
	}
	changes := slices.DeleteFunc(last.Changes, func(change brain.Change) bool {
		return change.Path == brain.RulesPath || !change.Old.Exists() && (!exact || len(last.Parents) == 0)
	})
	if len(changes) == 0 {
		return nil, brain.Refuse(path, "there is no earlier version of "+title(path)+" to bring back, since its last change only added files",
			"choose a time with --at, or remove a file with relic-sync rm")
	}
	return changes, nil
}

// wasPutBack reports whether the last thing to happen at path was a write that the guard refused. Going back
// one more version would then drop a good change that the owner did not mean.
func (r *reversal) wasPutBack(path string, last diary.Revision) (bool, error) {
	if !last.Message.Repairs.IsZero() {
		return true, nil
	}
	for rejection, err := range r.view.Repo.RejectionsAfter(r.view.Rejections, time.Time{}) {
		// Times have whole seconds, so only the versions tell which of the two came last.
		if err != nil || rejection.Time.Before(last.Time) {
			return false, err
		}
		if brain.Within(rejection.Path, path) {
			current, err := r.view.Files().File(rejection.Path)
			return current == rejection.Result, err
		}
	}
	return false, nil
}
