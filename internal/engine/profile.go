package engine

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// choice is a profile, and why it was chosen.
type choice struct{ profile, why string }

// ownProfile chooses for the folder at path with no remote in mind. current is nil unless the brain has a history.
func ownProfile(system disk.System, path, asked string, current *profile.Rules) (choice, error) {
	switch {
	case asked != "":
		return choice{asked, "you asked for it"}, nil
	case current != nil:
		return choice{current.Profile(), "it is the brain's"}, nil
	}
	var names []string
	dir, err := system.OpenDir(path)
	if err == nil {
		defer dir.Close()
		names, err = dir.Names(".")
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return choice{}, brain.NewProblem(brain.Inaccessible, path, fmt.Sprintf("cannot read %s: %v", path, err), "a brain must be a folder that you can read")
	}
	name, why := profile.Detect(path, names)
	return choice{name, why}, nil
}

func (j *joiner) ownProfile() (choice, error) {
	if j.setup.Found {
		return choice{j.setup.Profile, "its host keeps its memory there"}, nil
	}
	var current *profile.Rules
	if !j.Head().IsZero() {
		current = j.Rules()
	}
	return ownProfile(j.Store.System, j.Store.Brain, j.setup.Profile, current)
}

// chooseProfile takes the remote's, but for a host's home: any other profile would sync all of its conversations.
func (j *joiner) chooseProfile() (choice, error) {
	remote := j.remote
	own, err := j.ownProfile()
	takesTheirs := remote.rules != nil && (remote.guarded || j.setup.Profile == "" && j.Head().IsZero())
	if err != nil || !takesTheirs {
		return own, err
	}
	home, isHome := profile.HomeOf(own.profile)
	if !isHome || remote.rules.Profile() == own.profile {
		return choice{remote.rules.Profile(), "it is the remote's"}, nil
	}
	names, err := profile.TopNames(j.History.Tree(remote.tree))
	if looks, _ := profile.Detect("", names); err == nil && looks != own.profile {
		err = brain.NewProblem(brain.WouldExpose, j.Store.Brain,
			fmt.Sprintf("%s is %s, and the remote holds a brain with the %s profile, under which all of that folder would sync", j.Store.Brain, home, remote.rules.Profile()),
			"Nothing was changed; give it a remote of its own, or insist with --profile "+remote.rules.Profile())
	}
	return own, err
}

// refuseExposure stops a join under the remote's profile, if that would sync files which the folder's own keeps local.
func (j *joiner) refuseExposure() error {
	chosen, err := j.chooseProfile()
	if err != nil {
		return err
	}
	own, err := j.ownProfile()
	if err != nil || own.profile == chosen.profile {
		return err
	}
	if err := j.refuseLooser(own.profile, chosen.profile); err != nil {
		return err
	}
	var inventories [2]folder.Inventory
	for i, name := range []string{own.profile, chosen.profile} {
		rules, err := newRules(j.remote.rules, name, j.setup.Patterns)
		if err == nil {
			inventories[i], err = j.inventory(rules)
		}
		if err != nil {
			return err
		}
	}
	if exposed := inventories[1].SyncedBeyond(inventories[0]); len(exposed) > 0 {
		return brain.NewProblem(brain.WouldExpose, j.Store.Brain,
			fmt.Sprintf("the remote holds a brain with the %s profile, under which %s would sync, though %s keeps that local", chosen.profile, plain.Some(exposed), own.profile),
			"Nothing was changed; give this folder a remote of its own, add --ignore PATTERN to init, or insist with --profile "+chosen.profile)
	}
	return nil
}

// refuseLooser keeps a wrong name on a shared remote from costing a strict brain its rules.
func (j *joiner) refuseLooser(own, theirs string) error {
	rules, err := profile.Named(own)
	if err != nil || rules.Curates() || j.setup.Remote.Brain == "" {
		return err
	}
	inventory, err := j.inventory(rules)
	if err != nil || len(inventory.Synced) == 0 {
		return err
	}
	return brain.Refuse(j.Store.Brain,
		fmt.Sprintf("%s is a %s brain, and the remote's %s is another kind of memory (%s)", j.Store.Brain, own, j.setup.Remote.Brain, theirs),
		"Nothing was changed; pair it with one of its kind")
}

// inventory lists the folder as it is under rules that it need not have.
func (j *joiner) inventory(rules *profile.Rules) (folder.Inventory, error) {
	return folder.TakeInventory(j.Store.System, j.Store.Brain, folder.Scope{Rules: rules, Wanted: brain.MapTree{}, Blobs: j.History})
}

// newRules returns the rules with this profile and these ignore patterns, and otherwise those of base, which may be nil.
func newRules(base *profile.Rules, name string, patterns []string) (rules *profile.Rules, err error) {
	if base == nil {
		if base, err = profile.Named(name); err != nil {
			return nil, err
		}
	}
	text, err := profile.Edit(base.Encode(), name, patterns)
	if err != nil {
		return nil, err
	}
	return profile.Parse(text)
}

// Outlook is what init would make of a folder.
type Outlook struct {
	Profile, Why string
	folder.Inventory
}

// Foresee looks at the folder at path, which need not be set up, and at no remote. It changes nothing.
func Foresee(home state.Home, path string, setup Setup) (Outlook, error) {
	scope := folder.Scope{Wanted: brain.MapTree{}, Blobs: &brain.MemoryBlobs{}}
	store, err := home.Find(path)
	var view *history.View
	if err == nil {
		view, err = history.OpenView(store)
	} else if errors.Is(err, brain.NotSetUp) {
		err = home.CheckPlace(path)
	}
	if err != nil && !errors.Is(err, brain.NotSetUp) {
		return Outlook{}, err
	}
	if view != nil {
		defer view.Close()
		scope = folder.Scope{Rules: view.Rules, Wanted: view.Files(), Blobs: view.Repo}
	}
	chosen, err := ownProfile(home.System, path, setup.Profile, scope.Rules)
	if err != nil {
		return Outlook{}, err
	}
	if scope.Rules, err = newRules(scope.Rules, chosen.profile, setup.Patterns); err != nil {
		return Outlook{}, err
	}
	if err := refuseOverlap(home, path, scope.Rules); err != nil {
		return Outlook{}, err
	}
	inventory, err := folder.TakeInventory(home.System, path, scope)
	return Outlook{chosen.profile, chosen.why, inventory}, err
}
