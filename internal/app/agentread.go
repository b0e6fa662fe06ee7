package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/compare"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/engine/replica"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// agentView is a history with the files that have become local, which stay in it, set apart.
type agentView struct {
	*history.View
	reader *position.Reader
}

// viewAsAgent is answer with an agentView.
func viewAsAgent[T any](b Brain, find func(agentView) (T, error)) (found T, err error) {
	view, err := history.OpenView(b.store)
	if err != nil {
		return found, err
	}
	reader, err := position.NewReader(view, time.Now)
	if err != nil {
		return found, err
	}
	defer reader.Close()
	return find(agentView{view, reader})
}

// readAsAgent first has the guard take in the folder, and words its error for the agent.
func readAsAgent[T any](ctx context.Context, a AgentBrain, find func(agentView) (T, error)) (T, error) {
	a.settle(ctx)
	found, err := viewAsAgent(a.brain, find)
	return found, forAgent(err)
}

// localAmong tells which of the paths are local now.
func (view agentView) localAmong(paths ...string) (isLocal func(path string) bool, err error) {
	files := make([]brain.Change, len(paths))
	for i, path := range paths {
		files[i].Path = path
		if files[i].Old, err = view.Files().File(path); err != nil {
			return nil, err
		}
	}
	locals, err := view.reader.Locals(files)
	return func(path string) bool { return locals[path] != "" }, err
}

// shown drops the items that are about a local file.
func shown[T any](view agentView, items []T, pathOf func(T) string) ([]T, error) {
	paths := make([]string, len(items))
	for i, item := range items {
		paths[i] = pathOf(item)
	}
	isLocal, err := view.localAmong(paths...)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(items, func(item T) bool { return isLocal(pathOf(item)) }), nil
}

// Standing says in a line how the brain is doing, and in further ones what needs the agent's attention.
func (a AgentBrain) Standing(ctx context.Context) (string, error) {
	return readAsAgent(ctx, a, func(view agentView) (string, error) {
		if err := view.Store.CheckFolder(); err != nil {
			return "", err
		}
		live, isRunning := control.Ask(view.Store)
		if !isRunning {
			live.Notes = view.Store.Notes()
		}
		standing := "It is guarded, and syncs by itself."
		switch {
		case view.PausedUntil != nil:
			standing = replica.PauseNotice(*view.PausedUntil)
		case len(view.Config.Remotes) == 0:
			standing = "It is guarded, and kept on this machine only."
		case !isRunning:
			standing = "It is guarded, but no service is running, so it may lack the latest from other machines."
		case slices.ContainsFunc(view.Config.Remotes, func(r state.Remote) bool { return live.Notes.Remotes[r.Name].Error != "" }):
			standing = notSynced
		}
		facts, factsErr := standingFacts(view.View)
		rejections, listErr := view.Repo.RecentRejections(view.Rejections, time.Now().Add(-recentAge), rejectionsListed)
		rejections, err := shown(view, rejections, func(r Rejection) string { return r.Path })
		if len(rejections) > 0 {
			facts += "Rejected and put back lately, newest first." + quotedNote + report(rejections, true)
		}
		return fmt.Sprintf("Its profile is %s. %s\n%s", plain.Line(view.Rules.Profile()), standing, facts), errors.Join(factsErr, listErr, err)
	})
}

// Search returns the entries and lines that have all the words, those of conversations and archives last.
// It may stop once it has enough.
func (a AgentBrain) Search(ctx context.Context, words string, enough int) ([]Match, error) {
	return readAsAgent(ctx, a, func(view agentView) ([]Match, error) {
		matches, err := diary.Matches(view.View, Search{Words: words, Enough: enough})
		if err != nil {
			return nil, err
		}
		var notes, records []Match
		for _, match := range matches {
			switch match.Key = ""; {
			case foundInCredential(match.Text, words):
			case match.IsRecord:
				records = append(records, match)
			default:
				notes = append(notes, match)
			}
		}
		return shown(view, append(notes, records...), func(match Match) string { return match.Path })
	})
}

// foundInCredential reports whether a word may have matched what is masked, which would give that away a letter at a time.
func foundInCredential(masked, words string) bool {
	hiddenEnd := strings.TrimPrefix(secrets.HiddenMark(""), "[")
	return (strings.Contains(masked, "${REDACTED_") || strings.Contains(masked, hiddenEnd)) &&
		slices.ContainsFunc(strings.Fields(strings.ToLower(words)), func(word string) bool { return !strings.Contains(strings.ToLower(masked), word) })
}

// Read returns a file's text, or the names of the files below a folder, a line each. "" is the whole brain.
func (a AgentBrain) Read(ctx context.Context, typed string) (string, error) {
	return readAsAgent(ctx, a, func(view agentView) (string, error) {
		path, err := a.pathOf(typed)
		if err != nil {
			return "", err
		}
		file, err := view.Files().File(path)
		files := []string{path}
		if err == nil && !file.Exists() {
			files, err = diary.Files(view.Files(), path)
		}
		if err == nil {
			files, err = shown(view, files, func(path string) string { return path })
		}
		if err != nil || len(files) == 0 && path != "" {
			return "", cmp.Or(err, noSuchFile)
		}
		if !file.Exists() {
			for i, name := range files {
				files[i] = plain.Line(name)
			}
			return strings.Join(files, "\n"), nil
		}
		data, err := view.Repo.ReadBlob(file.ID)
		if read := compare.Read(data); !read.Binary {
			return read.Content, err
		}
		return "", agentFault("that file is not text")
	})
}

// noSuchFile is the same for a local file, a link and a path that is not there.
var noSuchFile error = agentFault("the brain syncs no such file or folder; read it with no path to list its files")

func (a AgentBrain) pathOf(typed string) (string, error) {
	b := a.brain
	b.options.FromCurrentFolder = false
	path, err := b.brainPath(typed, func(string) bool { return false })
	if err != nil || path != "" && (brain.CheckPath(path) != nil || brain.Within(path, brain.OwnDir)) {
		return "", noSuchFile
	}
	return path, nil
}

// History returns the latest changes at or below a path, with their Details. With words, only those about a memory that has them.
func (a AgentBrain) History(ctx context.Context, typed, words string, limit int) ([]diary.Revision, error) {
	return readAsAgent(ctx, a, func(view agentView) ([]diary.Revision, error) {
		path, err := a.pathOf(typed)
		if err != nil {
			return nil, err
		}
		index, err := new(diary.Index).Follow(view.View)
		if err != nil {
			return nil, err
		}
		var listed []diary.Revision
		for query := (diary.Query{Path: path, Words: words, Limit: limit}); ; {
			revisions, more, err := index.Timeline(view.View, query)
			if err != nil {
				return nil, err
			}
			for _, revision := range revisions {
				isLocal, err := view.localAmong(revision.Paths...)
				if err != nil {
					return nil, err
				}
				query.Before = revision.Commit
				// What the owner had forgotten is not to be learned again from here.
				if rest, isFound := revision.Without(isLocal, words); isFound && revision.Message.Forgot == "" && (limit == 0 || len(listed) < limit) {
					rest.Learned = slices.DeleteFunc(slices.Clone(rest.Learned), func(fact diary.Fact) bool { return fact.Gone })
					listed = append(listed, rest)
				}
			}
			if !more || len(listed) == limit {
				return listed, nil
			}
		}
	})
}
