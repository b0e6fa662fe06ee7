package status

import (
	"fmt"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

func (r *Report) addLocal(preview *intake.Preview) error {
	inventory, err := preview.Inventory()
	if err != nil {
		return err
	}
	r.Local = append(r.Local, inventory.Local...)
	left, err := preview.LeftToGit()
	r.Conflicts = slices.DeleteFunc(r.Conflicts, func(conflict Conflict) bool { return slices.Contains(left, conflict.Copy) })
	if len(left) > 0 {
		r.Advice = append(r.Advice, fmt.Sprintf("another laptop has other versions of files that Relic's clone supplies here, "+
			"and they are left to git pull: %s", plain.Some(left)))
	}
	return err
}

func (r *Report) addLosses(view *history.View, now time.Time) error {
	losses, err := view.Losses(now.Add(-RejectionAge))
	r.Losses = append(r.Losses, losses...)
	return err
}

// HermesAdvice is for those who set a Hermes home up before it had a profile of its own.
const (
	HermesAdvice = "this looks like a Hermes home, and its conversations and settings sync too"
	HermesCure   = "to sync only its memory and skills, run: relic-sync init --profile hermes"
)

// NeedsHermesProfile reports whether HermesAdvice applies.
func NeedsHermesProfile(view *history.View) (bool, error) {
	if view.Rules.Profile() != profile.Generic {
		return false, nil
	}
	names, err := profile.TopNames(view.Files())
	looks, _ := profile.Detect(view.Store.Brain, names)
	return looks == profile.Hermes, err
}

func (r *Report) adviseProfile(view *history.View) error {
	needed, err := NeedsHermesProfile(view)
	if needed {
		r.Advice = append(r.Advice, HermesAdvice+"; "+HermesCure)
	}
	return err
}
