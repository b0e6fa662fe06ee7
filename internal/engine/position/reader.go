// Package position keeps where a replica stands: its head, its rules, and what its folder is known to hold.
// A Reader answers questions from there, and the Keeper moves it durably.
package position

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// WholeBrain is the list of scan roots that stands for every path.
var WholeBrain = []string{""}

// Reader reads a brain's history and folder from one position. It changes neither, and needs no lock.
type Reader struct {
	Store   state.Store
	History history.History
	Folder  *folder.Folder
	Now     func() time.Time
	// At is moved only by a Keeper.
	At history.Position

	stateDir disk.Dir
	rules    atomic.Pointer[profile.Rules]
	// pulled is read only when a file arrives that a clone of Relic around the brain could supply.
	pulled history.Pulled
}

// NewReader reads from the view's position, and takes over its repository.
func NewReader(view *history.View, now func() time.Time) (*Reader, error) {
	store := view.Store
	stateDir, err := store.System.OpenDir(store.Path)
	if err != nil {
		return nil, errors.Join(err, view.Close())
	}
	r := &Reader{Store: store, History: view.Repo, Now: now, At: view.Stands, stateDir: stateDir}
	r.Folder = folder.New(folder.Options{System: store.System, Path: store.Brain, ID: store.ID, State: stateDir, Now: now})
	r.rules.Store(view.Rules)
	return r, nil
}

// Close forgets what is staged, and closes the history.
func (r *Reader) Close() error {
	r.History.Discard()
	return errors.Join(r.History.Close(), r.stateDir.Close())
}

// Rules returns the rules in force. Any goroutine may call it.
func (r *Reader) Rules() *profile.Rules { return r.rules.Load() }

// Wanted returns what the folder should hold: the branch's files, with the held changes.
func (r *Reader) Wanted() (brain.Tree, error) {
	wanted, err := r.History.Wanted(r.At)
	return r.History.Tree(wanted), err
}

// Pending lists what the folder lacks.
func (r *Reader) Pending() ([]brain.Change, error) {
	wanted, err := r.History.Wanted(r.At)
	if err != nil || wanted == r.At.Folder {
		return nil, err
	}
	return r.History.Diff(r.At.Folder, wanted)
}

// Scan lists how the folder differs, at these roots, from what it is known to hold. It stages the files that differ.
func (r *Reader) Scan(roots []string, progress brain.Progress) ([]brain.Change, []brain.Problem, error) {
	return r.scan(roots, r.History, progress)
}

// Unsaved is Scan without the files' contents.
func (r *Reader) Unsaved(roots []string) ([]brain.Change, []brain.Problem, error) {
	return r.scan(roots, idsOnly{r.History}, nil)
}

func (r *Reader) scan(roots []string, blobs brain.Blobs, progress brain.Progress) ([]brain.Change, []brain.Problem, error) {
	scope, err := r.scope(blobs)
	if err != nil {
		return nil, nil, err
	}
	return r.Folder.Scan(folder.ScanRequest{Scope: scope, Known: r.History.Tree(r.At.Folder), Roots: roots, Progress: progress})
}

// idsOnly keeps nothing that it is given.
type idsOnly struct{ brain.Blobs }

func (idsOnly) PutBlob(data []byte) (brain.ID, error) { return brain.BlobID(data), nil }
