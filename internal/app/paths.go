package app

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"golang.org/x/text/unicode/norm"
)

// Absolute is filepath.Abs, but also expands ~, which shells leave alone after an = and on Windows.
func Absolute(path string) (string, error) {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		home, err := os.UserHomeDir()
		return filepath.Join(home, path[1:]), err
	}
	return filepath.Abs(path)
}

// addressPattern is narrower than what a remote may be, since a folder's name may have a colon.
var addressPattern = regexp.MustCompile(`^([A-Za-z][\w+]+://|[\w.-]+@[\w.-]+:)`)

// LocalPath is Absolute for a place that the user might confuse with a remote.
func LocalPath(path string) (string, error) {
	if addressPattern.MatchString(path) {
		return "", brain.NewProblem(Misuse, "", path+" is an address, where a file or folder belongs", "to join a remote: relic-sync init FOLDER --remote ADDRESS")
	}
	return Absolute(path)
}

// brainPath turns a path as the user typed it into a path of the brain ("" for all of it). A relative path is taken
// from the current folder if the options allow it and exists says that this finds something, else from the top.
func (b Brain) brainPath(typed string, exists func(path string) bool) (string, error) {
	full, err := Absolute(typed)
	if err != nil || typed == "" {
		return "", err
	}
	fromHere, inside := disk.Relative(b.Folder(), full)
	fromHere = norm.NFC.String(fromHere)
	if !filepath.IsLocal(typed) || strings.HasPrefix(typed, "~/") {
		if !inside {
			return "", brain.Refuse(typed, typed+" is outside the brain "+b.Folder(), "")
		}
		return fromHere, nil
	}
	fromTop := norm.NFC.String(filepath.ToSlash(filepath.Clean(typed)))
	if fromTop == "." {
		fromTop = ""
	}
	if b.options.FromCurrentFolder && inside && (fromHere == "" || exists(fromHere) || !exists(fromTop)) {
		return fromHere, nil
	}
	return fromTop, nil
}

// knownPath is brainPath for a path that the brain has or once had. It returns the path with an UnknownPath too.
func (b Brain) knownPath(view *history.View, typed string) (string, error) {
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
			if _, found, err = diary.LastChange(view, path); err == nil && !found {
				_, found, err = diary.LastPausedChange(view, path)
			}
			asked[path], failure = found, cmp.Or(failure, err)
		}
		return found
	}
	var name string
	for _, exists := range []func(string) bool{has, had} {
		var err error
		if name, err = b.brainPath(typed, exists); err != nil || exists(name) || failure != nil {
			return name, cmp.Or(err, failure)
		}
	}
	return name, brain.NewProblem(UnknownPath, name, "the history has no file or folder "+name, adviceOnPath(view, name))
}

// knownPaths is knownPath for each of the paths; none stands for the whole brain.
func (b Brain) knownPaths(view *history.View, typed []string) ([]string, error) {
	paths := make([]string, max(len(typed), 1))
	for i := range typed {
		var err error
		if paths[i], err = b.knownPath(view, typed[i]); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// knownFile is knownPath for a file that the brain has now.
func (b Brain) knownFile(view *history.View, typed string) (string, brain.File, error) {
	name, err := b.knownPath(view, typed)
	if err != nil {
		return "", brain.File{}, err
	}
	file, err := view.Files().File(name)
	if err != nil || file.Exists() {
		return name, file, err
	}
	if isFolder, err := diary.Has(view.Files(), name); err != nil || isFolder {
		return name, file, cmp.Or(err, brain.Refuse(name, typed+" is a folder", "name a file in it"))
	}
	return name, file, removedPath(view, name)
}

// removedPath is the error for a path that the brain had, and has no more.
func removedPath(view *history.View, name string) error {
	last, found, err := diary.LastChange(view, name)
	if err == nil && !found {
		return brain.Refuse(name, name+" was there only during a pause", "see its versions with: relic-sync log --paused "+diary.Quote(name))
	}
	cause := fmt.Sprintf("%s was removed in commit %s", name, last.Commit.Short())
	return cmp.Or(err, brain.Refuse(name, cause, "bring it back with: relic-sync restore "+diary.Quote(name)))
}

func adviceOnPath(view *history.View, name string) string {
	if brain.Within(name, brain.OwnDir) {
		return "for the rules, see: relic-sync rules"
	}
	for rejection := range view.Repo.Rejections(view.Rejections) { // The advice can do without what cannot be read.
		if rejection.Withheld && brain.Within(rejection.Path, name) {
			return "its versions were withheld; list them with: relic-sync rejected, or bring back the last with: relic-sync accept " + rejection.ID
		}
	}
	if _, err := os.Lstat(filepath.Join(view.Store.Brain, filepath.FromSlash(name))); err == nil {
		return "it is in the folder, but empty, ignored or not yet saved; see: relic-sync status"
	}
	wanted := path.Base(name)
	files, _ := diary.Files(view.Files(), "") // The advice can do without them.
	for _, other := range files {
		if base := path.Base(other); strings.EqualFold(base, wanted) || strings.EqualFold(base, wanted+".md") {
			return "did you mean " + other + "?"
		}
	}
	return "check its spelling"
}
