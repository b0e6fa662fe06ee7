package app

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Secret is where a credential is. It never has the value.
type Secret = history.Secret

const nothingHeld = owner.Nothing("no credential is held back.")

// Secrets lists the held credentials at or below the paths. With no path it lists all, and also the files that
// are waiting only because they were changed together with a held one.
func (b Brain) Secrets(typed []string) (held []Secret, waiting []string, err error) {
	err = b.read(func(view *history.View) error {
		held, err = b.heldAt(view, typed)
		for _, path := range slices.Sorted(maps.Keys(view.Held)) {
			if len(typed) == 0 && !slices.ContainsFunc(held, func(secret Secret) bool { return secret.Path == path }) {
				waiting = append(waiting, path)
			}
		}
		return err
	})
	return held, waiting, err
}

func (b Brain) heldAt(view *history.View, typed []string) ([]Secret, error) {
	paths, err := b.knownPaths(view, typed)
	if err != nil {
		return nil, err
	}
	held, err := view.Repo.HeldSecrets(view.Position, view.Config.AllowedSecrets)
	return slices.DeleteFunc(held, func(secret Secret) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return brain.Within(secret.Path, path) })
	}), err
}

// PlanRedact replaces the held credentials at or below the paths, or all of them, with pointers.
func (b Brain) PlanRedact(ctx context.Context, typed []string) (Plan, error) {
	return b.planAmendment(ctx, "Replace them?", func(p *Plan) (amend.Amendment, error) {
		held, err := b.heldAt(p.view, typed)
		if held = slices.DeleteFunc(held, Secret.IsRefused); err != nil || len(held) == 0 {
			return amend.Amendment{}, cmp.Or[error](err, nothingHeld)
		}
		return owner.Redact(p.view, held)
	})
}

// PlanAllow lets the held credentials at or below the paths, or all of them, through to the remotes.
func (b Brain) PlanAllow(ctx context.Context, typed []string) (Plan, error) {
	return b.saveAndPlan(ctx, func(p *Plan) error {
		chosen, err := b.heldAt(p.view, typed)
		if err != nil || len(chosen) == 0 {
			return cmp.Or[error](err, nothingHeld)
		}
		allowed := map[string]bool{}
		for _, secret := range chosen {
			allowed[secret.Fingerprint] = true
		}
		// A credential is allowed wherever it is, so the other files that have it are shown too.
		all, err := b.heldAt(p.view, nil)
		p.Secrets = slices.DeleteFunc(all, func(secret Secret) bool { return !allowed[secret.Fingerprint] })
		p.Subject, p.Question = "These will go to the remotes unencrypted, and stay in their history for good:", "Let them through?"
		p.apply = func(ctx context.Context) (string, error) {
			return b.change(ctx, p.view, control.Request{Op: control.AllowSecrets, Fingerprints: slices.Sorted(maps.Keys(allowed))})
		}
		return err
	})
}
