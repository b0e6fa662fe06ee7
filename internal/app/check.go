package app

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Check is what the guard would do with the folder. It is what `check --json` prints, so its fields are a promise.
type Check struct {
	Rejected int             `json:"rejected"`
	Changes  []CheckedChange `json:"changes"`
	Problems []brain.Problem `json:"problems"`
	// PausedUntil is set during a pause. The verdicts are then those of the moment at which it runs out.
	PausedUntil *time.Time `json:"paused_until"`
}

// Verdict is what the guard would do with one change.
type Verdict string

// The verdicts.
const (
	WouldAccept Verdict = "accept"
	WouldHold   Verdict = "hold"
	WouldReject Verdict = "reject"
)

// CheckedChange is a change that is not in the history yet.
type CheckedChange struct {
	Path    string       `json:"path"`
	Rule    profile.Rule `json:"rule"`
	Verdict Verdict      `json:"verdict"`
	Reason  string       `json:"reason,omitempty"`
	Advice  string       `json:"advice,omitempty"`
	Note    string       `json:"note,omitempty"`
	NotKept []string     `json:"not_kept,omitempty"`
	Copies  []string     `json:"copies,omitempty"`
	Secrets []Secret     `json:"secrets,omitempty"`

	// Headline and Details say the same to a person.
	Headline string   `json:"-"`
	Details  []string `json:"-"`
}

// Check judges the folder as it is, and changes nothing.
func (b Brain) Check() (Check, error) {
	check := Check{Changes: []CheckedChange{}, Problems: []brain.Problem{}, PausedUntil: b.pausedUntil()}
	err := b.preview(func(preview *intake.Preview) error {
		forecasts, problems, err := preview.Forecasts()
		check.Problems = append(check.Problems, problems...)
		for _, forecast := range forecasts {
			if check.Changes = append(check.Changes, checked(forecast)); forecast.Rejected {
				check.Rejected++
			}
		}
		return err
	})
	return check, err
}

func checked(forecast intake.Forecast) CheckedChange {
	change := CheckedChange{
		Path: forecast.Path, Rule: forecast.Rule, Verdict: WouldAccept, Reason: forecast.Reason, Advice: forecast.Advice,
		Note: forecast.Note, NotKept: forecast.NotKept, Copies: slices.Sorted(maps.Keys(forecast.Copies)), Secrets: forecast.Secrets,
		Headline: fmt.Sprintf("%s (%s)", forecast.Path, forecast.Rule),
	}
	if len(forecast.Secrets) > 0 {
		change.Verdict = WouldHold
	}
	if forecast.Rejected {
		rejection := history.NewRejection(forecast.Verdict, forecast.Old, forecast.New)
		change.Verdict, change.Headline, change.Details = WouldReject, rejection.Headline(), rejection.Details()
	} else if forecast.Note != "" {
		change.Details = []string{forecast.Note}
	}
	for _, secret := range forecast.Secrets {
		change.Details = append(change.Details, fmt.Sprintf("Line %d looks like a credential (%s), so the file would not sync", secret.Line, secret.Kind))
	}
	return change
}

// preview opens a guard that changes nothing, for as long as use runs.
func (b Brain) preview(use func(*intake.Preview) error) error {
	preview, err := intake.OpenPreview(b.store)
	if err == nil {
		defer preview.Close()
		err = use(preview)
	}
	return history.Advise(err)
}

// unwritable says which of the changes would not be made in the folder, and why. It is nil if the folder is away.
func (b Brain) unwritable(changes []brain.Change) (reasons map[string]profile.Reason, err error) {
	err = b.preview(func(preview *intake.Preview) error {
		reasons, err = preview.Unwritable(changes)
		return err
	})
	if errors.Is(err, brain.FolderAway) {
		return nil, nil
	}
	return reasons, err
}
