package app

import (
	"cmp"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/app/compare"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/snapshot"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/hermes"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Place is what a path held at some moment: a file, a folder's Files, or nothing.
type Place struct {
	Files []string
	Text  compare.Text
	// Data is set only for a file that is not text.
	Data []byte
	// Since is how the file has changed from then to now.
	Since brain.Change
	// IsStore is set for a Hermes store, and IsHeld for a file that is held back.
	IsStore, IsHeld bool
}

// Browse is Show for a reader who follows links. The path is exact, from the top of the brain, and every credential is hidden.
func (b Brain) Browse(path, at string) (Place, error) {
	return answer(b, func(view *history.View) (place Place, err error) {
		if path != "" && brain.CheckPath(path) != nil {
			return place, nil
		}
		tree, err := treeAt(view, at)
		if err != nil {
			return place, err
		}
		then, thenErr := tree.File(path)
		now, err := view.Files().File(path)
		if err = cmp.Or(thenErr, err); err != nil {
			return place, err
		}
		if place.Since = (brain.Change{Path: path, Old: then, New: now}); !then.Exists() {
			place.Files, err = diary.Files(tree, path)
			slices.Sort(place.Files)
			return place, err
		}
		data, err := view.Repo.ReadBlob(then.ID)
		if place.Text = compare.Read(data); place.Text.Binary {
			place.Data = data
		}
		_, held := view.Held[path]
		place.IsStore, place.IsHeld = hermes.IsStore(view.Rules.Row(path).Store, data), held && at == ""
		return place, err
	})
}

func treeAt(view *history.View, at string) (brain.Tree, error) {
	if _, err := brain.ParseID(at); err == nil {
		commit, err := commitOf(view, at)
		return view.Repo.Tree(commit.Tree), err
	}
	then, err := snapshot.Find(view, at, time.Now())
	return view.Repo.Tree(then.Tree), err
}

// commitOf takes only a whole id, and so need not search a long history for it.
func commitOf(view *history.View, whole string) (gitstore.Commit, error) {
	if id, err := brain.ParseID(whole); err == nil {
		found, err := view.Repo.FindCommits(id.String())
		if err != nil {
			return gitstore.Commit{}, err
		}
		if len(found) > 0 {
			return view.Repo.ReadCommit(id)
		}
	}
	return gitstore.Commit{}, brain.NewProblem(UnknownPath, "", "this brain has no such version", "")
}

// Revision reads the commit with this whole id.
func (b Brain) Revision(id string) (diary.Revision, error) {
	return answer(b, func(view *history.View) (diary.Revision, error) {
		commit, err := commitOf(view, id)
		if err != nil {
			return diary.Revision{}, err
		}
		return diary.Describe(view, commit, "")
	})
}
