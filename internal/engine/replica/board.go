package replica

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// board is what status and the remotes' goroutines read without waiting for the writer.
type board struct {
	store state.Store

	mu     sync.Mutex
	config state.Config
	head   brain.ID
	links  map[string]*link
	// notes lacks the problems, which are made of the three fields below; saved is what the disk has.
	notes, saved         state.Notes
	failure              brain.Problem
	unscanned, unapplied map[string]brain.Problem
}

func (b *board) open(store state.Store, config state.Config) {
	b.store, b.config, b.saved = store, config, store.Notes()
	b.links, b.unscanned, b.unapplied = map[string]*link{}, map[string]brain.Problem{}, map[string]brain.Problem{}
	b.notes = state.Notes{
		NewerRules: b.saved.NewerRules,
		Remotes:    map[string]state.RemoteNotes{}, BeforeSync: map[string][]brain.ID{}, Clashes: map[string]string{},
	}
	maps.Copy(b.notes.Clashes, b.saved.Clashes)
	maps.Copy(b.notes.Remotes, b.saved.Remotes)
	maps.Copy(b.notes.BeforeSync, b.saved.BeforeSync)
}

func (b *board) with(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

func (b *board) settings() (config state.Config) {
	b.with(func() { config = b.config })
	return config
}

// configure changes the config as it is on disk, so that what the user typed there meanwhile stays.
// Only the writer calls it.
func (b *board) configure(change func(*state.Config)) error {
	config, err := b.store.Config()
	if err != nil {
		return err
	}
	change(&config)
	if err := b.store.SaveConfig(config); err != nil {
		return err
	}
	b.with(func() { b.config = config })
	return nil
}

func (b *board) markAdopted() error {
	return b.configure(func(config *state.Config) { config.Adopted = true })
}

func (b *board) setHead(head brain.ID) (changed bool) {
	b.with(func() { changed, b.head = b.head != head, head })
	return changed
}

func (b *board) currentHead() (head brain.ID) {
	b.with(func() { head = b.head })
	return head
}

// snapshot needs b.mu held.
func (b *board) snapshot() state.Notes {
	notes := state.Notes{
		NewerRules: b.notes.NewerRules,
		Remotes:    copyOrNil(b.notes.Remotes), BeforeSync: copyOrNil(b.notes.BeforeSync), Clashes: copyOrNil(b.notes.Clashes),
	}
	if b.failure.Message != "" {
		notes.Problems = append(notes.Problems, b.failure)
	}
	problems := maps.Clone(b.unscanned)
	maps.Copy(problems, b.unapplied)
	for _, path := range slices.Sorted(maps.Keys(problems)) {
		notes.Problems = append(notes.Problems, problems[path])
	}
	return notes
}

// copyOrNil makes an empty map equal to one that was read from disk.
func copyOrNil[V string | state.RemoteNotes | []brain.ID](m map[string]V) map[string]V {
	if len(m) == 0 {
		return nil
	}
	return maps.Clone(m)
}

// save writes the notes if they changed. They can be found out again, so a failure only leaves them unsaved.
func (b *board) save() {
	b.with(func() {
		if notes := b.snapshot(); !reflect.DeepEqual(notes, b.saved) && b.store.SaveNotes(notes) == nil {
			b.saved = notes
		}
	})
}

// Notes returns what the replica has noticed. It never waits for the writer.
func (r *Replica) Notes() (notes state.Notes) {
	r.board.with(func() { notes = r.board.snapshot() })
	return notes
}

// Config returns the settings in force.
func (r *Replica) Config() state.Config { return r.board.settings() }

// setFailure shows, or clears, what stops the whole brain.
func (r *Replica) setFailure(err error) {
	var failure brain.Problem
	if err != nil {
		failure = brain.ProblemOf(err)
		failure.Path = r.store.Brain
	}
	changed := false
	r.board.with(func() { changed, r.board.failure = r.board.failure != failure, failure })
	if changed {
		r.board.save()
	}
}

// setProblems replaces the problems at the paths for which looked is true, and announces the new ones.
func (r *Replica) setProblems(known map[string]brain.Problem, looked func(path string) bool, found []brain.Problem) {
	var news []Event
	changed := false
	r.board.with(func() {
		before := maps.Clone(known)
		maps.DeleteFunc(known, func(path string, _ brain.Problem) bool { return looked(path) })
		for _, problem := range found {
			if before[problem.Path].Message == "" {
				news = append(news, Event{Kind: Problem, Text: problem.Path + ": " + problem.Message})
			}
			known[problem.Path] = problem
		}
		changed = !maps.Equal(before, known)
	})
	r.events.sendAll(news)
	if changed {
		r.board.save()
	}
}
