// Package notebook keeps what the engine has noticed: problems, open clashes, and how syncing last went.
package notebook

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"golang.org/x/text/unicode/norm"
)

// Notebook holds a brain's state.Notes, and stores them when they change. It never waits for the writer.
type Notebook struct {
	store  state.Store
	events *event.Bus

	mu sync.Mutex
	// The problems of notes are not used: they are made of the fields below; saved is what the disk has.
	notes, saved                   state.Notes
	failure                        brain.Problem
	unscanned, unmerged, unapplied map[string]brain.Problem
}

// Open starts from the stored notes, less their problems, which the first round finds again.
func Open(store state.Store, events *event.Bus) *Notebook {
	n := &Notebook{store: store, events: events}
	n.unscanned, n.unmerged, n.unapplied = map[string]brain.Problem{}, map[string]brain.Problem{}, map[string]brain.Problem{}
	n.notes, n.saved = store.Notes(), store.Notes()
	return n
}

// Notes returns a copy of the notes.
func (n *Notebook) Notes() state.Notes {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.copy()
}

func (n *Notebook) copy() state.Notes {
	notes := state.Notes{
		NewerRules: n.notes.NewerRules,
		Remotes:    maps.Clone(n.notes.Remotes), Clashes: maps.Clone(n.notes.Clashes), Forgotten: maps.Clone(n.notes.Forgotten),
		Replaced: maps.Clone(n.notes.Replaced), OpenLines: maps.Clone(n.notes.OpenLines), OthersLines: maps.Clone(n.notes.OthersLines),
	}
	if n.failure.Message != "" {
		notes.Problems = append(notes.Problems, n.failure)
	}
	problems := maps.Clone(n.unscanned)
	maps.Copy(problems, n.unmerged)
	maps.Copy(problems, n.unapplied)
	for _, path := range slices.Sorted(maps.Keys(problems)) {
		notes.Problems = append(notes.Problems, problems[path])
	}
	return notes
}

// Change edits the notes, and stores them if edit says that it is worth a write.
// They can be found out again, so a failure only leaves them unsaved.
func (n *Notebook) Change(edit func(*state.Notes) (store bool)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !edit(&n.notes) {
		return
	}
	if notes := n.copy(); !reflect.DeepEqual(notes, n.saved) && n.store.SaveNotes(notes) == nil {
		n.saved = notes
	}
}

// Save stores what has changed.
func (n *Notebook) Save() { n.Change(func(*state.Notes) bool { return true }) }

// SaveNews is Save, unless all that has changed is when the remotes were last asked. So an idle service writes nothing.
func (n *Notebook) SaveNews() {
	n.Change(func(*state.Notes) bool {
		notes := n.copy()
		for name, remote := range notes.Remotes {
			remote.LastSync = n.saved.Remotes[name].LastSync
			notes.Remotes[name] = remote
		}
		return !reflect.DeepEqual(notes, n.saved)
	})
}

// SetFailure shows, or clears, what stops the whole brain.
func (n *Notebook) SetFailure(err error) {
	var failure brain.Problem
	if err != nil {
		failure = brain.ProblemOf(err)
		failure.Path = n.store.Brain
	}
	n.Change(func(*state.Notes) (changed bool) {
		changed, n.failure = n.failure != failure, failure
		return changed
	})
}

// SetScanned replaces the problems of reading the folder at or below these roots.
func (n *Notebook) SetScanned(roots []string, found []brain.Problem) {
	isRoot := make(map[string]bool, len(roots))
	for _, root := range roots {
		isRoot[norm.NFC.String(root)] = true
	}
	n.setProblems(n.unscanned, found, func(name string) bool {
		for name = norm.NFC.String(name); !isRoot[name] && strings.Contains(name, "/"); {
			name = path.Dir(name)
		}
		return isRoot[name] || isRoot[""]
	})
}

// SetLate replaces the problems of merging what reached files after they were swapped out.
func (n *Notebook) SetLate(found []brain.Problem) {
	n.setProblems(n.unmerged, found, func(string) bool { return true })
}

// SetApplied replaces the problems of writing the folder, but for those of the changes that were not tried.
func (n *Notebook) SetApplied(untried map[string]brain.Change, found []brain.Problem) {
	n.setProblems(n.unapplied, found, func(path string) bool { return untried[path] == brain.Change{} })
}

// setProblems announces the new ones.
func (n *Notebook) setProblems(known map[string]brain.Problem, found []brain.Problem, wasLookedAt func(path string) bool) {
	var news []event.Event
	n.Change(func(*state.Notes) bool {
		before := maps.Clone(known)
		maps.DeleteFunc(known, func(path string, _ brain.Problem) bool { return wasLookedAt(path) })
		for _, problem := range found {
			if _, told := before[problem.Path]; !told {
				news = append(news, event.New(event.Problem, problem.Path+": "+problem.Message))
			}
			known[problem.Path] = problem
		}
		return !maps.Equal(before, known)
	})
	n.events.SendAll(news)
}

// Shared returns the notes with their own maps, not copies. Only the writer may call it, and read the maps
// that only it changes: all but Remotes.
func (n *Notebook) Shared() state.Notes {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.notes
}

// Written ends the clashes at paths that were written here. One whose other version comes or goes too follows that version.
func (n *Notebook) Written(changes []brain.Change) {
	n.Change(func(notes *state.Notes) bool {
		before := len(notes.Clashes)
		for _, change := range changes {
			other, isOpen := notes.Clashes[change.Path]
			if isOpen && !slices.ContainsFunc(changes, func(c brain.Change) bool { return c.Path == other }) {
				delete(notes.Clashes, change.Path)
			}
		}
		return len(notes.Clashes) < before
	})
}
