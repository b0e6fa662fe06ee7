package main

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// knownPath turns what the user typed into a path that the brain has or once had ("" for all of it).
func knownPath(view *history.View, typed string) (string, error) {
	var failure error
	has := func(path string) bool {
		found, err := diary.Has(view.Files(), path)
		failure = cmp.Or(failure, err)
		return found
	}
	asked := map[string]bool{}
	had := func(path string) bool {
		found, known := asked[path]
		if !known && !brain.Within(path, brain.OwnDir) {
			var err error
			_, found, err = diary.LastChange(view, path)
			asked[path], failure = found, cmp.Or(failure, err)
		}
		return found
	}
	if typed == "" {
		return "", usagef("an empty argument names no file")
	}
	var name string
	for _, exists := range []func(string) bool{has, had} {
		var err error
		if name, err = brainPath(view.Store, typed, exists); err != nil || exists(name) || failure != nil {
			return name, cmp.Or(err, failure)
		}
	}
	return name, unknownPath{name, adviceOnPath(view, name)}
}

// knownPaths is knownPath for each argument; with none it is the whole brain.
func knownPaths(view *history.View, typed []string) ([]string, error) {
	paths := make([]string, max(len(typed), 1))
	for i := range typed {
		var err error
		if paths[i], err = knownPath(view, typed[i]); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// knownFile is knownPath for a file that the brain has now.
func knownFile(view *history.View, typed string) (string, brain.File, error) {
	name, err := knownPath(view, typed)
	if err != nil {
		return "", brain.File{}, err
	}
	file, err := view.Files().File(name)
	if err != nil || file.Exists() {
		return name, file, err
	}
	if isFolder, err := diary.Has(view.Files(), name); err != nil || isFolder {
		return name, file, cmp.Or(err, fmt.Errorf("%s is a folder; name a file in it", typed))
	}
	return name, file, removedPath(view, name)
}

// removedPath is the error for a path that the brain had, and has no more.
func removedPath(view *history.View, name string) error {
	last, _, err := diary.LastChange(view, name)
	return cmp.Or(err, fmt.Errorf("%s was removed in commit %s; bring it back with: relic-sync restore %s", name, last.Commit.Short(), diary.Quote(name)))
}

// unknownPath is the error for a path that no commit has.
type unknownPath struct {
	path, advice string
}

func (e unknownPath) Error() string {
	return "the history has no file or folder " + e.path + "; " + e.advice
}

func adviceOnPath(view *history.View, name string) string {
	if brain.Within(name, brain.OwnDir) {
		return "for the rules, see: relic-sync rules"
	}
	if _, err := os.Lstat(filepath.Join(view.Store.Brain, filepath.FromSlash(name))); err == nil {
		return "it is in the folder, but empty, ignored or not yet saved; see: relic-sync status"
	}
	advice, wanted := "check its spelling", path.Base(name)
	_ = view.Files().Walk("", func(other string, _ brain.File) error {
		if base := path.Base(other); other != brain.RulesPath && (strings.EqualFold(base, wanted) || strings.EqualFold(base, wanted+".md")) {
			advice = "did you mean " + other + "?"
			return filepath.SkipAll
		}
		return nil
	})
	return advice
}
