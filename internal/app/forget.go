package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Match is an entry or a line that a file has now. Its Text is safe to print.
type Match = diary.Match

// Matches finds the entries and lines that have all the words, in every saved text file.
func (b Brain) Matches(words string) ([]Match, error) {
	return answer(b, func(view *history.View) ([]Match, error) { return diary.Matches(view, words) })
}

// SaveAndMatch is Matches after the guard has taken in the folder.
func (b Brain) SaveAndMatch(ctx context.Context, words string) ([]Match, error) {
	if err := b.capture(ctx); err != nil {
		return nil, err
	}
	return b.Matches(words)
}

// PlanForget removes those Matches of the words that have these ids, so that no old copy brings them back.
func (b Brain) PlanForget(ctx context.Context, words string, ids []string) (Plan, error) {
	return b.planAmendment(ctx, "Forget this, on every laptop?", func(p *Plan) (amend.Amendment, error) {
		matches, err := diary.Matches(p.view, words)
		if err != nil {
			return amend.Amendment{}, err
		}
		var chosen, spared []Match
		isChosen := history.Set(ids)
		for _, match := range matches {
			if isChosen[match.ID] {
				chosen = append(chosen, match)
			} else {
				spared = append(spared, match)
			}
		}
		if len(chosen) == 0 {
			return amend.Amendment{}, owner.Nothing("the brain no longer has that.")
		}
		p.note(Remark, "The history still has this text, here and on the remotes: forgetting keeps it from your agents' files, and erases nothing.")
		warnOfPins(p, chosen)
		return owner.Forget(p.view, chosen, spared)
	})
}

func warnOfPins(p *Plan, chosen []Match) {
	for _, pin := range profile.Pins(p.view.Rules) {
		if slices.ContainsFunc(chosen, func(m Match) bool { return m.Path == pin.Path && markdown.WordingOf([]byte(m.Text)).Has(pin.Text) }) {
			p.note(Warning, fmt.Sprintf(`This takes out words that you pinned in %s: "%s"`, pin.Path, plain.Excerpt(pin.Text)))
		}
	}
}
