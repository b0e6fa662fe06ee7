package intake

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/origin"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/relic-sync/relic-sync/validate"
)

const (
	// recentAge is how long the history that was read is kept for the next write.
	recentAge = 10 * time.Minute
	// putBackAge is how long a writer can still be at a file that was put back.
	putBackAge = 10 * time.Minute
	// replacedVersions and replacedPaths bound the notes of what was replaced. History has the rest.
	replacedVersions, replacedPaths = 12, 500
)

// past is what the guard may know about a change that is made here and now.
func (j *Judge) past(before brain.Tree, proposals map[string]proposal) history.Past {
	now := j.Now()
	if j.recent == nil || now.Sub(j.recentSince).Abs() > recentAge {
		j.recent, j.records, j.recentSince = j.History.Recent(j.At.Head), j.History.RecentRecords(), now
	}
	j.recent.MoveTo(j.At.Head)
	past := history.Past{Recent: j.recent, Before: before, Now: now}
	if proposals != nil {
		past.Local = local{j, proposals}
	}
	past.Scratch = func(path string) (bool, error) {
		if hold, held := j.At.Held[path]; held && !hold.Base.Exists() {
			return now.Sub(hold.Since) < history.ScratchAge, nil
		}
		return past.Recent.IsScratch(path, j.Store.ID, now)
	}
	for _, path := range slices.Sorted(maps.Keys(j.At.Held)) {
		if brain.Within(path, brain.ArchiveDir) && now.Sub(j.At.Held[path].Since) < history.ArchiveWindow {
			past.HeldArchives = append(past.HeldArchives, path)
		}
	}
	return past
}

// local implements history.Local.
type local struct {
	*Judge
	proposals map[string]proposal
}

func (l local) Replica() string { return l.Store.ID }

func (l local) Folder(path string) origin.Folder {
	folder := l.proposals[path].folder
	folder.Replaced = append(l.replacedSince(path, folder.Since(l.Now())), folder.Replaced...)
	return folder
}

func (l local) Refused(since time.Time) (paths []string, err error) {
	rejections, err := l.records.Since(l.At.Rejections, since)
	for _, rejection := range rejections {
		if rejection.Remote == "" && !rejection.Held && !rejection.Refused.Exists() && l.Rules().Row(rejection.Path).Removable {
			paths = append(paths, rejection.Path)
		}
	}
	return paths, err
}

func (l local) Uncommitted(path string, since time.Time) (versions []origin.Version, err error) {
	versions = append(versions, l.proposals[path].untorn)
	records, err := l.records.Since(l.At.Rejections, since)
	for _, record := range records {
		isRefused := record.Reason != "" && !record.Unmerged
		if record.Path == path && record.Remote == "" && (!isRefused || takesAppends(record.Rule) && len(record.Copies) == 0) {
			versions = append(versions, origin.Version{ID: record.Refused.ID, Before: record.Before.ID, Unmerged: record.Unmerged, Refused: isRefused})
		}
	}
	return versions, err
}

// wasPutBack reports whether this version of path was rejected a moment ago.
func (j *Judge) wasPutBack(path string, version brain.File) (bool, error) {
	rejections, err := j.records.Since(j.At.Rejections, j.Now().Add(-putBackAge))
	return version.Exists() && slices.ContainsFunc(rejections, func(r history.Rejection) bool {
		return r.Path == path && r.Remote == "" && r.Reason != "" && !r.Withheld && r.Refused == version
	}), err
}

func (j *Judge) replacedSince(path string, since time.Time) []origin.Replacement {
	return slices.DeleteFunc(slices.Clone(j.notes.Replaced[path]), func(r origin.Replacement) bool { return r.Time.Before(since) })
}

