package app

import (
	"cmp"
	"context"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

type (
	// Match is an entry or a line that a file has now. Its Text is safe to print.
	Match = diary.Match
	// Search says what to find.
	Search = diary.Search
)

// Matches searches every saved text file.
func (b Brain) Matches(search Search) ([]Match, error) {
	return answer(b, func(view *history.View) ([]Match, error) { return diary.Matches(view, search) })
}

// SaveAndMatch is Matches after the guard has taken in the folder.
func (b Brain) SaveAndMatch(ctx context.Context, search Search) ([]Match, error) {
	if err := b.capture(ctx); err != nil {
		return nil, err
	}
	return b.Matches(search)
}

// PlanForget removes those Matches of the search that have these ids, or with none its Memory, so that no old copy brings them back.
func (b Brain) PlanForget(ctx context.Context, search Search, ids []string) (Plan, error) {
	return b.saveAndPlan(ctx, func(p *Plan) error {
		matches, err := diary.Matches(p.view, search)
		if err != nil {
			return err
		}
		var chosen, spared []Match
		isChosen := history.Set(ids)
		for _, match := range matches {
			if isChosen[match.ID] || len(ids) == 0 && match.IsMemory {
				chosen = append(chosen, match)
			} else {
				spared = append(spared, match)
			}
		}
		if len(ids) == 0 {
			p.list("These have the same words, and stay:", quoted(spared))
		}
		if len(chosen) == 0 {
			return owner.Nothing("the brain no longer has that.")
		}
		p.note(Remark, "The history still has this text, here and on any remote that it has reached: forgetting keeps it from your agents' files, and erases nothing.")
		amendment, err := owner.Forget(p.view, chosen, spared)
		if err != nil {
			return err
		}
		if err := b.propose(p, "Forget this, on every laptop?", amendment); err != nil {
			return err
		}
		return cmp.Or(p.warnOfGuarded(), p.warnOfFirstRelease())
	})
}

func quoted(matches []Match) (lines []string) {
	for _, match := range matches {
		lines = append(lines, match.Path+": "+plain.Excerpt(match.Text))
	}
	return lines
}

// warnOfGuarded names the pinned words and the core fields that the Effects take out.
func (p *Plan) warnOfGuarded() error {
	access := brain.Access{Blobs: p.view.Repo}
	for _, effect := range p.Effects {
		old, next := access.Read(effect.Old.ID), access.Read(effect.New.ID)
		for _, pin := range profile.Pins(p.view.Rules) {
			if pin.Path == effect.Path && markdown.WordingOf(old).Has(pin.Text) && !markdown.WordingOf(next).Has(pin.Text) {
				p.note(Warning, fmt.Sprintf(`This takes out words that you pinned in %s: "%s"`, pin.Path, plain.Excerpt(pin.Text)))
			}
		}
		if fields := p.view.Rules.Row(effect.Path).Core; len(fields) > 0 {
			template := markdown.ParseTemplate(access.Read(access.File(p.view.Files(), markdown.TemplatePath(effect.Path)).ID), old)
			for _, core := range markdown.Parse(old).CoreFields(fields, template) {
				if len(markdown.Parse(next).Missing(core, template)) > 0 {
					p.note(Warning, fmt.Sprintf(`This changes who your agent is: it takes out the %s in %s, or part of it: "%s"`,
						core.Field, effect.Path, plain.Excerpt(core.Text())))
				}
			}
		}
	}
	return access.Err
}

func (p *Plan) warnOfFirstRelease() error {
	laptops, err := knownLaptops(p.view)
	var names []string
	for _, laptop := range laptops {
		if laptop.Version == "" {
			names = append(names, laptop.Machine)
		}
	}
	if len(names) > 0 {
		p.note(Warning, "The first release of relic-sync lets forgotten text back in from an old copy. Upgrade it on: "+plain.Some(names))
	}
	return err
}

// warnOfForgotten names the forgotten text that the Effects bring back.
func (p *Plan) warnOfForgotten() error {
	if p.unforgets {
		return nil
	}
	revived, err := owner.Revived(p.view, p.Effects)
	if len(revived) > 0 {
		p.Notes = append(p.Notes, Note{Warning, "This brings back what you had the brain forget; relic-sync forget takes it out again:", revived})
	}
	return err
}
