package replica

import (
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/engine/notebook"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/folder"
)

const (
	// failedRetry is how long a file that could not be written is left alone.
	failedRetry = 5 * time.Second
	// unfinishedRetry is the pause between two rounds that chase a file that keeps changing.
	unfinishedRetry = 200 * time.Millisecond
)

// applier writes to the folder what the position says that it lacks.
type applier struct {
	*position.Keeper
	intake   *intake.Intake
	notebook *notebook.Notebook
	paused   *versions
	// failed has the changes that the folder could not take, until retryAt.
	failed  map[string]brain.Change
	retryAt time.Time
	// unfinished is set if the last round gave up on a file that kept changing.
	unfinished bool
}

func (a *applier) retryNow() { a.failed = nil }

// due lists the times at which apply has work.
func (a *applier) due() (times []time.Time) {
	if len(a.failed) > 0 {
		times = append(times, a.retryAt)
	}
	if a.unfinished {
		times = append(times, a.Now().Add(unfinishedRetry))
	}
	return times
}

// apply writes what the folder lacks, and returns the paths to look at again: those that had changed and were left
// alone, and each .gitignore that it wrote.
func (a *applier) apply(force map[string]bool, progress brain.Progress) (again []string, err error) {
	pending, err := a.Pending()
	if err != nil {
		return nil, err
	}
	unwritable, err := a.Unwritable(pending)
	if err != nil {
		return nil, err
	}
	pending = slices.DeleteFunc(pending, func(change brain.Change) bool { return unwritable[change.Path] != "" })
	exposing, err := a.ExposingGitignores(pending)
	if err != nil {
		return nil, err
	}
	if !a.Now().Before(a.retryAt) {
		a.retryNow()
	}
	request := folder.ApplyRequest{Force: force, Blobs: a.History, Progress: progress}
	if !a.intake.IsWaiting() && !a.paused.isOn() {
		request.Keep = profile.Folders(a.Rules())
	}
	done, changes, failed := brain.Edits{}, map[string]brain.Change{}, map[string]brain.Change{}
	for _, change := range pending {
		switch {
		case change.Path == brain.RulesPath:
			done[change.Path] = change.New
		case slices.ContainsFunc(exposing, func(problem brain.Problem) bool { return problem.Path == change.Path }):
		case a.paused.changes[change.Path] != brain.Change{}:
		case a.failed[change.Path] == change:
			failed[change.Path] = change
		case !a.intake.Unfinished(change.Path):
			request.Changes, changes[change.Path] = append(request.Changes, change), change
		}
	}
	applied, err := a.Folder.Apply(request)
	if err != nil {
		return nil, err
	}
	var made []brain.Change
	for _, path := range applied.Done {
		done[path], made = changes[path].New, append(made, changes[path])
	}
	a.intake.Applied(request.Changes, made)
	a.notebook.SetApplied(failed, append(exposing, applied.Problems...))
	if len(failed) == 0 {
		a.retryAt = a.Now().Add(failedRetry)
	}
	for _, problem := range applied.Problems {
		failed[problem.Path] = changes[problem.Path]
	}
	a.failed = failed
	return append(applied.Stale, position.Gitignores(made)...), a.NoteInFolder(done)
}
