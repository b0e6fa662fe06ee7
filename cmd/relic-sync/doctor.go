package main

import (
	"context"
	"fmt"

	"github.com/relic-sync/relic-sync/internal/app/doctor"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/spf13/cobra"
)

func newDoctorCommand(a *app) *cobra.Command {
	var repair bool
	command := &cobra.Command{
		Use:     "doctor",
		GroupID: groupSetup,
		Short:   "Check the history, the folder, the service and the remotes, and say how to fix them",
		Long: `Verify the whole history, try each remote as the service would, and look for what
else stops syncing or lets the brain out. Without --repair it changes nothing.

It exits 1 for damage or a fault that stops syncing. Advice and warnings alone exit 0.`,
		Example: "  relic-sync doctor\n  relic-sync doctor --repair",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.doctor(command.Context(), repair) },
	}
	command.Flags().BoolVar(&repair, "repair", false, "rebuild a damaged history from the remotes and the folder")
	return command
}

func (a *app) doctor(ctx context.Context, repair bool) error {
	store, err := a.store()
	if err != nil {
		return err
	}
	report, err := a.examine(ctx, store)
	if err == nil && repair {
		report, err = a.repair(ctx, store, report)
	}
	if err != nil {
		return err
	}
	if faults := report.Count(doctor.Fault); faults > 0 {
		fmt.Fprintf(a.out, "\n%s syncing.\n", plain.Count(faults, "problem stops", "problems stop"))
		return errReported
	}
	if warnings := report.Count(doctor.Exposure); warnings > 0 {
		fmt.Fprintf(a.out, "\nNothing stops syncing, but others may be able to read the brain (%s).\n", plain.Count(warnings, "warning", "warnings"))
	} else {
		fmt.Fprintln(a.out, "\nNothing stops syncing.")
	}
	return nil
}

// examine runs the checks and prints their findings.
func (a *app) examine(ctx context.Context, store state.Store) (doctor.Report, error) {
	home, err := state.DefaultHome()
	if err != nil {
		return nil, err
	}
	display := a.newDisplay()
	report, err := doctor.Examine(ctx, home, store, display.progress)
	if display.close(); err != nil {
		return nil, err
	}
	labels := map[doctor.Level]statusLine{
		doctor.Sound: {green, "ok"}, doctor.Advice: {yellow, "advice"}, doctor.Exposure: {red, "WARNING"},
		doctor.Fault: {red, "FAULT"}, doctor.Damage: {red, "DAMAGE"},
	}
	for _, finding := range report {
		label := labels[finding.Level]
		fmt.Fprintf(a.out, "%s %-8s %s\n", a.paint(label.style, fmt.Sprintf("%-8s", label.text)), finding.Topic, plain.Line(finding.Text))
		if finding.Fix != "" {
			fmt.Fprintf(a.out, "%17s Fix: %s\n", "", plain.Line(finding.Fix))
		}
	}
	return report, nil
}

// repair returns the findings as they are afterwards.
func (a *app) repair(ctx context.Context, store state.Store, report doctor.Report) (doctor.Report, error) {
	if report.Count(doctor.Damage) == 0 {
		fmt.Fprintln(a.out, "\nNo damage was found, so there is nothing to repair.")
		return report, nil
	}
	fmt.Fprintf(a.out, `
A repair will:
  - set the damaged history aside in %s, and keep it;
  - build a new one from the remotes that answer and what is sound in the old one;
  - merge in the brain's files as they are now.
`, plain.Line(store.Path))
	if err := a.confirm(ctx, "Repair the history?"); err != nil {
		return nil, err
	}
	display := a.newDisplay()
	err := control.Repair(ctx, store, display.observer())
	if display.close(); err != nil {
		return nil, err
	}
	fmt.Fprint(a.out, "\nAfter the repair:\n")
	return a.examine(ctx, store)
}
