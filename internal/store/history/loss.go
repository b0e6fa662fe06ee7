package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

const (
	// shortestMemory is the fewest lines from which losing over one in lossShare is worth the owner's attention.
	shortestMemory, lossShare = 8, 4
	// firstRulesWithLosses is the rules version from which a commit's trailers list its losses.
	firstRulesWithLosses = 2
)

// Loss is a deletion, or a large cut in a memory file, that the guard accepted.
type Loss struct {
	Path string `json:"path"`
	// Commit and Time are not set in a Message.
	Commit brain.ID  `json:"commit"`
	Time   time.Time `json:"time"`
	// Lines counts the lines of text that went.
	Lines int `json:"lines"`
}

// FindLosses lists the losses among accepted changes, which must not include either end of a move.
func (h History) FindLosses(rules *profile.Rules, changes []brain.Change) ([]Loss, error) {
	if !rules.Curates() {
		return nil, nil
	}
	var losses []Loss
	for _, change := range changes {
		rule := rules.Row(change.Path).Rule
		isMemory := rule == profile.Curated || rule == profile.Journal || rule == profile.Identity
		if !change.Old.Exists() || change.New.Exists() && !isMemory || rules.Local(change.Path, false) != "" {
			continue
		}
		old, oldErr := h.ReadText(change.Old)
		next, err := h.ReadText(change.New)
		if err = cmp.Or(oldErr, err); err != nil {
			return nil, err
		}
		lines := markdown.Survive(markdown.LinesOf(markdown.Respell(old, next)), markdown.LinesOf(next))
		if isLargeCut := lines.Total >= shortestMemory && lossShare*lines.Lost() > lines.Total; isLargeCut || !change.New.Exists() {
			losses = append(losses, Loss{Path: change.Path, Lines: lines.Lost()})
		}
	}
	return losses, nil
}

// unexplained leaves out of a commit's changes the owner's, and the files that only moved.
func (m Message) unexplained(changes []brain.Change) []brain.Change {
	approved, arrived := Set(m.Approved), map[brain.ID]int{}
	for _, change := range changes {
		if !change.Old.Exists() {
			arrived[change.New.ID]++
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(change brain.Change) bool {
		if !change.New.Exists() && arrived[change.Old.ID] > 0 {
			arrived[change.Old.ID]--
			return true
		}
		return approved[change.Path] || !m.Repairs.IsZero()
	})
}

// deletions lists the files that a commit with these changes lost, scratch aside.
func (m Message) deletions(changes []brain.Change) (paths []string) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(change brain.Change) bool { return change.Old.Exists() && change.New.Exists() })
	if len(changes) == 0 {
		return nil
	}
	scratch, listed := Set(m.Scratch), map[string]bool{}
	for _, loss := range m.Losses {
		listed[loss.Path] = true
	}
	for _, change := range m.unexplained(changes) {
		if !change.New.Exists() && !scratch[change.Path] && (listed[change.Path] || m.Rules < firstRulesWithLosses) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// Losses lists, newest first, the losses since a time that have not been made good.
func (v *View) Losses(since time.Time) ([]Loss, error) {
	if !v.Rules.Curates() {
		return nil, nil
	}
	var all []Loss
	older := 0
	for commit, err := range v.Repo.Commits(v.Head) {
		if err != nil {
			return nil, err
		}
		if commit.Time.Before(since) {
			if older++; older == clockSlack {
				break
			}
		} else if len(commit.Parents) == 1 {
			losses, err := v.standingLosses(commit)
			if err != nil {
				return nil, err
			}
			all = append(all, losses...)
		}
	}
	return all, nil
}

func (v *View) standingLosses(commit gitstore.Commit) (standing []Loss, err error) {
	message := ParseMessage(commit.Message)
	if message.Rules < firstRulesWithLosses {
		changes, err := v.Repo.Changes(commit)
		if err != nil {
			return nil, err
		}
		if message.Losses, err = v.Repo.FindLosses(v.Rules, message.unexplained(changes)); err != nil {
			return nil, err
		}
	}
	for _, loss := range message.Losses {
		stands, err := v.isStillLost(commit, loss.Path)
		if err != nil {
			return nil, err
		}
		if stands {
			loss.Commit, loss.Time = commit.ID, commit.Time
			standing = append(standing, loss)
		}
	}
	return standing, nil
}

// isStillLost reports whether the brain lacks as much of the file, as it was before commit, as makes a loss.
func (v *View) isStillLost(commit gitstore.Commit, path string) (bool, error) {
	before, err := v.Repo.TreeOf(commit.Parents[0])
	if err != nil {
		return false, err
	}
	since := brain.Change{Path: path}
	if since.Old, err = v.Repo.Tree(before).File(path); err != nil {
		return false, err
	}
	if since.New, err = v.Files().File(path); err != nil || !since.New.Exists() {
		return true, err
	}
	losses, err := v.Repo.FindLosses(v.Rules, []brain.Change{since})
	return len(losses) > 0, err
}

// Set returns the paths of a trailer, to look up.
func Set(paths []string) map[string]bool {
	members := make(map[string]bool, len(paths))
	for _, path := range paths {
		members[path] = true
	}
	return members
}
