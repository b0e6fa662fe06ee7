package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/event"
	"github.com/relic-sync/relic-sync/internal/engine/reconcile"
	"github.com/relic-sync/relic-sync/internal/engine/remotes"
	"github.com/relic-sync/relic-sync/internal/engine/replica"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

const (
	rebuildName   = "history.new"
	damagedPrefix = "history.damaged-"
)

// Repair rebuilds a damaged history from the remotes, what is sound in it, and the folder. The damaged copy is kept.
// The caller holds the lock and has no Replica open. If it is cut off it can be run again.
func Repair(ctx context.Context, store state.Store, now func() time.Time, listen func(event.Event), progress brain.Progress) error {
	config, err := store.Config()
	if err != nil {
		return err
	}
	dir, err := store.System.OpenDir(store.Path)
	if err != nil {
		return err
	}
	defer dir.Close()
	damaged, err := setAside(dir, now())
	if err != nil {
		return err
	}
	repo, err := gitstore.Init(store.System, filepath.Join(store.Path, rebuildName))
	if err != nil {
		return err
	}
	// Until it has a commit the new history is a new brain's.
	config.Adopted = false
	r, err := replica.New(store, config, history.History{Repo: repo}, now)
	if err != nil {
		return err
	}
	r.Events.Subscribe(listen)
	if damaged != "" {
		damaged = filepath.Join(store.Path, damaged)
		r.Events.Send(event.Note, "the damaged history is kept in "+damaged)
	}
	err = r.Step(func(w *replica.Writer) error { return (&repair{w, r}).rebuild(ctx, damaged, progress) })
	if err = errors.Join(err, r.Close()); err != nil {
		return err
	}
	if err := dir.Rename(rebuildName, state.RepositoryName); err != nil {
		return err
	}
	return dir.Sync(".")
}

// setAside moves the repository out of the way, and returns the name of the newest one that is, if any.
func setAside(dir disk.Dir, now time.Time) (string, error) {
	if err := disk.RemoveAll(dir, rebuildName); err != nil {
		return "", err
	}
	names, err := dir.Names(".")
	if err != nil {
		return "", err
	}
	if slices.Contains(names, state.RepositoryName) {
		name := damagedPrefix + now.UTC().Format("20060102-150405")
		for slices.Contains(names, name) {
			name += "+"
		}
		return name, errors.Join(dir.Rename(state.RepositoryName, name), dir.Sync("."))
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, damagedPrefix) })
	if len(names) == 0 {
		return "", nil
	}
	return slices.Max(names), nil
}

// repair fills a new history.
type repair struct {
	*replica.Writer
	replica *replica.Replica
}

// rebuild fetches first, so that what the remotes have fills the holes under the commits that only we had.
func (r *repair) rebuild(ctx context.Context, damaged string, progress brain.Progress) (err error) {
	var tips []brain.ID
	for _, remote := range r.Settings.Get().Remotes {
		tip, err := remotes.New(r.replica).Fetch(ctx, remote.Name, progress)
		if err != nil {
			r.replica.Events.Send(event.Warning, fmt.Sprintf("%s could not be read, and is merged when it can: %v", remote.Name, err))
		}
		tips = append(tips, history.Present(tip)...)
	}
	var sound map[string]brain.ID
	if damaged != "" {
		if sound, err = r.salvage(ctx, damaged); err != nil {
			return err
		}
	}
	for _, name := range []string{history.PauseRef, history.PastPausesRef} {
		if tip := sound[name]; !tip.IsZero() {
			if err := r.History.SetRef(name, brain.ID{}, tip); err != nil {
				return err
			}
		}
	}
	next := history.Position{Head: sound[gitstore.Branch], Rejections: sound[history.RejectionsRef]}
	branchLost := next.Head.IsZero()
	if branchLost && damaged != "" {
		if next.Head, err = r.lastOwnCommit(ctx); err != nil {
			return err
		}
	}
	if branchLost && len(tips) > 0 {
		outcome, err := reconcile.Unite(r.History, r.Rules(), next.Head, tips[0], progress)
		if err != nil {
			return err
		}
		next.Head = outcome.Head
	}
	if next.Head.IsZero() {
		return r.restart(progress)
	}
	if next.Tree, err = r.History.TreeOf(next.Head); err != nil {
		return err
	}
	if _, apart := sound[history.PositionRef]; !apart && !branchLost {
		next.Folder = next.Tree
		return r.Save(next)
	}
	if err := r.Save(next); err != nil {
		return err
	}
	return r.GuessFolder(progress)
}

func (r *repair) restart(progress brain.Progress) error {
	if err := r.Folder.Check(); err != nil {
		return brain.NewProblem(brain.Damaged, r.Store.Brain,
			"neither a remote nor the folder "+r.Store.Brain+" can be read, so there is nothing to rebuild from", "bring one of them back and repair again")
	}
	r.replica.Events.Send(event.Warning, "no whole history was found, so a new one starts from the folder as it is")
	return (&joiner{Replica: r.replica, progress: progress}).adopt(r.Writer)
}
