package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/app/snapshot"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/spf13/cobra"
)

func newRestoreCommand(a *app) *cobra.Command {
	var at string
	var exact bool
	command := &cobra.Command{
		Use:     "restore [PATH...]",
		GroupID: groupOwner,
		Short:   "Bring back old contents, or rebuild a lost brain folder",
		Long: `Bring back the old contents of files, folders or the whole brain, as a new commit that can itself be undone.

Without --at, a path goes back to before its last change; a removed file comes back as it last was.
Files made since stay, unless --exact is given. The rules stay as they are.
With no arguments at all, it rebuilds a brain folder that was lost.`,
		Example: `  relic-sync restore SKILLS/release/README.md
  relic-sync restore MEMORY.md --at yesterday
  relic-sync restore --at "2026-04-15 18:30" --exact
  relic-sync restore`,
		ValidArgsFunction: a.completePaths,
		RunE: func(command *cobra.Command, args []string) error {
			store, err := a.store()
			if err != nil {
				return err
			}
			rebuilt, err := a.rebuildIfLost(command.Context(), store)
			if err != nil || rebuilt && at == "" {
				return err
			}
			if len(args) == 0 && at == "" {
				return a.restoreNothing(command.Context(), store)
			}
			return a.amend(command.Context(), "Restore this, on every laptop?", func(view *history.View) (amend.Amendment, error) {
				return a.planRestore(view, args, at, exact)
			})
		},
	}
	a.addWhenFlag(command, &at, "at", "go back to `WHEN`")
	command.Flags().BoolVar(&exact, "exact", false, "also remove the files made since")
	return command
}

func (a *app) planRestore(view *history.View, args []string, at string, exact bool) (amend.Amendment, error) {
	paths, err := knownPaths(view, args)
	if err != nil {
		return amend.Amendment{}, err
	}
	if at == "" {
		return a.withNotes(owner.RestorePrevious(view, paths, exact))
	}
	then, err := snapshot.Find(view, at, time.Now())
	if err != nil {
		return amend.Amendment{}, err
	}
	return owner.Restore(view, paths, then, exact)
}

// restoreNothing puts back what the guard would, which may be all that the user wanted, and names the other ways.
func (a *app) restoreNothing(ctx context.Context, store state.Store) error {
	if err := a.do(ctx, store, control.Request{Op: control.Rebuild}); err != nil {
		return err
	}
	fmt.Fprintf(a.out, `%s is in place, with all that the history has. To go back in time, say what or when:
  relic-sync restore PATH             one file, as before its last change
  relic-sync restore --at yesterday   the whole brain, as it was then
  relic-sync undo COMMIT              one change from relic-sync log
`, plain.Line(store.Brain))
	return nil
}

func (a *app) rebuildIfLost(ctx context.Context, store state.Store) (rebuilt bool, err error) {
	id, err := folder.MarkerID(store.System, store.Brain)
	if id == store.ID || err != nil && !errors.Is(err, brain.FolderAway) {
		return false, err
	}
	if doubt := doubtAboutRebuilding(store.Brain); doubt != "" {
		fmt.Fprintln(a.out, plain.Line(doubt))
		if err := a.confirm(ctx, "Rebuild the brain there?"); err != nil {
			return false, err
		}
	}
	if err := a.do(ctx, store, control.Request{Op: control.Rebuild}); err != nil {
		return false, err
	}
	fmt.Fprintln(a.out, plain.Line(store.Brain), "is rebuilt from its history.")
	return true, nil
}

// doubtAboutRebuilding returns "" if the brain's place is plainly free.
func doubtAboutRebuilding(path string) string {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return filepath.Dir(path) + " is gone too. If it is on a disk that is unplugged, plug that in instead."
	}
	entries, _ := os.ReadDir(path)
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() != brain.OwnDir }) {
		return path + " has files, but is not marked as this brain. They will be united with the history, and reach every laptop."
	}
	return ""
}
