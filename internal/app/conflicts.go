package app

import (
	"cmp"
	"context"

	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// ConflictOf returns the conflict that the file at path is the copy in.
func ConflictOf(path string) (Conflict, error) {
	original, found := brain.ConflictCopyOf(path)
	if !found {
		original, found = brain.ArchivedVersionOf(path)
	}
	if !found {
		return Conflict{}, brain.Refuse(path, path+" is not another version of a file", "")
	}
	return Conflict{original, path}, nil
}

func (c Conflict) versions(view *history.View) (inUse, other brain.File, err error) {
	inUse, inUseErr := view.Files().File(c.Path)
	other, err = view.Files().File(c.Copy)
	return inUse, other, cmp.Or(inUseErr, err)
}

// ConflictSides reads the version in use, as Before, and the copy.
func (b Brain) ConflictSides(conflict Conflict) (Sides, error) {
	return answer(b, func(view *history.View) (Sides, error) {
		inUse, other, err := conflict.versions(view)
		if err != nil {
			return Sides{}, err
		}
		return sidesOf(view, inUse, other)
	})
}

// PlanChoose ends a conflict. The copy is removed, after it has replaced the version in use if takeCopy is set.
func (b Brain) PlanChoose(ctx context.Context, conflict Conflict, takeCopy bool) (Plan, error) {
	return b.planAmendment(ctx, "Keep that version, on every laptop?", func(p *Plan) (amend.Amendment, error) {
		inUse, other, err := conflict.versions(p.view)
		if err != nil || !other.Exists() {
			return amend.Amendment{}, cmp.Or[error](err, owner.Nothing("a version of "+conflict.Path+" has been chosen already."))
		}
		amendment := amend.Amendment{Subject: "Keep the version in use of " + conflict.Path, Writes: []amend.Write{{Path: conflict.Copy, Seen: other}}}
		if takeCopy {
			amendment.Subject = "Take the other version of " + conflict.Path
			amendment.Writes = append(amendment.Writes, amend.Write{Path: conflict.Path, Seen: inUse, Written: other})
		}
		return amendment, nil
	})
}
