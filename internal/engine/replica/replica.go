// Package replica keeps one brain folder and its history in step: capture, then merge, then apply.
package replica

import (
	"errors"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/engine/notebook"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/fault"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Replica is one machine's copy of a brain. Its caller holds the brain's lock. It is safe for concurrent use:
// changes to history and folder are made one step at a time, and no step waits for a remote.
type Replica struct {
	Store state.Store
	// History may be read at any time. Only a step stages objects in it.
	History  history.History
	Events   *event.Bus
	Notebook *notebook.Notebook
	Now      func() time.Time

	// turn guards the fields below, and the repository's staging.
	turn   sync.Mutex
	writer *Writer
	// loaded is false at the start and after any failure: what is in memory may not be what is on disk.
	loaded bool
	// swept is set when the last failure cannot have left locks or temp files.
	swept bool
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
	var opened history.History
	if config.Adopted {
		opened, err = history.Open(store)
	} else {
		opened.Repo, err = gitstore.Init(store.System, store.Repository())
	}
	if err != nil {
		return nil, history.Advise(err)
	}
	return New(store, config, opened, now)
}

// New makes a replica of any repository, and takes that over.
func New(store state.Store, config state.Config, repo history.History, now func() time.Time) (*Replica, error) {
	events, settings := &event.Bus{}, state.NewSettings(store, config)
	keeper, err := position.NewKeeper(store, repo, settings, events, now)
	if err != nil {
		return nil, err
	}
	notes := notebook.Open(store, events)
	writer := newWriter(keeper, settings, events, notes)
	if err := writer.paused.load(); err != nil {
		return nil, errors.Join(err, keeper.Close())
	}
	return &Replica{Store: store, History: repo, Events: events, Notebook: notes, Now: now, writer: writer}, nil
}

// Config returns the settings in force. Like Head, Rules and Unwatched, it never waits for the writer.
func (r *Replica) Config() *state.Config { return r.writer.Settings.Get() }

// Head returns the branch's commit; it is zero before the first.
func (r *Replica) Head() brain.ID { return r.writer.Head() }

// Rules returns the rules in force.
func (r *Replica) Rules() *profile.Rules { return r.writer.Rules() }

// Unwatched reports whether events at path can be passed over.
func (r *Replica) Unwatched(path string) bool { return r.writer.Unwatched(path) }

// Glimpse reads files that were just written, for the next round. It never waits for the writer.
func (r *Replica) Glimpse(paths []string) { r.writer.intake.Glimpses.Take(paths) }

// Close stores the caches and closes the history.
func (r *Replica) Close() error {
	r.SaveCaches()
	r.Notebook.Save()
	return r.writer.Close()
}

// SaveCaches stores what only saves time, and so may fail.
func (r *Replica) SaveCaches() {
	r.turn.Lock()
	defer r.turn.Unlock()
	_ = r.writer.Folder.SaveCache()
	r.Notebook.SaveNews()
}

// Configure changes the config between two steps, even if the history cannot be read.
func (r *Replica) Configure(edit func(*state.Config)) error {
	r.turn.Lock()
	defer r.turn.Unlock()
	return r.writer.Settings.Change(edit)
}

// Load finishes what a crash left undone in the history, and reads the rules.
func (r *Replica) Load() error { return r.Step(func(*Writer) error { return nil }) }

// Step runs work as the one writer, after finishing whatever a crash or a failure left undone.
func (r *Replica) Step(work func(*Writer) error) error {
	r.turn.Lock()
	defer r.turn.Unlock()
	// After a panic, as after any failure, the next step starts from what is on disk.
	err := fault.Catch(func() error {
		if err := r.load(); err != nil {
			return err
		}
		return work(r.writer)
	})
	r.History.Discard()
	if err != nil {
		r.loaded, r.swept = false, errors.Is(err, brain.FolderAway)
	}
	if errors.Is(err, syscall.ENOSPC) {
		return brain.NewProblem(brain.DiskFull, "", err.Error(), "free some space, and relic-sync goes on from where it was")
	}
	return history.Advise(err)
}

func (r *Replica) load() error {
	if r.loaded {
		return nil
	}
	if !r.swept {
		if err := r.writer.Sweep(); err != nil {
			return err
		}
	}
	r.loaded = true
	r.writer.reset()
	if err := r.writer.paused.load(); err != nil {
		return err
	}
	return r.writer.Load()
}

// GuardStep is a Step that needs the brain set up and its folder in place. Its failure is shown by status.
func (r *Replica) GuardStep(work func(*Writer) error) error { return r.guardStep(nil, work) }

// guardStep takes what the owner has agreed to, in case the brain is being taken up.
func (r *Replica) guardStep(agreed brain.Edits, work func(*Writer) error) error {
	err := r.Step(func(w *Writer) error {
		if w.At.Head.IsZero() {
			return state.NotSetUp(r.Store.Brain)
		}
		if w.fullScanDue {
			if err := w.Resume(); err != nil {
				return err
			}
			if err := w.heal(); err != nil {
				return err
			}
		}
		if err := w.followDuty(agreed); err != nil {
			return err
		}
		return work(w)
	})
	r.Notebook.SetFailure(err)
	return err
}

// Notice judges the writes at or below these paths ("" is the whole brain) that have settled.
func (r *Replica) Notice(paths []string) error {
	return r.GuardStep(func(w *Writer) error { return w.round(paths, intake.Patient, nil) })
}

// Capture judges and commits all that is on disk now, and puts back what is refused.
func (r *Replica) Capture(progress brain.Progress) error {
	return r.GuardStep(func(w *Writer) error {
		w.holds.reviewSoon()
		return w.round(position.WholeBrain, intake.Immediate, progress)
	})
}

// NextDue returns when Notice has work even if no event comes; it is zero if it has none.
func (r *Replica) NextDue() time.Time {
	r.turn.Lock()
	defer r.turn.Unlock()
	times := slices.Concat(r.writer.intake.Due(), r.writer.applier.due(), r.writer.holds.announceAt, r.writer.paused.due())
	if len(times) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(times, time.Time.Compare)
}
