// Package owner plans the owner's changes. Each planner reads a view of the history and returns an amendment;
// none touches the folder or moves a ref.
package owner

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Nothing is the error of a plan that has nothing to do. Its text says why.
type Nothing string

func (n Nothing) Error() string { return string(n) }

// Effects lists what the writer would make of the amendment now, by path.
func Effects(view *history.View, amendment amend.Amendment) ([]brain.Change, error) {
	files := view.Files()
	edits, err := amendment.Resolve(view.Rules, view.Repo, files)
	if err != nil {
		return nil, err
	}
	if err := amend.AvoidCollisions(files, edits); err != nil {
		return nil, err
	}
	changes, err := brain.ChangesOf(files, edits)
	return slices.DeleteFunc(changes, func(change brain.Change) bool { return change.Old == change.New }), err
}

// filesAt returns the files at or below the paths, the rules aside.
func filesAt(tree brain.Tree, paths []string) (brain.Edits, error) {
	files := brain.Edits{}
	for _, path := range paths {
		err := tree.Walk(path, func(path string, file brain.File) error {
			files[path] = file
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	delete(files, brain.RulesPath)
	return files, nil
}

// isCarriedOut reports whether current has the lines that the write adds, and lacks those that it removes.
// Carrying it out again would double the lines of a log.
func isCarriedOut(blobs brain.Blobs, write amend.Write, current brain.File) (bool, error) {
	if current == write.Written {
		return true, nil
	}
	if !current.Exists() || !write.Written.Exists() || current == write.Seen || write.Seen.ID == write.Written.ID {
		return false, nil
	}
	versions, err := brain.ReadAll(blobs, write.Seen, write.Written, current)
	if err != nil {
		return false, err
	}
	if brain.IsMarkdown(write.Path) {
		// A line that has been reformatted since is still there.
		versions[2] = markdown.Respell(versions[2], versions[0])
	}
	seen, written, now := linesIn(versions[0]), linesIn(versions[1]), linesIn(versions[2])
	wanted, done := text.Match(seen, written), text.Match(seen, now)
	for i := range seen {
		if wanted[i] < 0 && done[i] >= 0 {
			return false, nil
		}
	}
	return text.OnlyAdds(unmatched(written, wanted), unmatched(now, done)), nil
}

func unmatched(lines []string, match []int) []string {
	var rest []string
	from := 0
	for _, at := range match {
		if at >= 0 {
			rest, from = append(rest, lines[from:at]...), at+1
		}
	}
	return append(rest, lines[from:]...)
}

func linesIn(data []byte) []string { return text.SplitAtLF(text.Of(data)) }

func linesOf(blobs brain.Blobs, files ...brain.File) ([][]string, error) {
	contents, err := brain.ReadAll(blobs, files...)
	versions := make([][]string, len(files))
	for i, data := range contents {
		versions[i] = linesIn(data)
	}
	return versions, err
}
