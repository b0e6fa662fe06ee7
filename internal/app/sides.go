package app

import (
	"github.com/relic-sync/relic-sync/internal/app/compare"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Sides are two versions of a file, with their credentials hidden.
type Sides struct{ Before, After compare.Text }

func sidesOf(view *history.View, before, after brain.File) (Sides, error) {
	versions, err := brain.ReadAll(view.Repo, before, after)
	return Sides{compare.Read(versions[0]), compare.Read(versions[1])}, err
}

// Sides reads both versions of a change that the history or a rejection has.
func (b Brain) Sides(change brain.Change) (Sides, error) {
	return answer(b, func(view *history.View) (Sides, error) { return sidesOf(view, change.Old, change.New) })
}

// Sides reads both versions of one of the Effects.
func (p *Plan) Sides(effect brain.Change) (Sides, error) {
	return sidesOf(p.view, effect.Old, effect.New)
}

// Rejection finds one by the start of its id.
func (b Brain) Rejection(id string) (Rejection, error) {
	return answer(b, func(view *history.View) (Rejection, error) {
		found, err := findRejections(view, []string{id})
		if err != nil {
			return Rejection{}, err
		}
		return found[0], nil
	})
}
