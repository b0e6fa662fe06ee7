package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/doctor"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/spf13/cobra"
)

func newDoctorCommand(c *cli) *cobra.Command {
	var repair bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the history, the folder, the service and the remotes, and say how to fix them",
		Long: `Verify the whole history, try each remote as the service would, and look for what
else stops syncing or lets the brain out. Without --repair it changes nothing.
With several brains and none chosen, it checks them all.

It exits 1 for damage or a fault that stops syncing. Advice and warnings alone exit 0.`,
		Example: "  relic-sync doctor\n  relic-sync doctor --repair",
		Args:    cobra.NoArgs,
		RunE: c.onLaptop(func(ctx context.Context, laptop app.Laptop, _ []string) error {
			if laptop.Several() && !repair {
				return c.doctorAll(ctx, laptop)
			}
			b, err := laptop.Brain()
			if err != nil {
				return err
			}
			return c.doctor(ctx, b, repair)
		}),
	}
	command.Flags().BoolVar(&repair, "repair", false, "rebuild a damaged history from the remotes and the folder")
	return command
}

func (c *cli) doctor(ctx context.Context, b app.Brain, repair bool) error {
	report, err := c.examine(ctx, b)
	if err == nil && repair {
		report, err = c.repair(ctx, b, report)
	}
	if err != nil {
		return err
	}
	return c.sumUp(report)
}

// doctorAll leaves out what is sound, and says once what several brains have in common.
func (c *cli) doctorAll(ctx context.Context, laptop app.Laptop) error {
	var all doctor.Report
	err := laptop.ExamineAll(ctx, func(folder string, report doctor.Report) {
		heading := c.paint(bold, plain.Line(folder))
		report = slices.DeleteFunc(report, func(finding doctor.Finding) bool { return finding.Level == doctor.Sound })
		fresh := slices.DeleteFunc(slices.Clone(report), func(finding doctor.Finding) bool { return slices.Contains(all, finding) })
		if repeated := len(report) - len(fresh); repeated > 0 {
			heading += ": " + plain.Count(repeated, "finding", "findings") + " as above"
		} else if len(report) == 0 {
			heading += ": ok"
		}
		fmt.Fprintln(c.out, heading)
		all = append(all, fresh...)
		for i := range fresh {
			fresh[i].Text, fresh[i].Fix = app.NameBrain(fresh[i].Text, folder), app.NameBrain(fresh[i].Fix, folder)
		}
		c.printFindings(fresh)
	})
	if err != nil {
		return err
	}
	return c.sumUp(all)
}

func (c *cli) sumUp(report doctor.Report) error {
	if faults := report.Count(doctor.Fault); faults > 0 {
		fmt.Fprintf(c.out, "\n%s syncing.\n", plain.Count(faults, "problem stops", "problems stop"))
		return errReported
	}
	if warnings := report.Count(doctor.Exposure); warnings > 0 {
		fmt.Fprintf(c.out, "\nNothing stops syncing, but others may be able to read the brain (%s).\n", plain.Count(warnings, "warning", "warnings"))
	} else {
		fmt.Fprintln(c.out, "\nNothing stops syncing.")
	}
	return nil
}

// examine runs the checks and prints their findings.
func (c *cli) examine(ctx context.Context, b app.Brain) (doctor.Report, error) {
	report, err := b.Examine(ctx)
	if err == nil {
		c.printFindings(report)
	}
	return report, err
}

func (c *cli) printFindings(report doctor.Report) {
	labels := map[doctor.Level]statusLine{
		doctor.Sound: {green, "ok"}, doctor.Advice: {yellow, "advice"}, doctor.Exposure: {red, "WARNING"},
		doctor.Fault: {red, "FAULT"}, doctor.Damage: {red, "DAMAGE"},
	}
	for _, finding := range report {
		label := labels[finding.Level]
		fmt.Fprintf(c.out, "%s %-8s %s\n", c.paint(label.style, fmt.Sprintf("%-8s", label.text)), finding.Topic, plain.Line(finding.Text))
		if finding.Fix != "" {
			fmt.Fprintf(c.out, "%17s Fix: %s\n", "", plain.Line(finding.Fix))
		}
	}
}

// repair returns the findings as they are afterwards.
func (c *cli) repair(ctx context.Context, b app.Brain, report doctor.Report) (doctor.Report, error) {
	if report.Count(doctor.Damage) == 0 {
		fmt.Fprintln(c.out, "\nNo damage was found, so there is nothing to repair.")
		return report, nil
	}
	fmt.Fprintln(c.out)
	if err := c.carryOut(ctx, b.PlanRepair(), nil); err != nil {
		return nil, err
	}
	fmt.Fprint(c.out, "\nAfter the repair:\n")
	return c.examine(ctx, b)
}
