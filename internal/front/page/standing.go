package page

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

const (
	// recentDays is how long a rejection asks for attention, as in status.
	recentDays  = 7
	longestName = 40
)

// shownBrain is a brain, with what the page keeps about it while it runs.
type shownBrain struct {
	app.Brain
	chronicle *app.Chronicle
	ahead     readAhead

	// acting is held while a change is made. outcomes has those that were, by the preview that they were confirmed on.
	acting sync.Mutex

	mu       sync.Mutex
	outcomes map[string]outcome
	last     *standing
}

// listBrains finds the brains afresh, since one may be set up or moved while the page is open.
func (p *Page) listBrains() ([]*shownBrain, error) {
	found, err := p.laptop.Brains()
	p.mu.Lock()
	defer p.mu.Unlock()
	var brains []*shownBrain
	for _, b := range found {
		key := b.ID() + b.Folder()
		if p.brains[key] == nil {
			p.brains[key] = &shownBrain{Brain: b, chronicle: b.Chronicle(), outcomes: map[string]outcome{}}
		}
		brains = append(brains, p.brains[key])
	}
	slices.SortFunc(brains, func(a, b *shownBrain) int { return strings.Compare(a.Folder(), b.Folder()) })
	return brains, err
}

func (b *shownBrain) close() {
	b.acting.Lock()
	defer b.acting.Unlock()
	b.ahead.running.Wait()
	b.chronicle.Close()
}

// standing is how a brain was doing at one pulse.
type standing struct {
	app.Status
	pulse string
	// refused are the recent rejections that were not accepted, newest first.
	refused []app.Rejection
}

// standingAt asks for the status, which looks at every file of the folder, only if the pulse has changed.
func (b *shownBrain) standingAt(pulse string) *standing {
	if last := b.lastStanding(); last != nil && last.pulse == pulse {
		return last
	}
	return b.freshStanding(pulse)
}

func (b *shownBrain) lastStanding() *standing {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.last
}

// freshStanding makes a problem of any failure, so that there is always something to show.
func (b *shownBrain) freshStanding(pulse string) *standing {
	status, err := b.Status()
	status.Brain = b.Folder()
	s := &standing{Status: status, pulse: pulse}
	if err == nil && len(status.Rejected) > 0 {
		s.refused, err = b.refusedSince(time.Now().AddDate(0, 0, -recentDays))
	}
	if err != nil {
		problem := brain.ProblemOf(err)
		problem.Path = b.Folder()
		s.Problems = append(s.Problems, problem)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.last = s
	return s
}

func (b *shownBrain) refusedSince(since time.Time) (refused []app.Rejection, err error) {
	enough := errors.New("the rest are older")
	err = b.OpenRejections(0, func(rejection app.Rejection) error {
		if rejection.Time.Before(since) {
			return enough
		}
		refused = append(refused, rejection)
		return nil
	})
	if errors.Is(err, enough) {
		err = nil
	}
	return refused, err
}

// name is the agent's, or else its folder's.
func (s *standing) name() string {
	for _, field := range s.CoreFields {
		if field.Field == string(profile.Name) && field.Value != "" {
			return plain.Cut(plain.Excerpt(strings.Trim(field.Value, "*_> ")), longestName)
		}
	}
	return filepath.Base(s.Brain)
}

// problems leaves out those that only say that a file is held back.
func (s *standing) problems() []brain.Problem {
	return slices.DeleteFunc(slices.Clone(s.Problems), func(problem brain.Problem) bool {
		return slices.ContainsFunc(s.Held, func(secret app.Secret) bool { return secret.Path == problem.Path })
	})
}

// heldFiles groups the held credentials by file.
func (s *standing) heldFiles() [][]app.Secret {
	return runsOf(s.Held, func(a, b app.Secret) bool { return a.Path == b.Path })
}

// lossesByChange groups the losses by commit, since that is what undo takes back.
func (s *standing) lossesByChange() [][]app.Loss {
	return runsOf(s.Losses, func(a, b app.Loss) bool { return a.Commit == b.Commit })
}

// waiting counts the cards of "Needs you".
func (s *standing) waiting() int {
	return len(s.problems()) + len(s.heldFiles()) + len(s.Conflicts) + len(s.lossesByChange()) + len(s.refused)
}

// tone is the colour of a state, as a class of the style sheet.
type tone string

const (
	good    tone = "good"
	caution tone = "caution"
	bad     tone = "bad"
	neutral tone = "neutral"
)

// verdict is the brain's state in a few words, and what that means.
func (s *standing) verdict(now time.Time) (tone tone, words, meaning string) {
	has := func(is func(app.RemoteStatus) bool) bool { return slices.ContainsFunc(s.Remotes, is) }
	switch {
	case s.Head.IsZero():
		return bad, "The history cannot be read", "Nothing is saved or synced until that is put right."
	case slices.ContainsFunc(s.Problems, func(p brain.Problem) bool { return p.Kind == brain.FolderAway }):
		return bad, "The folder is missing", "Its history is safe, and you can still read it here."
	case s.PausedUntil != nil:
		return caution, "Paused until " + clockOrDate(*s.PausedUntil, now), "Every version is kept on this laptop, but nothing is put back or sent."
	case !s.Running:
		return caution, "Not guarded right now", "Changes are not checked, saved or synced while the service is not running."
	case len(s.Remotes) == 0:
		return good, "Guarded, on this laptop only", "Every change is checked and saved."
	case has(func(r app.RemoteStatus) bool { return r.Error != "" }):
		return caution, "Guarded, but not syncing", "Every change is saved here, and is sent as soon as that works again."
	case len(s.Held) > 0:
		return caution, "Guarded, with a file held back", "A file with a credential stays on this laptop. The rest is synced."
	case has(func(r app.RemoteStatus) bool { return r.Ahead > 0 }):
		return good, "Guarded, and syncing", "The latest changes are on their way."
	}
	return good, "Guarded and in sync", "Every change is checked, saved and sent on."
}

// runsOf groups neighbours that belong together.
func runsOf[T any](items []T, together func(a, b T) bool) (runs [][]T) {
	start := 0
	for i := range items {
		if i+1 == len(items) || !together(items[i], items[i+1]) {
			runs, start = append(runs, items[start:i+1]), i+1
		}
	}
	return runs
}
