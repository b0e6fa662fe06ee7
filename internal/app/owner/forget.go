package owner

import (
	"maps"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/statement"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Forget takes the chosen matches out of their files. spared are the others of the same search.
// Its subject does not repeat the words, since agents read the log too.
func Forget(view *history.View, chosen, spared []diary.Match) (amend.Amendment, error) {
	keys := map[string][]string{}
	for _, match := range chosen {
		keys[match.Path] = append(keys[match.Path], match.Key)
	}
	paths := slices.Sorted(maps.Keys(keys))
	amendment := amend.Amendment{
		Subject: "Forget " + plain.Count(len(chosen), "thing", "things") + " in " + plain.Some(paths), Forgets: reachOf(chosen, spared),
	}
	access := brain.Access{Blobs: view.Repo}
	for _, path := range paths {
		write, row, isChosen := amend.Write{Path: path, Seen: access.File(view.Files(), path)}, view.Rules.Row(path), history.Set(keys[path])
		left := statement.Read(row, path, access.Read(write.Seen.ID)).Without(func(s statement.Statement) bool { return isChosen[s.Key] })
		if !isSpent(row, path, left) {
			write.Written = amendment.Content(left, write.Seen.Executable)
		}
		amendment.Writes = append(amendment.Writes, write)
	}
	return amendment, access.Err
}

// reachOf is as wide as can be without taking in a statement that the owner spared.
func reachOf(chosen, spared []diary.Match) statement.Reach {
	reach, isChosen := statement.Notes, map[string]bool{}
	for _, match := range chosen {
		if isChosen[match.Key] = true; match.IsRecord {
			reach = statement.All
		}
	}
	for _, match := range spared {
		if isChosen[match.Key] && !match.IsRecord {
			return statement.Here
		} else if isChosen[match.Key] {
			reach = statement.Notes
		}
	}
	return reach
}

// isSpent reports whether a file that held one memory, as Claude Code's do, has only its front matter left.
func isSpent(row profile.Row, path string, left []byte) bool {
	return row.Removable && !row.Pinned && brain.IsMarkdown(path) &&
		!slices.ContainsFunc(markdown.Parse(left).Lines, func(line markdown.Line) bool { return !line.IsBlank() && line.Kind != markdown.FrontMatter })
}
