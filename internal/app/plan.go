package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app/bundle"
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Plan is a change by the owner that is worked out, but not made. A front end shows it, asks its Question, calls Apply,
// and in any case calls Close. What arrives between the plan and Apply stays. Its text is not yet safe to print.
//
// A plan that comes with an error is closed already, and only its Notes count.
type Plan struct {
	// Tallies count what an import brings.
	Tallies []bundle.Tally
	Notes   []Note
	// Nothing, if it is set, says why there is nothing to do.
	Nothing string
	// Subject is the change in one line. It is about Effects on the brain's files, Secrets to let through, or the diff of a host's Settings,
	// in which a line that starts with a letter names the next file.
	Subject  string
	Effects  []brain.Change
	Secrets  []Secret
	Settings iter.Seq[string]
	// Question is "" if there is no need to ask.
	Question string
	// Offers may follow once the plan is applied. Each is a plan of its own, and may be declined by itself.
	Offers []Offer

	// unforgets is set if the owner has asked for just that: to bring back what was forgotten.
	unforgets bool

	view  *history.View
	open  []io.Closer
	apply func(context.Context) (outcome string, err error)
}

// Offer is a further change that goes with a Plan.
type Offer struct {
	Kind OfferKind
	// Plan has Nothing set if there is no call for it.
	Plan func(context.Context) (Plan, error)
}

// OfferKind is what an Offer is about.
type OfferKind string

// The kinds of Offer.
const (
	AccessOffer OfferKind = "access"
	AnchorOffer OfferKind = "anchor"
)

// Note is something to know before answering: a sentence, or a heading and its Items.
type Note struct {
	Level NoteLevel
	Text  string
	Items []string
}

// NoteLevel is how much a Note matters.
type NoteLevel int

const (
	// Remark is only good to know.
	Remark NoteLevel = iota
	// Skipped is a part of what was asked for that is left undone.
	Skipped
	// Warning is a reason to answer no.
	Warning
	// Flag is a Remark that is of use only on the command line.
	Flag
)

// Diff shows one of the Effects line by line.
func (p *Plan) Diff(effect brain.Change) (FileDiff, error) { return diffOf(p.view, effect, "", "") }

// Apply makes the change. The outcome is a sentence for the owner, or "" if the Observer has been told all.
func (p *Plan) Apply(ctx context.Context) (outcome string, err error) {
	if p.Nothing == "" {
		outcome, err = p.apply(ctx)
	}
	return outcome, history.Advise(err)
}

// Close releases what the plan reads from. It may be called again.
func (p *Plan) Close() {
	for _, closer := range p.open {
		_ = closer.Close() // Nothing was written to it.
	}
	p.open = nil
}

func (p *Plan) note(level NoteLevel, texts ...string) {
	for _, text := range texts {
		p.Notes = append(p.Notes, Note{Level: level, Text: text})
	}
}

// list adds a note if there are items.
func (p *Plan) list(heading string, items []string) {
	if len(items) > 0 {
		p.Notes = append(p.Notes, Note{Text: heading, Items: items})
	}
}

// plan has fill work out a plan from the history as it is. An owner.Nothing from it is an answer, not a failure.
func (b Brain) plan(fill func(*Plan) error) (plan Plan, err error) {
	if plan.view, err = history.OpenView(b.store); err == nil {
		plan.open = []io.Closer{plan.view}
		err = fill(&plan)
	}
	if nothing, ok := errors.AsType[owner.Nothing](err); ok {
		plan.Nothing, err = string(nothing), nil
	}
	if err != nil {
		plan.Close()
	}
	return plan, history.Advise(err)
}

// saveAndPlan is plan after the guard has taken in the folder, so that unsaved work is in the history first.
func (b Brain) saveAndPlan(ctx context.Context, fill func(*Plan) error) (Plan, error) {
	if err := b.capture(ctx); err != nil {
		return Plan{}, err
	}
	return b.plan(fill)
}

// planAmendment is saveAndPlan for a change that is one commit.
func (b Brain) planAmendment(ctx context.Context, question string, write func(*Plan) (amend.Amendment, error)) (Plan, error) {
	return b.saveAndPlan(ctx, func(p *Plan) error {
		amendment, err := write(p)
		if err != nil {
			return err
		}
		return b.propose(p, question, amendment)
	})
}

// propose makes the amendment the plan's change.
func (b Brain) propose(p *Plan, question string, amendment amend.Amendment) (err error) {
	if err := b.leaveLocal(p, &amendment); err != nil {
		return err
	}
	if p.Effects, err = owner.Effects(p.view, amendment); err == nil && len(p.Effects) == 0 {
		return owner.Nothing("the brain is already that way.")
	}
	if err == nil {
		err = cmp.Or(p.notePause(), p.warnOfForgotten())
	}
	p.Subject, p.Question = amendment.Subject, question
	p.apply = func(ctx context.Context) (string, error) {
		return b.change(ctx, p.view, control.Request{Op: control.Amend, Amendment: amendment})
	}
	return err
}

// leaveLocal takes the writes to local files out of the amendment, and says so. Only rm may take one out of the history.
func (b Brain) leaveLocal(p *Plan, amendment *amend.Amendment) error {
	var changes []brain.Change
	for _, write := range amendment.Writes {
		changes = append(changes, brain.Change{Path: write.Path, Old: write.Seen, New: write.Written})
	}
	reasons, err := b.unwritable(changes)
	if err != nil || len(reasons) == 0 {
		return err
	}
	var paths []string
	for _, path := range slices.Sorted(maps.Keys(reasons)) {
		paths = append(paths, fmt.Sprintf("%s (%s)", path, reasons[path]))
	}
	if amendment.RemovesLocal {
		p.list("These stay on disk, but for laptops with a relic-sync that still syncs them:", paths)
		return nil
	}
	p.list("These are local, and stay as they are; relic-sync show prints what the history has:", paths)
	amendment.Writes = slices.DeleteFunc(amendment.Writes, func(write amend.Write) bool { return reasons[write.Path] != "" })
	if len(amendment.Writes) == 0 {
		return owner.Nothing("no other file would change.")
	}
	return nil
}

// change sends the request, and says so if its result will not reach the other laptops by itself.
func (b Brain) change(ctx context.Context, view *history.View, request control.Request) (outcome string, err error) {
	switch err = b.do(ctx, request); {
	case err != nil || len(view.Config.Remotes) == 0:
	case b.pausedUntil() != nil:
		outcome = "This goes to your other laptops after the pause."
	case !b.Served():
		outcome = "The next `relic-sync sync` takes this to your other laptops."
	}
	return outcome, err
}