// Replaced notes the versions that a sync or the owner takes from under the agents. History does not tell when another
// laptop's commit came here. And a write that only adds reads no history, yet it may bring back what was removed.
func (in *Intake) Replaced(changes []brain.Change, byOwner func(path string) bool) {
	now, fresh := in.Now(), map[string][]origin.Replacement{}
	for _, change := range changes {
		if !change.Old.Exists() && len(changes) <= replacedPaths && takesAppends(in.Rules().Row(change.Path).Rule) && !byOwner(change.Path) {
			arrived, _ := in.History.ReadBlob(change.New.ID) // Applying it reports a failure.
			in.noteOthersLine(change.Path, nil, arrived)
		}
		if !change.Old.Exists() || change.Old.ID == change.New.ID || change.Path == brain.RulesPath || len(fresh) == replacedPaths {
			continue
		}
		replaced := origin.Replacement{ID: change.Old.ID, Time: now, Removes: true, Deletes: !change.New.Exists(), ByOwner: byOwner(change.Path)}
		if replaced.Deletes && !replaced.ByOwner {
			continue
		}
		if versions, err := brain.ReadAll(in.History, change.Old, change.New); err == nil {
			replaced.Removes, _ = origin.Change(versions[0], versions[1])
			if !replaced.ByOwner {
				in.noteOthersLine(change.Path, versions[0], versions[1])
			}
		}
		fresh[change.Path] = thinned(slices.Insert(in.replacedSince(change.Path, now.Add(-origin.Reach)), 0, replaced))
	}
	in.notebook.Change(func(notes *state.Notes) bool {
		maps.Copy(notes.Replaced, fresh)
		newestFirst := func(a, b string) int { return notes.Replaced[b][0].Time.Compare(notes.Replaced[a][0].Time) }
		maps.DeleteFunc(notes.Replaced, func(_ string, all []origin.Replacement) bool {
			return len(all) == 0 || now.Sub(all[0].Time) > origin.Reach
		})
		if len(notes.Replaced) > replacedPaths {
			for _, path := range slices.SortedFunc(maps.Keys(notes.Replaced), newestFirst)[replacedPaths:] {
				delete(notes.Replaced, path)
			}
		}
		return true
	})
}

// thinned drops one too many: if it can, one that history tells of, and otherwise one that is not the owner's.
func thinned(all []origin.Replacement) []origin.Replacement {
	if len(all) <= replacedVersions {
		return all
	}
	worth := func(r origin.Replacement) (worth int) {
		if r.Removes {
			worth++
			if r.ByOwner {
				worth++
			}
		}
		return worth
	}
	least := 1
	for i := least; i < len(all)-1; i++ {
		if worth(all[i]) <= worth(all[least]) {
			least = i
		}
	}
	return slices.Delete(all, least, least+1)
}

// GuessBases says which versions the files of a folder were made from, when the record of that is lost.
// A file that is a legal edit of that version is taken as one. Any other gets no base, and so is united with the
// history's version, since it may hold commits that were lost.
func (j *Judge) GuessBases(files []brain.Change) (brain.Edits, error) {
	bases, past := brain.Edits{}, j.past(j.History.Tree(j.At.Tree), nil)
	access := brain.Access{Blobs: j.History}
	for _, file := range files {
		base := access.File(past.Before, file.Path)
		if !base.Exists() || base.ID == file.New.ID {
			continue
		}
		versions, err := past.Earlier(file.Path, true)
		access.Note(err, "the history of "+file.Path)
		seen, isStale := origin.Write{Held: access.Read(base.ID), Written: access.Read(file.New.ID)}.Find(versions, access.Read)
		if isStale {
			base.ID = seen.ID
		}
		verdicts, err := validate.Judge(j.Rules(), j.History, past.Before, []brain.Change{{Path: file.Path, Old: base, New: file.New}}, past)
		if err = cmp.Or(access.Err, err); err != nil {
			return nil, err
		}
		if base.ID != file.New.ID && !verdicts[0].Rejected {
			bases[file.Path] = base
		}
	}
	return bases, access.Err
}
