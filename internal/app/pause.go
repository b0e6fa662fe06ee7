package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/replica"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

const (
	// DefaultPause is how long a pause lasts unless the owner says otherwise.
	DefaultPause = time.Hour
	longestPause = 31 * 24 * time.Hour
)

// pausedUntil is nil unless a pause holds. It needs no history.
func (b Brain) pausedUntil() *time.Time {
	if duty, _ := b.store.Duty(); duty.IsPaused(time.Now()) {
		return &duty.PausedUntil
	}
	return nil
}

// PlanPause stops judging and syncing for this long from now, or makes a pause last that long.
func (b Brain) PlanPause(ctx context.Context, length time.Duration) (Plan, error) {
	if length <= 0 || length > longestPause {
		return Plan{}, misuse("a pause lasts from a second to 31 days; to stop for longer: relic-sync leave")
	}
	return b.saveAndPlan(ctx, func(p *Plan) error {
		until := state.PauseEnd(time.Now(), length)
		p.Subject, p.Question = "Pause the guard until "+when.Format(until), "Pause it?"
		if now := p.view.PausedUntil; now != nil && !now.Before(until) {
			return owner.Nothing("it is paused until " + when.Format(*now) + " already. To end that sooner: relic-sync resume")
		} else if now != nil {
			p.Subject, p.Question = "Extend the pause until "+when.Format(until), "Extend it?"
		}
		p.note(Remark, "While paused, nothing is put back or synced, whoever writes it, and every version is kept on this laptop.")
		p.apply = func(ctx context.Context) (string, error) {
			outcome := "When you are done, keep your changes with: relic-sync resume. If the time runs out first, the guard judges them as usual."
			if !b.Served() {
				outcome += " No service is running, so a version is kept only when you run: relic-sync sync"
			}
			return outcome, b.do(ctx, control.Request{Op: control.Pause, Length: length})
		}
		return nil
	})
}

// PlanResume ends a pause, and commits its net change, the Effects, as the owner's. What is written between the plan and
// Apply is not part of that, and is judged as usual.
func (b Brain) PlanResume(ctx context.Context) (Plan, error) {
	return b.saveAndPlan(ctx, func(p *Plan) error {
		if p.view.PausedUntil == nil {
			return notPaused(p.view)
		}
		changes, err := p.view.PausedChanges()
		if err != nil {
			return err
		}
		amendment := amend.Of(replica.PauseSubject(pathsOf(changes)), changes)
		request := control.Request{Op: control.EndPause, Amendment: amendment}
		p.apply = func(ctx context.Context) (string, error) { return "", b.do(ctx, request) }
		if len(changes) == 0 {
			p.note(Remark, "The pause leaves no change to keep.")
			return nil
		}
		p.Subject, p.Effects, p.Question = amendment.Subject, changes, "Keep this as yours, on every laptop?"
		p.apply = func(ctx context.Context) (string, error) { return b.change(ctx, p.view, request) }
		return cmp.Or(p.warnOfRemovals(), p.warnOfForgotten(), p.noteSecrets())
	})
}

// notPaused names the cure if the last pause ended in rejections that still stand.
func notPaused(view *history.View) error {
	for pause, err := range view.Repo.PastPauses() {
		if err != nil {
			return err
		}
		rejections, err := view.Repo.RecentRejections(view.Rejections, pause.End.Add(-time.Nanosecond), 1)
		if err != nil {
			return err
		}
		if len(rejections) > 0 && time.Since(pause.End) < recentAge {
			return owner.Nothing(fmt.Sprintf("the brain is not paused. The last pause has ended; to keep what was put back since: relic-sync accept --since %q",
				when.Format(pause.End)))
		}
		break
	}
	return owner.Nothing("the brain is not paused.")
}

func pathsOf(changes []brain.Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}

// warnOfRemovals names each folder of which no file is left, since a long list of Effects is cut short.
// A file that only moved does not count.
func (p *Plan) warnOfRemovals() error {
	arrived := map[brain.ID]bool{}
	for _, change := range p.Effects {
		arrived[change.New.ID] = true
	}
	files, err := diary.Files(p.view.Files(), "")
	if err != nil {
		return err
	}
	stays := map[string]bool{}
	for _, file := range files {
		for dir := file; dir != "."; {
			dir = path.Dir(dir)
			stays[dir] = true
		}
	}
	emptied, removed := map[string]int{}, 0
	for _, change := range p.Effects {
		if change.New.Exists() || arrived[change.Old.ID] {
			continue
		}
		removed++
		if dir := path.Dir(change.Path); !stays[dir] {
			for dir != "." && !stays[path.Dir(dir)] {
				dir = path.Dir(dir)
			}
			emptied[dir]++
		}
	}
	switch {
	case emptied["."] > 0:
		p.note(Warning, fmt.Sprintf("The whole brain has been emptied: this removes all of it, %s, on every laptop. "+
			"If that is a mistake, answer no and run: relic-sync restore --at %s", plain.Count(removed, "file", "files"), p.view.Stands.Head.Short()))
	case len(emptied) > 0:
		note := Note{Level: Warning, Text: fmt.Sprintf("This removes %s on every laptop, and leaves nothing of these folders:", plain.Count(removed, "file", "files"))}
		for _, dir := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(emptied))), func(a, b string) int { return emptied[b] - emptied[a] }) {
			note.Items = append(note.Items, fmt.Sprintf("%s/ (%s)", dir, plain.Count(emptied[dir], "file", "files")))
		}
		p.Notes = append(p.Notes, note)
	case removed > 1:
		p.note(Remark, fmt.Sprintf("This removes %d files on every laptop.", removed))
	}
	return nil
}

// noteSecrets says which of the Effects will be held.
func (p *Plan) noteSecrets() error {
	if !p.view.Config.HasPlainRemote() {
		return nil
	}
	var held []Secret
	for _, change := range p.Effects {
		secrets, err := p.view.Repo.AddedSecrets(change, p.view.Config.AllowedSecrets)
		if err != nil {
			return err
		}
		held = append(held, secrets...)
	}
	p.list("These look like credentials, so their files will be held back on this laptop:", history.Places(held))
	return nil
}

// notePause says which files a change by the owner takes out of a pause.
func (p *Plan) notePause() error {
	if p.view.PausedUntil == nil {
		return nil
	}
	changes, err := p.view.PausedChanges()
	paused := history.Set(pathsOf(changes))
	p.list("These were changed during the pause, and count as yours from now on, even if its time runs out:",
		slices.DeleteFunc(pathsOf(p.Effects), func(path string) bool { return !paused[path] }))
	return err
}
