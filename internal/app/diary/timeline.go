package diary

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Query chooses a page of revisions. The zero Query takes all.
type Query struct {
	// Words must all be in one memory, or else in the summary and a path. Of the memories, only those that match are kept.
	Words string
	// Host signed a memory, Machine made the commit, and Path is a file or folder that it changed.
	Host, Machine, Path string
	// Before is the last commit of the page before.
	Before brain.ID
	Limit  int
	// OnlyMemories leaves out the changes that learn and drop nothing.
	OnlyMemories bool
}

// Timeline returns revisions, newest first, and whether more follow.
func (x *Index) Timeline(view *history.View, q Query) (revisions []Revision, more bool, err error) {
	records, words := x.newestFirst(), strings.Fields(fold(q.Words))
	if !q.Before.IsZero() {
		at := slices.IndexFunc(records, func(r *record) bool { return r.link.Commit == q.Before })
		if at < 0 {
			return nil, false, brain.Refuse("", "this brain has no change "+q.Before.Short(), "start again from the newest")
		}
		records = records[at+1:]
	}
	isWanted := func(fact Fact) bool {
		return (q.Host == "" || fact.Host == q.Host) && brain.Within(fact.Path, q.Path) && hasAll(words, fact.Text, fact.Host)
	}
	gone := make(map[string]bool, len(x.known.Gone))
	for _, dropped := range x.known.Gone {
		gone[x.records[dropped.Record].Dropped[dropped.Fact].Text] = true
	}
	for _, r := range records {
		if q.Machine != "" && r.Machine != q.Machine || !r.changes(q.Path) {
			continue
		}
		byMemory := slices.ContainsFunc(r.Learned, isWanted) || slices.ContainsFunc(r.Dropped, isWanted)
		if !byMemory && (q.Host != "" || q.OnlyMemories || !r.mentions(words)) {
			continue
		}
		if q.Limit > 0 && len(revisions) == q.Limit {
			return revisions, true, nil
		}
		revision, err := x.revision(view, r, q.Path)
		if err != nil {
			return nil, false, err
		}
		if byMemory {
			revision.Learned, revision.Dropped = chosen(r.Learned, isWanted), chosen(r.Dropped, isWanted)
		}
		for i, fact := range revision.Learned {
			revision.Learned[i].Gone = gone[fact.Text]
		}
		revisions = append(revisions, revision)
	}
	return revisions, false, nil
}

// Without returns a revision that the words have found as if it had not changed some files, if they find it even so.
func (r Revision) Without(isHidden func(path string) bool, query string) (rest Revision, isFound bool) {
	if !slices.ContainsFunc(r.Paths, isHidden) {
		return r, true
	}
	words := strings.Fields(fold(query))
	isWanted := func(fact Fact) bool { return !isHidden(fact.Path) && hasAll(words, fact.Text, fact.Host) }
	r.Learned, r.Dropped = chosen(r.Learned, isWanted), chosen(r.Dropped, isWanted)
	r.Paths = slices.DeleteFunc(slices.Clone(r.Paths), isHidden)
	r.Changes = slices.DeleteFunc(slices.Clone(r.Changes), func(change brain.Change) bool { return isHidden(change.Path) })
	// The message may name them, or quote them.
	r.Summary, r.Message.Details = plain.Count(len(r.Paths), "file", "files")+" changed", nil
	return r, len(r.Learned)+len(r.Dropped) > 0 || slices.ContainsFunc(r.Changes, func(change brain.Change) bool {
		return change.Path != brain.RulesPath && hasAll(words, change.Path, "")
	})
}

// mentions passes over the paths of a first commit, which has them all.
func (r *record) mentions(words []string) bool {
	return hasAll(words, r.Summary, "") ||
		len(r.link.Parents) > 0 && slices.ContainsFunc(r.Paths, func(path string) bool { return hasAll(words, r.Summary, path) })
}

// hasAll reports whether each of the folded words is in one of two texts.
func hasAll(words []string, first, second string) bool {
	if len(words) == 0 {
		return true
	}
	first, second = fold(first), fold(second)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(first, word) && !strings.Contains(second, word) })
}

func (x *Index) revision(view *history.View, r *record, path string) (Revision, error) {
	commit, err := view.Repo.ReadCommit(r.link.Commit)
	if err != nil {
		return Revision{}, err
	}
	revision, err := Describe(view, commit, path)
	x.fill(&revision, path)
	return revision, err
}

// Sources lists, sorted, the hosts that signed a memory and the laptops that made a change.
func (x *Index) Sources() (hosts, machines []string) {
	signed, made := map[string]bool{}, map[string]bool{}
	for _, r := range x.newestFirst() {
		for _, facts := range [...][]Fact{r.Learned, r.Dropped} {
			for _, fact := range facts {
				signed[fact.Host] = true
			}
		}
		made[r.Machine] = true
	}
	delete(signed, "")
	delete(made, history.Author)
	return slices.Sorted(maps.Keys(signed)), slices.Sorted(maps.Keys(made))
}

// Day counts the memories of one day, which starts at Date.
type Day struct {
	Date             time.Time
	Learned, Dropped int
}

// Activity returns this many days up to now's, in its zone, oldest first.
func (x *Index) Activity(count int, now time.Time) []Day {
	year, month, today := now.Date()
	days := make([]Day, max(count, 0)+1)
	for i := range days {
		days[i].Date = time.Date(year, month, today-count+1+i, 0, 0, 0, 0, now.Location())
	}
	for _, r := range x.newestFirst() {
		after, _ := slices.BinarySearchFunc(days, r.link.Time().Add(time.Nanosecond), func(d Day, t time.Time) int { return d.Date.Compare(t) })
		if after > 0 {
			days[after-1].Learned += len(r.Learned)
			days[after-1].Dropped += len(r.Dropped)
		}
	}
	return days[:len(days)-1] // The last is tomorrow, and takes what a wrong clock dated later.
}

// DeletedFile is a file that the brain had and has no more, and the change that removed it.
type DeletedFile struct {
	Path string
	By   Revision
}

// Deleted lists the deleted files, newest first. Files that were moved, and scratch files, are not among them.
func (x *Index) Deleted(view *history.View) (files []DeletedFile, err error) {
	// last has the newest record that changed each path that was ever deleted.
	last := map[string]*record{}
	for _, r := range slices.Backward(x.newestFirst()) {
		for _, path := range r.Paths {
			delete(last, path)
		}
		for _, path := range r.Deleted {
			last[path] = r
		}
	}
	for _, r := range x.newestFirst() {
		var by Revision
		for _, path := range r.Deleted {
			now, err := view.Files().File(path)
			if err == nil && (now.Exists() || last[path] != r) {
				continue
			}
			if err == nil && by.Commit.IsZero() {
				by, err = x.revision(view, r, "")
			}
			if err != nil {
				return nil, err
			}
			files = append(files, DeletedFile{path, by})
		}
	}
	return files, nil
}

// ID tells a fact from the others of its change.
func (f Fact) ID() string { return brain.BlobID([]byte(f.Path + "\x00" + f.Text)).Short() }

// Learned finds one of a commit's facts by its ID. It is zero if there is none.
func (x *Index) Learned(commit brain.ID, id string) Fact {
	if at, found := x.at[commit]; found {
		for _, fact := range x.records[at].Learned {
			if fact.ID() == id {
				return fact
			}
		}
	}
	return Fact{}
}
