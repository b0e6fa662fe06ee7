package replica

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/folder"
)

// pendingChanges lists what the folder lacks.
func (r *Replica) pendingChanges() ([]brain.Change, error) {
	wanted, err := r.history.Wanted(r.at)
	if err != nil || wanted == r.at.Folder {
		return nil, err
	}
	return r.history.Diff(r.at.Folder, wanted)
}

// apply writes what the folder lacks, and returns the paths to look at again: those that had changed and were left
// alone, and each .gitignore that it wrote.
func (r *Replica) apply(force map[string]bool, progress brain.Progress) (stale []string, err error) {
	pending, err := r.pendingChanges()
	if err != nil {
		return nil, err
	}
	unwritable, err := r.unwritable(pending)
	if err != nil {
		return nil, err
	}
	pending = slices.DeleteFunc(pending, func(change brain.Change) bool { return unwritable[change.Path] != "" })
	waiting, err := r.exposingGitignores(pending)
	if err != nil {
		return nil, err
	}
	if !r.now().Before(r.retryAt) {
		r.unwritten = nil
	}
	request := folder.ApplyRequest{Force: force, Blobs: r.history, Progress: progress}
	if len(r.unsettled) == 0 {
		request.Keep = profile.Folders(r.rules.Load())
	}
	done, changes, resting := brain.Edits{}, map[string]brain.Change{}, map[string]brain.Change{}
	for _, change := range pending {
		_, unsettled := r.unsettled[change.Path]
		switch {
		case change.Path == brain.RulesPath:
			done[change.Path] = change.New
		case slices.ContainsFunc(waiting, func(problem brain.Problem) bool { return problem.Path == change.Path }):
		case r.unwritten[change.Path] == change:
			resting[change.Path] = change
		case !unsettled:
			request.Changes, changes[change.Path] = append(request.Changes, change), change
		}
	}
	applied, err := r.folder.Apply(request)
	if err != nil {
		return nil, err
	}
	var made []brain.Change
	for _, path := range applied.Done {
		done[path], made = changes[path].New, append(made, changes[path])
	}
	r.rememberSwaps(made)
	r.watchingSlots = r.watchingSlots || len(request.Changes) > 0
	r.setProblems(r.board.unapplied, func(path string) bool { _, found := resting[path]; return !found }, append(waiting, applied.Problems...))
	if len(resting) == 0 {
		r.retryAt = r.now().Add(unwrittenRetry)
	}
	for _, problem := range applied.Problems {
		resting[problem.Path] = changes[problem.Path]
	}
	r.unwritten = resting
	return append(applied.Stale, gitignores(made)...), r.noteInFolder(done)
}
