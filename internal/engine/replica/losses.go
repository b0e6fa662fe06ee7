package replica

import (
	"fmt"
	"path"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// mayLose is false for a change whose verdict explains whatever it drops.
func (c judged) mayLose() bool {
	return !c.verdict.OnlyAdds && c.verdict.MovedTo == "" && !c.byCheckout && c.verdict.Result != c.current
}

// setLossesApart returns the cases to commit now, and the paths of the losses that are left for a commit of their own,
// so that undoing them takes nothing else back.
func (r *Replica) setLossesApart(cases []judged) (now []judged, later []string, err error) {
	rules := r.rules.Load()
	if len(cases) < 2 || !rules.Curates() {
		return cases, nil, nil
	}
	var changes []brain.Change
	// What had the name of a new file, or of a folder above one, must go with that file's arrival.
	newFiles, aboveNewFiles := map[string]bool{}, map[string]bool{}
	for _, c := range cases {
		if c.mayLose() {
			changes = append(changes, brain.Change{Path: c.Path, Old: c.current, New: c.verdict.Result})
		}
		if !c.current.Exists() {
			newFiles[c.Path] = true
			for dir := path.Dir(c.Path); dir != "."; dir = path.Dir(dir) {
				aboveNewFiles[dir] = true
			}
		}
	}
	losses, err := r.history.FindLosses(rules, changes)
	isLoss, losesIdentity := map[string]bool{}, false
	for _, loss := range losses {
		inTheWay := aboveNewFiles[loss.Path]
		for dir := path.Dir(loss.Path); dir != "."; dir = path.Dir(dir) {
			inTheWay = inTheWay || newFiles[dir]
		}
		isLoss[loss.Path] = !inTheWay
		losesIdentity = losesIdentity || rules.Row(loss.Path).Rule == profile.Identity
	}
	for _, c := range cases {
		// Whether an identity file may be replaced depends on the name in another, so they stay together.
		if isLoss[c.Path] || losesIdentity && c.verdict.Rule == profile.Identity {
			later = append(later, c.Path)
		} else {
			now = append(now, c)
		}
	}
	if len(now) == 0 {
		return cases, nil, err
	}
	return now, later, err
}

// announceReplacedIdentity says where an identity file's text is once a sync has replaced much of it. When an agent
// with no name gives way to a named one, that is a merge's doing, which status lists as no loss.
func (r *Replica) announceReplacedIdentity(before brain.ID, changes []brain.Change) error {
	rules := r.rules.Load()
	if !rules.Curates() {
		return nil
	}
	losses, err := r.history.FindLosses(rules, slices.DeleteFunc(slices.Clone(changes), func(change brain.Change) bool {
		return rules.Row(change.Path).Rule != profile.Identity
	}))
	for _, loss := range losses {
		r.events.send(Event{Kind: Note, Text: fmt.Sprintf("%s was replaced by another laptop's; to see this one's: relic-sync show %[1]s --at %s",
			loss.Path, before.Short())})
	}
	return err
}
