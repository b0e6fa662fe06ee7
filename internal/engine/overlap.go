package engine

import (
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// refuseOverlap keeps two guards off one file. A brain may lie in another only where that leaves all to its host,
// as a project's memory does in Claude Code's home.
func refuseOverlap(home state.Home, path string, rules *profile.Rules) error {
	refuse := func(why string) error {
		return brain.Refuse(path, path+" "+why, "give the brain a folder of its own, such as ~/relic/brain")
	}
	others, _ := home.Brains() // Find has reported a broken one that matters.
	for _, other := range others {
		if inner, inside := disk.Relative(other.Brain, path); inside && inner != "" && other.CheckFolder() == nil && !leavesToHost(other, inner) {
			return refuse("is inside the brain " + other.Brain + ", which already guards it")
		}
		if inner, inside := disk.Relative(path, other.Brain); inside && inner != "" && other.CheckFolder() == nil && rules.Local(inner, true) != profile.HostState {
			return refuse("holds the brain " + other.Brain + ", and two guards would undo each other's work")
		}
	}
	return nil
}

func leavesToHost(outer state.Store, folder string) bool {
	view, err := history.OpenView(outer)
	if err != nil {
		return false
	}
	defer view.Close()
	return view.Rules.Local(folder, true) == profile.HostState
}

// refuseOverlap goes by the folder's own profile: a remote's that would sync more is refused later.
func (j *joiner) refuseOverlap() error {
	own, err := j.ownProfile()
	if err != nil {
		return err
	}
	rules, err := profile.Named(own.profile)
	if err != nil {
		return err
	}
	return refuseOverlap(j.Store.Home(), j.Store.Brain, rules)
}
