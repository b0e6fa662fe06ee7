package intake

import (
	"bytes"
	"math"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// propose returns what a write means for the current version, which its writer may not have seen.
func (j *Judge) propose(write write, current brain.File, past history.Past) (brain.File, brain.Edits, error) {
	if write.Seen == current || write.Written == current || !current.Exists() {
		return write.Written, nil, nil
	}
	_, refused, err := j.refusal(write.Path, write.origin)
	if err != nil {
		return current, nil, err
	}
	switch {
	case !write.Written.Exists():
	case refused || !write.Seen.Exists():
		if whole, found, err := j.wholeVersion(write, current, past, refused); found || err != nil {
			return whole, nil, err
		}
	case len(past.Replaced[write.Path]) > 0:
		// A stale copy can be told only against the version that it overwrote.
		verdict, err := j.alone(write.Path, write.Seen, write.Written, true)
		if err != nil {
			return current, nil, err
		}
		if !verdict.Rejected && len(verdict.Copies) == 0 {
			write.Written = verdict.Result
		}
	}
	return amend.Rebase(j.Rules(), j.History, write.Write, current)
}

// wholeVersion recognises a write that is no change to what was seen, but a version of the file in its own right:
// that of a slow editor whose half-written file was put back, or a file found in a folder that is being rebuilt.
func (j *Judge) wholeVersion(write write, current brain.File, past history.Past, refused bool) (brain.File, bool, error) {
	contents, err := brain.ReadAll(j.History, current, write.Written)
	if err != nil || bytes.HasPrefix(contents[0], contents[1]) {
		return current, true, err
	}
	if !refused {
		for version, err := range past.Versions(write.Path) {
			if err != nil || version == write.Written.ID {
				return current, true, err
			}
		}
	}
	verdict, err := j.alone(write.Path, current, write.Written, false)
	return write.Written, !verdict.Rejected && (refused || verdict.OnlyAdds), err
}

// refusalsRemembered is how far back in the rejection log a put-back can still be racing with its writer.
const refusalsRemembered = 100

// refusal returns the rejection of this version of path, if it was rejected lately.
func (j *Judge) refusal(path string, version brain.File) (rejection history.Rejection, found bool, err error) {
	if !version.Exists() {
		return rejection, false, nil
	}
	rejections, err := j.History.RecentRejections(j.At.Rejections, time.Time{}, refusalsRemembered)
	for _, rejection := range rejections {
		if rejection.Path == path && rejection.Remote == "" && rejection.Refused == version {
			return rejection, true, nil
		}
	}
	return rejection, false, err
}

const (
	// replacedVersions and replacedPaths bound what is remembered for telling a stale copy from an edit.
	replacedVersions = 5
	replacedPaths    = 500
)

// Replaced notes the versions that a sync takes from under an agent that may still have them in mind.
func (in *Intake) Replaced(changes []brain.Change) {
	rules := in.Rules()
	in.notebook.Change(func(notes *state.Notes) bool {
		for _, change := range changes {
			rule := rules.Row(change.Path).Rule
			if !rule.AllowsEdits() || change.Path == brain.RulesPath {
				continue
			}
			earlier, known := notes.BeforeSync[change.Path]
			if !change.Old.Exists() || !change.New.Exists() {
				delete(notes.BeforeSync, change.Path)
			} else if known || len(notes.BeforeSync) < replacedPaths || rule != profile.Open {
				notes.BeforeSync[change.Path] = slices.Concat([]brain.ID{change.Old.ID}, earlier[:min(len(earlier), replacedVersions-1)])
			}
		}
		return true
	})
}

// guessedVersions is how far back the version that a file was made from is looked for.
const guessedVersions = 20

// GuessBases says which versions the files of a folder were made from, when the record of that is lost.
// A file that is a legal edit of the version nearest to it is taken as that. Any other gets no base, and so is united
// with the history's version, since it may hold commits that were lost.
func (j *Judge) GuessBases(files []brain.Change) (brain.Edits, error) {
	bases := brain.Edits{}
	for _, file := range files {
		current, err := j.History.Tree(j.At.Tree).File(file.Path)
		if err != nil {
			return nil, err
		}
		if !current.Exists() || current.ID == file.New.ID {
			continue
		}
		base := current
		if base.ID, err = j.nearestVersion(file.Path, current, file.New); err != nil {
			return nil, err
		}
		if base.ID == file.New.ID {
			continue
		}
		verdict, err := j.alone(file.Path, base, file.New, false)
		if err != nil {
			return nil, err
		}
		if !verdict.Rejected {
			bases[file.Path] = base
		}
	}
	return bases, nil
}

// nearestVersion prefers the older of two equally near, since a merge from there keeps more.
func (j *Judge) nearestVersion(path string, current, written brain.File) (brain.ID, error) {
	versions := []brain.File{current}
	for id, err := range j.past(j.History.Tree(j.At.Tree)).Versions(path) {
		if err != nil || id == written.ID {
			return id, err
		}
		if !id.IsZero() && len(versions) < guessedVersions {
			versions = append(versions, brain.File{ID: id})
		}
	}
	nearest, least := current.ID, math.MaxInt
	for _, version := range versions {
		texts, err := brain.ReadAll(j.History, version, written)
		if err != nil {
			return nearest, err
		}
		distance := 0
		for _, hunk := range text.Diff(text.SplitAtLF(string(texts[0])), text.SplitAtLF(string(texts[1]))) {
			distance += hunk.OldEnd - hunk.OldStart + hunk.NewEnd - hunk.NewStart
		}
		if distance <= least {
			nearest, least = version.ID, distance
		}
	}
	return nearest, nil
}
