package owner

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/origin"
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
	// pointers has, by index, the files that go, and so must leave it too.
	pointers := map[string][]string{}
	cut := func(name string) {
		write, row, isChosen := amend.Write{Path: name, Seen: access.File(view.Files(), name)}, view.Rules.Row(name), history.Set(keys[name])
		left := statement.Read(row, name, access.Read(write.Seen.ID)).Without(func(s statement.Statement) bool {
			return isChosen[s.Key] || slices.Contains(pointers[name], markdown.PointsTo(s.Text))
		})
		if !isSpent(row, name, left) {
			write.Written = amendment.Content(left, write.Seen.Executable)
		} else if index := path.Join(path.Dir(name), indexName); access.File(view.Files(), index).Exists() {
			pointers[index] = append(pointers[index], path.Base(name))
		}
		amendment.Writes = append(amendment.Writes, write)
	}
	var indexes []string
	for _, name := range paths {
		if path.Base(name) == indexName {
			indexes = append(indexes, name)
		} else {
			cut(name)
		}
	}
	for _, index := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(indexes, maps.Keys(pointers))))) {
		cut(index)
	}
	return amendment, access.Err
}

// indexName is the file in which Claude Code lists its memories.
const indexName = "MEMORY.md"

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

// Revived lists the forgotten statements that the changes bring back, each after its file. One that they only move is not.
func Revived(view *history.View, changes []brain.Change) (revived []string, err error) {
	from := map[brain.ID][]string{}
	for path, versions := range view.Store.Notes().Forgotten {
		for _, version := range versions {
			for _, id := range version.Keys {
				from[id] = append(from[id], path)
			}
		}
	}
	if len(from) == 0 {
		return nil, nil
	}
	type place struct {
		path string
		statement.Statement
	}
	var added []place
	leaves := map[string]bool{}
	for _, change := range changes {
		old, oldErr := view.Repo.ReadText(change.Old)
		next, err := view.Repo.ReadText(change.New)
		if err = cmp.Or(oldErr, err); err != nil {
			return nil, err
		}
		row := view.Rules.Row(change.Path)
		for _, s := range statement.Added(row, change.Path, next, old) {
			leaves[s.Key] = true
		}
		for _, s := range statement.Added(row, change.Path, old, next) {
			if paths := from[statement.ID(s.Key)]; slices.Contains(paths, change.Path) || len(paths) > 0 && origin.IsTelling(s.Key) {
				added = append(added, place{change.Path, s})
			}
		}
	}
	for _, s := range added {
		if !leaves[s.Key] {
			revived = append(revived, s.path+": "+plain.Excerpt(s.Text))
		}
	}
	return revived, nil
}

// keepForgotten takes what was forgotten after the commit out of the files as the reversal would leave them.
func (r *reversal) keepForgotten(commit brain.ID) error {
	later, err := r.view.Repo.Compare(r.view.Stands.Head, commit)
	if err != nil {
		return err
	}
	forgettings, err := r.view.Repo.Forgettings(later.Ours)
	if err != nil || len(forgettings) == 0 {
		return err
	}
	effects, err := Effects(r.view, r.Amendment)
	if err != nil {
		return err
	}
	access := brain.Access{Blobs: r.view.Repo}
	forgotten := statement.NewForgotten(&access, r.view.Rules, r.view.Files(), forgettings)
	named := map[brain.File]bool{{}: true}
	for _, write := range r.Writes {
		named[write.Written] = true
	}
	r.Writes = nil
	for _, effect := range effects {
		written := forgotten.Clear(effect.Path, effect.New)
		if written != effect.New {
			r.notes = append(r.notes, "What you had the brain forget since is left out of "+effect.Path+".")
		}
		if !named[written] {
			written = r.Content(access.Read(written.ID), written.Executable)
		}
		r.write(effect.Path, effect.Old, written)
	}
	return access.Err
}
