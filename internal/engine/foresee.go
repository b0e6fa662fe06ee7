package engine

import (
	"errors"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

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
	inventory, err := folder.TakeInventory(home.System, path, scope)
	return Outlook{chosen.profile, chosen.why, inventory}, err
}
