package app

import (
	"bytes"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/snapshot"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// LogQuery chooses revisions. The zero LogQuery takes all.
type LogQuery struct {
	// Path is a file or folder that they changed, and Since a commit or a time.
	Path, Since string
	Limit       int
	// WithDetails fills in what each revision learned and dropped, and its Details. OnlyMemories does too, and leaves out
	// the revisions that did neither.
	WithDetails, OnlyMemories bool
	// Paused asks for the versions that were kept during pauses instead.
	Paused bool
}

// Log calls each with the revisions, newest first, as it reads them. An error from each ends it.
func (b Brain) Log(query LogQuery, each func(diary.Revision) error) error {
	return b.read(func(view *history.View) error {
		filter, err := b.logFilter(view, query)
		if err != nil {
			return err
		}
		revisions := diary.Log(view, filter)
		if query.Paused {
			revisions = diary.PausedLog(view, filter)
		}
		if query.WithDetails || query.OnlyMemories {
			index, err := new(diary.Index).Follow(view)
			if err != nil {
				return err
			}
			revisions = index.Detailed(revisions, filter.Path, query.OnlyMemories)
		}
		return forEach(revisions, query.Limit, each)
	})
}

func (b Brain) logFilter(view *history.View, query LogQuery) (filter diary.Filter, err error) {
	if filter.Path, err = b.knownPath(view, query.Path); err != nil || query.Since == "" {
		return filter, err
	}
	if span, err := when.Parse(query.Since, time.Now()); err == nil {
		filter.Since = span.Start.Truncate(time.Second)
		return filter, nil
	}
	start, err := snapshot.Find(view, query.Since, time.Now())
	if filter.After = start.Commit; query.Paused {
		filter.Since = start.Time
	}
	return filter, err
}

// Why finds the memories that have all the words, whether still in the brain, archived or removed, oldest first.
func (b Brain) Why(words string) ([]diary.Memory, error) {
	return answer(b, func(view *history.View) ([]diary.Memory, error) { return diary.Why(view, words) })
}

// Files lists the brain's files at or below dir, which is a path from its top.
func (b Brain) Files(dir string) ([]string, error) {
	return answer(b, func(view *history.View) ([]string, error) { return diary.Files(view.Files(), dir) })
}

// Contents is what a path holds: a file's Data, or the Files below a folder.
type Contents struct {
	Path  string
	Data  []byte
	Files []string
	// Masked is set for a file that is held back, or would be after its pause. Its credentials are masked for every reader, who may be an agent.
	Masked bool
}

// Show reads a file or folder as it was at a commit or a time, or as it is if at is "".
func (b Brain) Show(typed, at string) (Contents, error) {
	return answer(b, func(view *history.View) (Contents, error) { return b.show(view, typed, at) })
}

func (b Brain) show(view *history.View, typed, at string) (c Contents, err error) {
	if c.Path, err = b.knownPath(view, typed); err != nil {
		return c, err
	}
	then, err := snapshot.Find(view, at, time.Now())
	if err != nil {
		return c, err
	}
	tree := view.Repo.Tree(then.Tree)
	switch found, err := diary.Has(tree, c.Path); {
	case err != nil:
		return c, err
	case !found && at == "":
		return c, removedPath(view, c.Path)
	case !found:
		return c, diary.NotThen(c.Path, then.Label)
	}
	file, err := tree.File(c.Path)
	if err == nil && !file.Exists() {
		c.Files, err = diary.Files(tree, c.Path)
	} else if err == nil {
		c.Data, err = view.Repo.ReadBlob(file.ID)
	}
	_, isHeld := view.Held[c.Path]
	isHeld = isHeld && at == ""
	// A credential that was written during a pause is not held yet.
	wouldBeHeld := view.Config.HasPlainRemote() && view.PausedUntil != nil
	if at != "" && err == nil && view.Config.HasPlainRemote() {
		wouldBeHeld, err = view.IsPausedVersion(then.Commit)
	}
	if isHeld || wouldBeHeld {
		masked := secrets.Redact(c.Data, func(secrets.Finding) bool { return true })
		c.Data, c.Masked = masked, isHeld || !bytes.Equal(masked, c.Data)
	}
	return c, err
}
