package app

import (
	"context"
	"errors"
	"io"

	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/engine/replica"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
)

// PlanTakeUp has, as its Effects, what was changed in the setup's folder while its brain was left. It has a Question only
// if the guard would put some of that back. Applying it only amends the setup, so that Init keeps the Effects as the
// owner's; otherwise Init has the guard judge them.
func (l Laptop) PlanTakeUp(setup *Setup) (Plan, error) {
	var plan Plan
	store, err := l.home.Find(setup.Folder)
	if err == nil && store.IsLeft() {
		plan, err = l.brain(store).plan(func(p *Plan) error { return p.takeUp(setup) })
	}
	// Init deals with these.
	if errors.Is(err, brain.NotSetUp) || errors.Is(err, brain.FolderAway) || errors.Is(err, brain.Damaged) {
		return Plan{}, nil
	}
	return plan, err
}

func (p *Plan) takeUp(setup *Setup) error {
	preview, err := intake.NewPreview(p.view)
	if p.open = nil; err != nil {
		return err
	}
	p.open = []io.Closer{preview}
	changes, disputed, err := preview.TakeUp()
	if err != nil || len(changes) == 0 {
		return err
	}
	p.Subject, p.Effects = replica.TakeUpSubject(len(changes)), changes
	if len(disputed) == 0 {
		return nil
	}
	edits := brain.EditsOf(changes)
	p.Question = "Keep this as yours, on every laptop?"
	p.apply = func(context.Context) (string, error) {
		setup.agreed = edits
		return "", nil
	}
	p.note(Warning, "While the brain was left, the folder lost or changed what the guard protects: "+plain.Line(plain.Some(disputed))+".\n"+
		"To have that put back instead, as after a mistake or an old backup: relic-sync init "+plain.Quote(setup.Folder)+" --judge")
	if p.view.Current, err = p.view.Repo.EditTree(preview.At.Folder, edits); err != nil {
		return err
	}
	if err := p.warnOfRemovals(); err != nil {
		return err
	}
	return p.noteSecrets()
}
