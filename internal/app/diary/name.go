package diary

import (
	"fmt"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
)

// Name is what a reader is shown for a path of a commit.
func Name(path string) string {
	if path == brain.RulesPath {
		return "the rules"
	}
	return plain.Line(path)
}

// Has reports whether tree has a file at or below path. The rules are no file of the brain.
func Has(tree brain.Tree, path string) (bool, error) {
	if path == "" || brain.Within(path, brain.OwnDir) {
		return path == "", nil
	}
	if file, err := tree.File(path); err != nil || file.Exists() {
		return err == nil, err
	}
	return tree.IsDir(path)
}

// Files lists the files of tree at or below path, which the rules are not one of.
func Files(tree brain.Tree, path string) (files []string, err error) {
	err = tree.Walk(path, func(name string, _ brain.File) error {
		if name != brain.RulesPath {
			files = append(files, name)
		}
		return nil
	})
	return files, err
}

// NotThen is the error for a path that the brain did not have at some moment.
func NotThen(path, moment string) error {
	return brain.Refuse(path, fmt.Sprintf("%s did not exist at %s", path, moment), "see when it did with: relic-sync log "+Quote(path))
}

// Quote makes a path one word of a suggested command.
func Quote(path string) string {
	if strings.ContainsAny(path, " \t\n'\"\\$`!*?[]{}()<>|&;#~") {
		return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	}
	return path
}
