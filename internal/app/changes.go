package app

import (
	"context"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/app/snapshot"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// PlanRestore brings back the paths (none is the whole brain) as they were at a commit or a time or, if at is "",
// before their last change. Files made since are removed only if exact is set.
func (b Brain) PlanRestore(ctx context.Context, typed []string, at string, exact bool) (Plan, error) {
	return b.planAmendment(ctx, "Restore this, on every laptop?", func(p *Plan) (amend.Amendment, error) {
		paths, err := b.knownPaths(p.view, typed)
		if err != nil {
			return amend.Amendment{}, err
		}
		if at == "" {
			amendment, skipped, err := owner.RestorePrevious(p.view, paths, exact)
			p.note(Skipped, skipped...)
			return amendment, err
		}
		then, err := snapshot.Find(p.view, at, time.Now())
		if err != nil {
			return amend.Amendment{}, err
		}
		amendment, staying, err := owner.Restore(p.view, paths, then, exact)
		p.list("These were made later, and stay:", staying)
		if len(staying) > 0 {
			p.note(Flag, "--exact would remove them.")
		}
		return amendment, err
	})
}

// PlanUndo takes back one commit, and keeps the later ones.
func (b Brain) PlanUndo(ctx context.Context, id string) (Plan, error) {
	return b.planAmendment(ctx, "Take it back, on every laptop?", func(p *Plan) (amend.Amendment, error) {
		commit, err := snapshot.Commit(p.view, id)
		if err != nil {
			return amend.Amendment{}, err
		}
		p.unforgets = history.ParseMessage(commit.Message).Forgot != ""
		amendment, skipped, err := owner.Undo(p.view, commit)
		p.note(Skipped, skipped...)
		return amendment, err
	})
}

// PlanRemove removes files or folders.
func (b Brain) PlanRemove(ctx context.Context, typed []string) (Plan, error) {
	return b.planAmendment(ctx, "Remove this, on every laptop?", func(p *Plan) (amend.Amendment, error) {
		paths, err := b.knownPaths(p.view, typed)
		if err != nil {
			return amend.Amendment{}, err
		}
		return owner.Remove(p.view, paths)
	})
}

// PlanPrune removes the logs whose names have a date before the cutoff's day.
func (b Brain) PlanPrune(ctx context.Context, cutoff time.Time) (Plan, error) {
	return b.planAmendment(ctx, "Remove them, on every laptop?", func(p *Plan) (amend.Amendment, error) {
		amendment, undated, err := owner.Prune(p.view, cutoff)
		if undated > 0 {
			p.note(Remark, plain.Count(undated, "log file has no date in its name, and stays.", "log files have no date in their names, and stay."))
		}
		if err == nil {
			p.note(Remark, "The history still has pruned files, here and on the remotes; relic-sync restore PATH brings one back.")
		}
		return amendment, err
	})
}

// PlanConsolidate archives a ledger ("" is the only one) whole, and replaces it with compact, or shortens it if that is nil.
func (b Brain) PlanConsolidate(ctx context.Context, typed string, compact []byte) (Plan, error) {
	return b.planAmendment(ctx, "Consolidate it, on every laptop?", func(p *Plan) (amend.Amendment, error) {
		ledger, err := owner.Ledger(p.view)
		if typed != "" {
			ledger, _, err = b.knownFile(p.view, typed)
		}
		if err != nil {
			return amend.Amendment{}, err
		}
		return owner.Consolidate(p.view, ledger, compact, time.Now())
	})
}

// Draft is a file as it was opened for the owner to edit.
type Draft struct {
	Path    string
	Version brain.File
	Text    []byte
}

// Draft saves unsaved work, and opens a text file for PlanEdit.
func (b Brain) Draft(ctx context.Context, typed string) (Draft, error) {
	if err := b.capture(ctx); err != nil {
		return Draft{}, err
	}
	return answer(b, func(view *history.View) (draft Draft, err error) {
		if draft.Path, draft.Version, err = b.knownFile(view, typed); err != nil {
			return draft, err
		}
		if draft.Text, err = view.Repo.ReadBlob(draft.Version.ID); err == nil && text.IsBinary(draft.Text) {
			err = brain.Refuse(draft.Path, draft.Path+" is not text, so it cannot be edited", "")
		}
		return draft, err
	})
}

// PlanEdit makes of the file what the owner made of its draft.
func (b Brain) PlanEdit(ctx context.Context, draft Draft, edited []byte) (Plan, error) {
	return b.planAmendment(ctx, "Save this, on every laptop?", func(p *Plan) (amend.Amendment, error) {
		return owner.Edit(p.view, draft.Path, draft.Version, edited)
	})
}
