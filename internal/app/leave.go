package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// PlanLeave ends the guard, the hooks' answers and the syncing, and keeps the files and the history for Init to take up.
// It saves unsaved work if it can: a brain whose folder is gone or whose history is damaged can still be left.
func (b Brain) PlanLeave(ctx context.Context) (Plan, error) {
	back := "relic-sync init " + plain.Quote(b.Folder())
	plan := Plan{apply: func(ctx context.Context) (string, error) {
		return b.Folder() + " is left. To take it up again: " + back, b.leave(ctx)
	}}
	if b.store.IsLeft() {
		// It is done again, in case that was cut short.
		plan.note(Remark, "It was left already. Its history is in "+b.store.Path)
		return plan, nil
	}
	if err := b.capture(ctx); ctx.Err() != nil {
		return Plan{}, ctx.Err()
	} else if err != nil {
		plan.note(Warning, "Unsaved work could not be saved first: "+err.Error())
	}
	if err := b.read(plan.noteUnsent); err != nil {
		plan.note(Warning, "The history cannot be read, so the remotes may lack some of it.")
	}
	plan.note(Remark, "The files stay where they are. The history, the remotes' addresses and any keys stay in "+b.store.Path)
	if _, installed := autostart.Inspect(b.store.Home().Service().Paths()); installed && !b.HasSiblings() {
		plan.note(Remark, "The service stays installed, for brains that you set up later; to remove it: relic-sync service uninstall")
	}
	plan.Subject, plan.Question = "Stop guarding and syncing "+b.Folder()+" on this laptop", "Leave it?"
	return plan, nil
}

// noteUnsent says what only this laptop has.
func (p *Plan) noteUnsent(view *history.View) error {
	var status Status
	for _, remote := range view.Config.Remotes {
		status.Remotes = append(status.Remotes, RemoteStatus{Name: remote.Name, URL: remote.URL})
	}
	if err := status.addAhead(view); err != nil {
		return err
	}
	cure := "relic-sync sync"
	if view.PausedUntil != nil {
		cure = "relic-sync resume, and then sync"
	}
	for _, remote := range status.Remotes {
		if remote.Ahead > 0 {
			p.note(Warning, fmt.Sprintf("%s not yet pushed to %s; to do that first: %s", plain.Count(remote.Ahead, "commit is", "commits are"), remote.Name, cure))
		}
	}
	p.list("These are held back because of a credential, so no remote has them as they are here:", slices.Sorted(maps.Keys(view.Held)))
	if view.PausedUntil == nil {
		return nil
	}
	changes, err := view.PausedChanges()
	p.list("These were changed during the pause, and stay so here; to commit them first: relic-sync resume", pathsOf(changes))
	return err
}

// leave first removes a service that is this brain's alone, since the OS would start one that ends again. If that fails
// the brain is left all the same, and the service cannot take it up. The laptop's service stays.
func (b Brain) leave(ctx context.Context) error {
	stays := autostart.Uninstall(b.store.Paths())
	observer, done := b.options.Observe()
	defer done()
	if err := control.Leave(ctx, b.store, observer); err != nil || stays == nil || errors.Is(stays, autostart.ErrNotInstalled) {
		return err
	}
	return fmt.Errorf("the brain is left, but its service is still installed (%w); to try that again: relic-sync --brain %s leave", stays, plain.Quote(b.Folder()))
}
