// Package replica keeps one brain folder, its history and its remotes in step: capture, then merge, then apply.
package replica

import (
	"errors"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Replica is one machine's copy of a brain. Its caller holds the brain's lock. It is safe for concurrent use:
// changes to history and folder are made one step at a time, and no step waits for a remote.
type Replica struct {
	store    state.Store
	stateDir disk.Dir
	history  history.History
	folder   *folder.Folder
	now      func() time.Time
	rules    atomic.Pointer[profile.Rules]
	events   events
	board    board
	// joining lets one Setup run at a time.
	joining sync.Mutex

	// writer guards the fields below, and the repository's staging.
	writer sync.Mutex
	// recovered is false at the start and after any failure: what is in memory may not be what is on disk.
	recovered, swept bool
	// scanAll is set until the whole folder has been compared after a recovery.
	scanAll bool
	at      history.Position
	// record is the value of history.PositionRef, and rulesFile the version that rules were read from.
	record    brain.ID
	rulesFile brain.File
	// recent is kept while writes are unsettled, so that judging them again reads no history again.
	recent *history.Recent
	// unsettled has the writes that wait for quiet, by path; unsettledLate those to displaced files, by slot.
	unsettled, unsettledLate settling
	// pulled is read only when a file arrives that a clone of Relic around the brain could supply.
	pulled history.Pulled
	// swaps has the latest replacements, by path.
	swaps map[string][]swap
	// watchingSlots is set while displaced files may still get late writes.
	watchingSlots bool
	// unwritten has the changes that the folder could not take, until retryAt.
	unwritten map[string]brain.Change
	retryAt   time.Time
	// heldSecrets are the credentials that the owner has been told of.
	heldSecrets []history.Secret
	// holdsChanged and noticesStale ask the end of the round for work that is rarely needed.
	holdsChanged, noticesStale bool
}

// Open opens the brain's history, making it if the brain is new. It does not touch the folder.
func Open(store state.Store, now func() time.Time) (*Replica, error) {
	config, err := store.Config()
	if err != nil {
		return nil, err
	}
	if config.Brain != store.Brain {
		config.Brain, config.MovedFrom = store.Brain, config.Brain
		if err := store.SaveConfig(config); err != nil {
			return nil, err
		}
	}
	opened, err := openHistory(store, config)
	if err != nil {
		return nil, history.Advise(err)
	}
	r, err := newReplica(store, config, opened, now)
	if err != nil {
		_ = opened.Close()
	}
	return r, err
}

func openHistory(store state.Store, config state.Config) (history.History, error) {
	if config.Adopted {
		return history.Open(store)
	}
	repo, err := gitstore.Init(store.System, store.Repository())
	return history.History{Repo: repo}, err
}

func newReplica(store state.Store, config state.Config, opened history.History, now func() time.Time) (*Replica, error) {
	stateDir, err := store.System.OpenDir(store.Path)
	if err != nil {
		return nil, err
	}
	r := &Replica{store: store, stateDir: stateDir, history: opened, now: now, swaps: map[string][]swap{}}
	r.folder = folder.New(folder.Options{System: store.System, Path: store.Brain, ID: store.ID, State: stateDir, Now: now})
	r.board.open(store, config)
	defaults, err := profile.Named(profile.Generic)
	r.rules.Store(defaults)
	return r, err
}

// Close stores the caches and closes the history.
func (r *Replica) Close() error {
	r.Rest()
	return errors.Join(r.history.Close(), r.stateDir.Close())
}

// Rest stores the caches, which only save time and so may fail.
func (r *Replica) Rest() {
	r.writer.Lock()
	defer r.writer.Unlock()
	_ = r.folder.SaveCache()
	r.board.save()
}

// Load finishes what a crash left undone in the history, and reads the rules.
func (r *Replica) Load() error { return r.step(func() error { return nil }) }

// step runs work as the one writer, after finishing whatever a crash or a failure left undone.
func (r *Replica) step(work func() error) error {
	r.writer.Lock()
	defer r.writer.Unlock()
	err := r.load()
	if err == nil {
		err = work()
	}
	r.history.Discard()
	if err != nil {
		r.recovered, r.swept = false, errors.Is(err, brain.FolderAway)
		err = explain(err)
	}
	return err
}

// guardStep is a step that needs the brain set up and its folder in place. Its failure is shown by status.
func (r *Replica) guardStep(work func() error) error {
	err := r.step(func() error {
		if r.at.Head.IsZero() {
			return state.NotSetUp(r.store.Brain)
		}
		if err := r.resume(); err != nil {
			return err
		}
		return work()
	})
	r.setFailure(err)
	return err
}

func explain(err error) error {
	if errors.Is(err, syscall.ENOSPC) {
		return brain.NewProblem(brain.DiskFull, "", err.Error(), "free some space, and relic-sync goes on from where it was")
	}
	return history.Advise(err)
}

// load reads the position, and moves the refs that a crash left behind it.
func (r *Replica) load() (err error) {
	if r.recovered {
		return nil
	}
	if !r.swept {
		if err := errors.Join(r.history.Recover(), disk.SweepTemp(r.stateDir, ".")); err != nil {
			return err
		}
	}
	if r.record, err = r.history.Ref(history.PositionRef); err != nil {
		return err
	}
	if r.at, err = r.history.Position(); err != nil {
		return err
	}
	if r.at.Head.IsZero() && r.board.settings().Adopted {
		return history.NoBranch(r.store)
	}
	if err := r.followRecord(); err != nil {
		return err
	}
	r.unsettled, r.unsettledLate, r.unwritten, r.recent = settling{}, settling{}, nil, nil
	r.scanAll, r.watchingSlots, r.holdsChanged, r.noticesStale = true, true, true, true
	r.recovered = true
	return r.adoptPosition()
}

// resume counts the swaps that took place before a crash as done.
func (r *Replica) resume() error {
	if !r.scanAll {
		return nil
	}
	swapped, err := r.folder.Recover()
	if err != nil || r.at.InStep() {
		return err
	}
	pending, err := r.pendingChanges()
	if err != nil {
		return err
	}
	latest := map[string]brain.Change{}
	for _, change := range swapped {
		latest[change.Path] = change
	}
	var paths []string
	for _, change := range pending {
		if latest[change.Path] == change {
			paths = append(paths, change.Path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	// A file that still has the old version was not swapped: the record is of an earlier, equal swap.
	changed, _, err := r.scan(paths, idsOnly{r.history}, nil)
	if err != nil {
		return err
	}
	done := brain.Edits{}
	for _, change := range changed {
		if swap, found := latest[change.Path]; found && swap.Old == change.Old {
			done[change.Path] = swap.New
		}
	}
	return r.noteInFolder(done)
}
