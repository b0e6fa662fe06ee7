package diary

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Memory is a line that the brain has or once had, and where it came from.
type Memory struct {
	Text string `json:"text"`
	// Host is the agent that signed it, if one did.
	Host string `json:"host,omitempty"`
	// Paths are the files that have it now; there is none if it was removed.
	Paths []string `json:"paths"`
	// Added is nil for a line of a file that is held back. Removed is set if it has left the file that it was added to.
	Added   *Step `json:"added"`
	Removed *Step `json:"removed,omitempty"`
	// Earlier is its first writing, if it was removed after that and Added wrote it again.
	Earlier *Step `json:"earlier,omitempty"`
}

// Step is a commit's change to one file.
type Step struct {
	Commit  brain.ID  `json:"commit"`
	Time    time.Time `json:"time"`
	Machine string    `json:"machine"`
	Path    string    `json:"path"`
	// First is set for a first commit, which took the brain as it was.
	First bool `json:"first,omitempty"`
	// rank is as in a record, and place is the commit's in the search's outline.
	rank  int64
	place int
}

// compare puts the older step first.
func (s *Step) compare(other *Step) int {
	return cmp.Or(cmp.Compare(s.rank, other.rank), cmp.Compare(s.place, other.place))
}

func (s *Step) isInArchive() bool { return brain.Within(s.Path, brain.ArchiveDir) }

// Why finds the lines of any text file that have all the words, in any case, oldest first.
func Why(view *history.View, words string) ([]Memory, error) {
	s := newSearch(view, words)
	if err := s.readHistory(); err != nil {
		return nil, err
	}
	err := view.Files().Walk("", func(path string, file brain.File) error {
		if path == brain.RulesPath {
			return nil
		}
		keys, err := s.match(file)
		for _, key := range keys {
			s.memories[key].Paths = append(s.memories[key].Paths, path)
		}
		return err
	})
	return s.results(), err
}

type search struct {
	view  *history.View
	words []string
	// matches has the keys of the matching lines of each version that was read, sorted.
	matches  map[brain.ID][]string
	memories map[string]*trace
	outline  Outline
}

func newSearch(view *history.View, words string) *search {
	return &search{view: view, words: strings.Fields(fold(words)), matches: map[brain.ID][]string{}, memories: map[string]*trace{}}
}

func (s *search) readHistory() error {
	runs, err := s.runs()
	for i := 0; i < len(runs) && err == nil; i++ {
		err = s.bisect(runs[i])
	}
	return err
}

// edit is a step with the versions before and after it.
type edit struct {
	*Step
	old, next brain.File
}

// runs cuts the history of the files into runs of edits, oldest first, each building on the one before.
// A run of several edits only adds lines. So if its first and last versions have the same matches, none between is read.
func (s *search) runs() ([][]edit, error) {
	all, err := s.view.Repo.Compare(s.view.Head, brain.ID{})
	if err != nil {
		return nil, err
	}
	type version struct {
		path string
		id   brain.ID
	}
	var runs [][]edit
	open, places, ranks := map[version]int{}, map[brain.ID]int{}, make([]int64, len(all.Ours))
	for place, id := range all.Ours {
		commit, err := s.view.Repo.ReadCommit(id)
		if err != nil {
			return nil, err
		}
		revision, err := Describe(s.view, commit, "")
		if err != nil {
			return nil, err
		}
		s.outline.add(commit, places)
		ranks[place] = commit.Time.Unix()
		for _, parent := range s.outline[place].Parents {
			ranks[place] = max(ranks[place], ranks[parent])
		}
		for _, change := range revision.Changes {
			if change.Path == brain.RulesPath {
				continue
			}
			next := edit{&Step{id, revision.Time, revision.Machine, change.Path, len(revision.Parents) == 0, ranks[place], place}, change.Old, change.New}
			adds, err := s.onlyAdds(revision, next)
			if err != nil {
				return nil, err
			}
			at, follows := open[version{change.Path, change.Old.ID}]
			if !adds || !follows {
				at, runs = len(runs), append(runs, nil)
			}
			runs[at] = append(runs[at], next)
			delete(open, version{change.Path, change.Old.ID})
			if adds {
				open[version{change.Path, change.New.ID}] = at
			}
		}
	}
	return runs, nil
}

// onlyAdds tells, without reading the file, whether the guard will have seen to it that no line was lost.
func (s *search) onlyAdds(revision Revision, e edit) (bool, error) {
	rule := s.view.Rules.Row(e.Path).Rule
	if rule != profile.Ledger && !rule.IsLog() && rule != profile.Archive || revision.Message.Machine == "" || revision.ByOwner {
		return false, nil
	}
	before, err := s.view.Repo.BlobSize(e.old.ID)
	if err != nil {
		return false, err
	}
	after, err := s.view.Repo.BlobSize(e.next.ID)
	return after >= before, err
}

// bisect finds the edits of a run at which the matches change.
func (s *search) bisect(run []edit) error {
	before, err := s.match(run[0].old)
	if err != nil {
		return err
	}
	after, err := s.match(run[len(run)-1].next)
	if err != nil || slices.Equal(before, after) {
		return err
	}
	if half := len(run) / 2; half > 0 {
		if err := s.bisect(run[:half]); err != nil {
			return err
		}
		return s.bisect(run[half:])
	}
	step := run[0].Step
	for _, key := range without(after, before) {
		s.memories[key].additions = append(s.memories[key].additions, step)
	}
	for _, key := range without(before, after) {
		s.memories[key].removals = append(s.memories[key].removals, step)
	}
	return nil
}

func without(keys, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		_, found := slices.BinarySearch(sorted, key)
		return found
	})
}

func (s *search) match(file brain.File) ([]string, error) {
	if keys, known := s.matches[file.ID]; known {
		return keys, nil
	}
	data, err := s.view.Repo.ReadText(file)
	if err != nil {
		return nil, err
	}
	var keys []string
	if content := text.Legible(text.Of(data)); s.hasWords(fold(content)) {
		keys = s.matchLines(data, content)
	}
	s.matches[file.ID] = keys
	return keys, nil
}

func (s *search) matchLines(data []byte, text string) []string {
	var keys []string
	var shown page
	for i, line := range markdown.Split(text) {
		if !s.hasWords(fold(line.Key)) || markdown.IsHeader(line.Key) {
			continue
		}
		// A copy, so that the version it was cut from can be freed.
		gist := strings.Clone(markdown.Gist(line.Key))
		if s.memories[gist] == nil {
			if shown.lines == nil {
				shown = newPage(data)
			}
			entry, _ := markdown.ParseEntry(line.Key)
			memory := Memory{Text: strings.TrimSpace(shown.shown(i)), Host: plain.Line(entry.Host), Paths: []string{}}
			s.memories[gist] = &trace{Memory: memory, found: len(s.memories)}
		}
		keys = append(keys, gist)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (s *search) hasWords(folded string) bool {
	return !slices.ContainsFunc(s.words, func(word string) bool { return !strings.Contains(folded, word) })
}

func (s *search) results() []Memory {
	var traces []*trace
	for _, t := range s.memories {
		if t.explain(s.outline); t.Added != nil || len(t.Paths) > 0 {
			traces = append(traces, t)
		}
	}
	last := &Step{rank: math.MaxInt64}
	slices.SortFunc(traces, func(a, b *trace) int {
		return cmp.Or(cmp.Or(a.Added, last).compare(cmp.Or(b.Added, last)), cmp.Compare(a.found, b.found))
	})
	memories := make([]Memory, len(traces))
	for i, t := range traces {
		memories[i] = t.Memory
	}
	return memories
}
