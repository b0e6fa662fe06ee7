package app

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app/doctor"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Examine looks for all that keeps the brain from being safe and in sync, and changes nothing.
// While it tries the remotes, this process has the environment of the installed service.
func (b Brain) Examine(ctx context.Context) (doctor.Report, error) {
	observer, done := b.options.Observe()
	defer done()
	return doctor.Examine(ctx, b.store, &doctor.Probes{}, observer.Progress)
}

// ExamineAll is Examine for one brain after another. One that cannot be examined has that as its finding.
func (l Laptop) ExamineAll(ctx context.Context, each func(folder string, report doctor.Report)) error {
	brains, err := l.everyBrain()
	var probes doctor.Probes
	for _, b := range brains {
		observer, done := l.options.Observe()
		report, failure := doctor.Examine(ctx, b.store, &probes, observer.Progress)
		if done(); ctx.Err() != nil {
			return ctx.Err()
		} else if failure != nil {
			report = doctor.Report{{Topic: doctor.Folder, Level: doctor.Fault, Text: failure.Error()}}
		}
		each(b.store.Label(), report)
	}
	return err
}

// PlanRepair rebuilds a history in which Examine has found damage.
func (b Brain) PlanRepair() Plan {
	plan := Plan{Question: "Repair the history?", apply: func(ctx context.Context) (string, error) {
		observer, done := b.options.Observe()
		defer done()
		return "", control.Repair(ctx, b.store, observer)
	}}
	plan.list("A repair will:", []string{
		"- set the damaged history aside in " + b.store.Path + ", and keep it;",
		"- build a new one from the remotes that answer and what is sound in the old one;",
		"- merge in the brain's files as they are now.",
	})
	return plan
}

// PlanRebuild writes the history's files to the folder. It asks only if the folder is lost, and its place may have another use.
func (b Brain) PlanRebuild() (Plan, error) {
	lost, err := b.FolderLost()
	plan := Plan{apply: func(ctx context.Context) (string, error) {
		if err := b.do(ctx, control.Request{Op: control.Rebuild}); err != nil || !lost {
			return "", err
		}
		return b.Folder() + " is rebuilt from its history.", nil
	}}
	if doubt := doubtAboutRebuilding(b.Folder()); lost && doubt != "" {
		plan.note(Remark, doubt)
		plan.Question = "Rebuild the brain there?"
	}
	return plan, err
}

// doubtAboutRebuilding returns "" if the brain's place is plainly free.
func doubtAboutRebuilding(path string) string {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return filepath.Dir(path) + " is gone too. If it is on a disk that is unplugged, plug that in instead."
	}
	entries, _ := os.ReadDir(path)
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() != brain.OwnDir }) {
		return path + " has files, but is not marked as this brain. They will be united with the history, and reach every laptop."
	}
	return ""
}
