package intake

import (
	"path"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// MayLose is false for a change whose verdict explains whatever it drops.
func (c Case) MayLose() bool {
	return !c.Verdict.OnlyAdds && c.Verdict.MovedTo == "" && !c.ByCheckout && !c.Finishes && c.Verdict.Result != c.Current
}

// setLossesApart returns the cases to commit now, and the paths of the losses that are left for a commit of their own,
// so that undoing them takes nothing else back.
func (in *Intake) setLossesApart(cases []Case) (now []Case, later []string, err error) {
	rules := in.Rules()
	if len(cases) < 2 || !rules.Curates() {
		return cases, nil, nil
	}
	var changes []brain.Change
	// What had the name of a new file, or of a folder above one, must go with that file's arrival.
	newFiles, aboveNewFiles := map[string]bool{}, map[string]bool{}
	for _, c := range cases {
		if c.MayLose() {
			changes = append(changes, brain.Change{Path: c.Path, Old: c.Current, New: c.Verdict.Result})
		}
		if !c.Current.Exists() {
			newFiles[c.Path] = true
			for dir := path.Dir(c.Path); dir != "."; dir = path.Dir(dir) {
				aboveNewFiles[dir] = true
			}
		}
	}
	losses, err := in.History.FindLosses(rules, changes)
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
		if isLoss[c.Path] || losesIdentity && c.Verdict.Rule == profile.Identity {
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
