package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/app/snapshot"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// PlanAccept makes rejected writes after all. It fails if any of them cannot be made.
func (b Brain) PlanAccept(ctx context.Context, ids []string) (Plan, error) {
	return b.saveAndPlan(ctx, func(p *Plan) error {
		rejections, err := findRejections(p.view, ids)
		if err != nil {
			return err
		}
		amendment, refusals, err := owner.Accept(p.view, rejections)
		if err = errors.Join(append(refusals, err)...); err != nil {
			return err
		}
		return b.proposeAccept(p, amendment)
	})
}

// PlanAcceptSince makes, in one commit, all writes that were rejected since a time or a commit and are not accepted yet.
// It notes those that cannot be made, and goes on with the rest.
func (b Brain) PlanAcceptSince(ctx context.Context, since string) (Plan, error) {
	// Before the capture, so that "now" takes in what that rejects.
	start, err := answer(b, func(view *history.View) (time.Time, error) { return startOf(view, since) })
	if err != nil {
		return Plan{}, err
	}
	return b.saveAndPlan(ctx, func(p *Plan) error {
		var rejections []Rejection
		for rejection, err := range openRejections(p.view, start.Add(-time.Nanosecond)) {
			if err != nil {
				return err
			}
			rejections = append(rejections, rejection)
		}
		if len(rejections) == 0 {
			return owner.Nothing("no rejection since " + when.Format(start) + " is left to accept.")
		}
		slices.Reverse(rejections)
		amendment, refusals, err := owner.Accept(p.view, rejections)
		if err != nil {
			return err
		}
		for _, refusal := range refusals {
			p.note(Skipped, refusal.Error())
		}
		if len(amendment.Accepts) == 0 {
			return owner.Nothing("none of them can be accepted.")
		}
		p.note(Remark, "This overrules "+plain.Count(len(amendment.Accepts), "rejection", "rejections")+" since "+when.Format(start)+", whoever made the change.")
		return b.proposeAccept(p, amendment)
	})
}

// startOf returns the first second of a period, or the time of a commit.
func startOf(view *history.View, text string) (time.Time, error) {
	if span, err := when.Parse(text, time.Now()); err == nil {
		return span.Start.Truncate(time.Second), nil
	}
	if text == "" {
		return time.Time{}, misuse("say since when: %s", when.Examples)
	}
	then, err := snapshot.Find(view, text, time.Now())
	return then.Time, err
}

// proposeAccept asks nothing if no file would change, and then only records that the rejections are dealt with.
func (b Brain) proposeAccept(p *Plan, amendment amend.Amendment) error {
	var err error = owner.Nothing("the brain already has that change.")
	if len(amendment.Writes) > 0 {
		err = b.propose(p, "Accept it, on every laptop?", amendment)
	}
	nothing, changesNothing := errors.AsType[owner.Nothing](err)
	if !changesNothing || len(amendment.Accepts) == 0 {
		return err
	}
	p.note(Remark, "Nothing to change: "+string(nothing))
	p.apply = func(ctx context.Context) (string, error) {
		request := control.Request{Op: control.Amend, Amendment: amend.Amendment{Accepts: amendment.Accepts}}
		return "Marked " + plain.Count(len(amendment.Accepts), "rejection", "rejections") + " as accepted.", b.do(ctx, request)
	}
	return nil
}
