package diary

import (
	"errors"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Unsaved lists what was written at or below path since the guard last looked, and stages the bytes in the view.
// A folder that is gone has nothing unsaved.
func Unsaved(view *history.View, path string) ([]brain.Change, error) {
	state, err := view.Store.System.OpenDir(view.Store.Path)
	if err != nil {
		return nil, err
	}
	defer state.Close()
	changes, _, err := folder.New(folder.Options{System: view.Store.System, Path: view.Store.Brain, ID: view.Store.ID, State: state}).Scan(
		folder.ScanRequest{Known: view.Repo.Tree(view.Folder), Roots: []string{path}, Scope: folder.Scope{Rules: view.Rules, Wanted: view.Files(), Blobs: view.Repo}})
	if errors.Is(err, brain.FolderAway) {
		return nil, nil
	}
	return changes, err
}

// Since lists how the files at or below path differ from those of tree, unsaved writes included.
func Since(view *history.View, tree brain.ID, path string) ([]brain.Change, error) {
	unsaved, err := Unsaved(view, path)
	if err != nil {
		return nil, err
	}
	now, err := view.Repo.EditTree(view.Current, brain.EditsOf(unsaved))
	if err != nil {
		return nil, err
	}
	changes, err := view.Repo.Diff(tree, now)
	return slices.DeleteFunc(changes, func(change brain.Change) bool { return !brain.Within(change.Path, path) }), err
}
