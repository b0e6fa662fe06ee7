package app

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/asof"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Brain is one brain that is set up on this laptop. Its questions need neither the lock nor, mostly, the folder.
// A path may be given in any way that a person would type it, and "" is the whole brain.
type Brain struct {
	store   state.Store
	options Options
}

// Folder is the brain's absolute path.
func (b Brain) Folder() string { return b.store.Brain }

// FolderLost reports whether the folder is gone, or is not marked as this brain.
func (b Brain) FolderLost() (bool, error) {
	err := b.store.CheckFolder()
	if errors.Is(err, brain.FolderAway) {
		return true, nil
	}
	return false, err
}

// read opens the history for as long as use runs.
func (b Brain) read(use func(*history.View) error) error {
	view, err := history.OpenView(b.store)
	if err == nil {
		defer view.Close()
		err = use(view)
	}
	return history.Advise(err)
}

// answer is read for one value.
func answer[T any](b Brain, find func(*history.View) (T, error)) (found T, err error) {
	err = b.read(func(view *history.View) error {
		found, err = find(view)
		return err
	})
	return found, err
}

// forEach calls each with up to limit of the items (0 is all), until it or they fail.
func forEach[T any](items iter.Seq2[T, error], limit int, each func(T) error) error {
	for item, err := range items {
		if err == nil {
			err = each(item)
		}
		if limit--; err != nil || limit == 0 {
			return err
		}
	}
	return nil
}

// do has the brain's one writer carry out the request: the service if it runs, or else this process.
func (b Brain) do(ctx context.Context, request control.Request) error {
	observer, done := b.options.Observe()
	defer done()
	return history.Advise(control.Do(ctx, b.store, request, observer))
}

// capture has the guard judge and commit what is in the folder.
func (b Brain) capture(ctx context.Context) error {
	return b.do(ctx, control.Request{Op: control.Capture})
}

// Synced is how a brain stands after a sync.
type Synced struct {
	// Remotes counts the remotes, and Held the files that are held back from them.
	Remotes, Held int
	// Unwritten is set if the history has files that could not be written to the folder.
	Unwritten bool
	// PausedUntil is set if a pause kept it from judging and from the remotes.
	PausedUntil *time.Time
}

// Sync judges and commits what is in the folder, then fetches, merges and pushes every remote.
func (b Brain) Sync(ctx context.Context) (Synced, error) {
	if err := b.do(ctx, control.Request{Op: control.Sync, AsOf: asof.From(ctx)}); err != nil {
		return Synced{}, err
	}
	return answer(b, func(view *history.View) (Synced, error) {
		return Synced{len(view.Config.Remotes), len(view.Held), view.Folder != view.Current && len(b.store.Notes().Problems) > 0, view.PausedUntil}, nil
	})
}

// The kinds of problem that only this package finds. Match them with errors.Is.
const (
	// Misuse is an argument that is wrong whatever the brain holds.
	Misuse brain.ProblemKind = "misuse"
	// NoBrain and SeveralBrains mean that none was named, and that there is no only one to take.
	NoBrain       brain.ProblemKind = "no brain"
	SeveralBrains brain.ProblemKind = "several brains"
	// UnknownPath is a path that no commit has.
	UnknownPath brain.ProblemKind = "unknown path"
)

func misuse(format string, args ...any) error {
	return brain.NewProblem(Misuse, "", fmt.Sprintf(format, args...), "")
}
