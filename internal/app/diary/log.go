package diary

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// clockSlack is how many commits in a row may be too old before the log stops looking for newer ones.
const clockSlack = 100

// Revision is one commit, as a reader sees it.
type Revision struct {
	Commit  brain.ID  `json:"commit"`
	Time    time.Time `json:"time"`
	Machine string    `json:"machine"`
	Summary string    `json:"summary"`
	// Paths are the files that it changed. The rules are not one of them.
	Paths   []string `json:"paths"`
	ByOwner bool     `json:"by_owner"`
	// Learned, Dropped and Notable are filled in by an Index. Notable is set if it changes identity, instructions or skills.
	Learned []Fact `json:"learned"`
	Dropped []Fact `json:"dropped"`
	Notable bool   `json:"notable"`

	// Details are the lines under the summary, if the memories were asked for.
	Details []string `json:"-"`
	// Changes are those that the filter asked for.
	Changes []brain.Change  `json:"-"`
	Message history.Message `json:"-"`
	Parents []brain.ID      `json:"-"`
}

// Filter chooses revisions. The zero Filter takes all.
type Filter struct {
	// Path is a file or folder that they changed.
	Path string
	// Since is the earliest time, and After a commit that they are not part of.
	Since time.Time
	After brain.ID
}

// Log yields the revisions, newest first. Merges that only unite two laptops' changes are left out.
func Log(view *history.View, filter Filter) iter.Seq2[Revision, error] {
	return func(yield func(Revision, error) bool) {
		for commit, err := range filter.commits(view) {
			var revision Revision
			if err == nil {
				revision, err = Describe(view, commit, filter.Path)
			}
			if err != nil {
				yield(revision, err)
				return
			}
			if len(revision.Changes) > 0 && !yield(revision, nil) {
				return
			}
		}
	}
}

func (f Filter) commits(view *history.View) iter.Seq2[gitstore.Commit, error] {
	return func(yield func(gitstore.Commit, error) bool) {
		later := map[brain.ID]bool{}
		if !f.After.IsZero() {
			divergence, err := view.Repo.Compare(view.Head, f.After)
			if err != nil {
				yield(gitstore.Commit{}, err)
				return
			}
			for _, id := range divergence.Ours {
				later[id] = true
			}
		}
		older := 0
		for commit, err := range view.Repo.Commits(view.Head) {
			if older++; err != nil || !commit.Time.Before(f.Since) && (f.After.IsZero() || later[commit.ID]) {
				delete(later, commit.ID)
				if older = 0; !yield(commit, err) {
					return
				}
			}
			if older >= clockSlack && len(later) == 0 {
				return
			}
		}
	}
}

// Describe reads one commit, with its changes at or below path.
func Describe(view *history.View, commit gitstore.Commit, path string) (Revision, error) {
	message := history.ParseMessage(commit.Message)
	revision := Revision{
		Commit: commit.ID, Time: commit.Time, Machine: machine(commit, message), Summary: plain.Line(message.Subject),
		Paths: []string{}, ByOwner: len(message.Approved) > 0 && message.Machine != "", Message: message, Parents: commit.Parents,
	}
	changes, err := view.Repo.Changes(commit)
	if len(commit.Parents) > 1 && message.Rules > 0 {
		// Of our own merge only the new files are news: they are the copies of versions that could not be united.
		changes = slices.DeleteFunc(changes, func(change brain.Change) bool { return change.Old.Exists() })
	}
	for _, change := range changes {
		if change.Path != brain.RulesPath {
			revision.Paths = append(revision.Paths, change.Path)
		}
		if brain.Within(change.Path, path) {
			revision.Changes = append(revision.Changes, change)
		}
	}
	return revision, err
}

// machine names the laptop that made a commit; for one that git or a repair made, its author.
func machine(commit gitstore.Commit, message history.Message) string {
	if message.Machine != "" {
		return plain.Line(message.Machine)
	}
	return plain.Line(commit.Author)
}

// LastChange returns the newest revision that changed something at or below path.
func LastChange(view *history.View, path string) (Revision, bool, error) {
	read := 0
	for commit, err := range view.Repo.Commits(view.Head) {
		var revision Revision
		if err == nil {
			revision, err = Describe(view, commit, path)
		}
		if err != nil || len(revision.Changes) > 0 {
			return revision, err == nil, err
		}
		if read++; read == RecentCommits {
			if stored := loadIndex(view.Store); len(stored.outline) > 0 {
				return stored.lastChange(view, path)
			}
		}
	}
	return Revision{}, false, nil
}

func (x *Index) lastChange(view *history.View, path string) (Revision, bool, error) {
	current, err := x.Follow(view)
	if err != nil {
		return Revision{}, false, err
	}
	revisions, _, err := current.Timeline(view, Query{Path: path, Limit: 1})
	if len(revisions) == 0 {
		return Revision{}, false, err
	}
	return revisions[0], true, nil
}

// Name is what a reader is shown for a path of a commit.
func Name(path string) string {
	if path == brain.RulesPath {
		return "the rules"
	}
	return plain.Line(path)
}

// Has reports whether tree has a file at or below path. The rules are no file of the brain.
func Has(tree brain.Tree, path string) (bool, error) {
	if path == "" || brain.Within(path, brain.OwnDir) {
		return path == "", nil
	}
	if file, err := tree.File(path); err != nil || file.Exists() {
		return err == nil, err
	}
	return tree.IsDir(path)
}

// Files lists the files of tree at or below path, which the rules are not one of.
func Files(tree brain.Tree, path string) (files []string, err error) {
	err = tree.Walk(path, func(name string, _ brain.File) error {
		if name != brain.RulesPath {
			files = append(files, name)
		}
		return nil
	})
	return files, err
}

// NotThen is the error for a path that the brain did not have at some moment.
func NotThen(path, moment string) error {
	return brain.Refuse(path, fmt.Sprintf("%s did not exist at %s", path, moment), "see when it did with: relic-sync log "+Quote(path))
}

// Quote makes a path one word of a suggested command.
func Quote(path string) string { return plain.Quote(path) }
