package intake

import (
	"math"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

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
