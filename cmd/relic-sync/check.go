package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/spf13/cobra"
)

// checkReport is what `check --json` prints, so its fields are a promise.
type checkReport struct {
	Rejected int             `json:"rejected"`
	Changes  []checkedChange `json:"changes"`
	Problems []brain.Problem `json:"problems"`
}

// checkOutcome is what the guard would do with a change.
type checkOutcome string

const (
	wouldAccept checkOutcome = "accept"
	wouldHold   checkOutcome = "hold"
	wouldReject checkOutcome = "reject"
)

type checkedChange struct {
	Path    string           `json:"path"`
	Rule    profile.Rule     `json:"rule"`
	Verdict checkOutcome     `json:"verdict"`
	Reason  string           `json:"reason,omitempty"`
	Advice  string           `json:"advice,omitempty"`
	Note    string           `json:"note,omitempty"`
	NotKept []string         `json:"not_kept,omitempty"`
	Copies  []string         `json:"copies,omitempty"`
	Secrets []history.Secret `json:"secrets,omitempty"`

	// text says the same to a person: a headline, then details.
	text []string
}

func newCheckCommand(a *app) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "check",
		GroupID: groupEveryday,
		Short:   "Say what the guard would do with the folder as it is, and change nothing",
		Long: `Judge the changes that are not in the history yet, without committing or putting back any.

It exits 1 if anything would be rejected.`,
		Example: "  relic-sync check\n  relic-sync check --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			report, err := a.checkFolder()
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(a.out, report)
			} else {
				a.printCheck(report)
			}
			if report.Rejected > 0 && (err == nil || readerLeft(err)) {
				return errReported
			}
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, for programs")
	return command
}

func (a *app) checkFolder() (checkReport, error) {
	store, err := a.store()
	if err != nil {
		return checkReport{}, err
	}
	preview, err := intake.OpenPreview(store)
	if err != nil {
		return checkReport{}, err
	}
	defer preview.Close()
	forecasts, problems, err := preview.Forecasts()
	report := checkReport{Changes: []checkedChange{}, Problems: append([]brain.Problem{}, problems...)}
	for _, forecast := range forecasts {
		if report.Changes = append(report.Changes, newCheckedChange(forecast)); forecast.Rejected {
			report.Rejected++
		}
	}
	return report, err
}

func newCheckedChange(forecast intake.Forecast) checkedChange {
	change := checkedChange{
		Path: forecast.Path, Rule: forecast.Rule, Verdict: wouldAccept, Reason: forecast.Reason, Advice: forecast.Advice,
		Note: forecast.Note, NotKept: forecast.NotKept, Copies: slices.Sorted(maps.Keys(forecast.Copies)), Secrets: forecast.Secrets,
		text: []string{fmt.Sprintf("%s (%s)", forecast.Path, forecast.Rule)},
	}
	if forecast.Rejected {
		rejection := history.NewRejection(forecast.Verdict, forecast.Old, forecast.New)
		change.Verdict, change.text = wouldReject, append([]string{rejection.Headline()}, rejection.Details()...)
	} else if forecast.Note != "" {
		change.text = append(change.text, forecast.Note)
	}
	for _, secret := range forecast.Secrets {
		change.text = append(change.text, fmt.Sprintf("Line %d looks like a credential (%s), so the file would not sync", secret.Line, secret.Kind))
	}
	if len(forecast.Secrets) > 0 && !forecast.Rejected {
		change.Verdict = wouldHold
	}
	return change
}

func (a *app) printCheck(report checkReport) {
	styles := map[checkOutcome]colour{wouldAccept: green, wouldHold: yellow, wouldReject: red}
	for _, change := range report.Changes {
		fmt.Fprintln(a.out, a.paint(styles[change.Verdict], "would "+string(change.Verdict)), plain.Line(change.text[0]))
		for _, detail := range change.text[1:] {
			fmt.Fprintln(a.out, "  "+plain.Line(detail))
		}
	}
	for _, problem := range report.Problems {
		fmt.Fprintln(a.out, a.paint(yellow, "would skip"), plain.Line(problem.Path+": "+problem.Message))
	}
	if len(report.Changes) == 0 {
		fmt.Fprintln(a.out, "Nothing has changed since the guard last looked.")
		return
	}
	fmt.Fprintf(a.out, "%d of %s would be rejected. Nothing was changed.\n", report.Rejected, plain.Count(len(report.Changes), "change", "changes"))
}
