package app

import (
	"cmp"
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
	// WithDetails fills in each revision's Details, for which its files have to be read.
	WithDetails bool
}

// Log calls each with the revisions, newest first, as it reads them. An error from each ends it.
func (b Brain) Log(query LogQuery, each func(diary.Revision) error) error {
	return b.read(func(view *history.View) error {
		filter, err := b.logFilter(view, query)
		if err != nil {
			return err
		}
		count := 0
		for revision, err := range diary.Log(view, filter) {
			if err == nil && query.WithDetails {
				revision.Details, err = diary.Details(view, revision)
			}
			if err == nil {
				err = each(revision)
			}
			if count++; err != nil || count == query.Limit {
				return err
			}
		}
		return nil
	})
}

func (b Brain) logFilter(view *history.View, query LogQuery) (filter diary.Filter, err error) {
	if filter.Path, err = b.knownPath(view, query.Path); err != nil || query.Since == "" {
		return filter, err
	}
	if span, isTime := when.Parse(query.Since, time.Now()); isTime {
		filter.Since = span.Start.Truncate(time.Second)
		return filter, nil
	}
	start, err := snapshot.Find(view, query.Since, time.Now())
	filter.After = start.Commit
	return filter, err
}

// Why finds the memories that have all the words, whether still in the brain, archived or removed, oldest first.
func (b Brain) Why(words string) (memories []diary.Memory, err error) {
	err = b.read(func(view *history.View) error {
		memories, err = diary.Why(view, words)
		return err
	})
	return memories, err
}

// Files lists the brain's files at or below dir, which is a path from its top.
func (b Brain) Files(dir string) (files []string, err error) {
	err = b.read(func(view *history.View) error {
		files, err = diary.Files(view.Files(), dir)
		return err
	})
	return files, err
}

// Contents is what a path holds: a file's Data, or the Files below a folder.
type Contents struct {
	Path  string
	Data  []byte
	Files []string
	// Masked is set for a file that is held back. Its credentials are masked for every reader, who may be an agent.
	Masked bool
}

// Show reads a file or folder as it was at a commit or a time, or as it is if at is "".
func (b Brain) Show(typed, at string) (contents Contents, err error) {
	err = b.read(func(view *history.View) error {
		if contents.Path, err = b.knownPath(view, typed); err != nil {
			return err
		}
		return contents.read(view, at)
	})
	return contents, err
}

func (c *Contents) read(view *history.View, at string) (err error) {
	then := snapshot.Snapshot{Tree: view.Current}
	if at != "" {
		if then, err = snapshot.Find(view, at, time.Now()); err != nil {
			return err
		}
	}
	tree := view.Repo.Tree(then.Tree)
	switch found, err := diary.Has(tree, c.Path); {
	case err != nil:
		return err
	case !found && at == "":
		return removedPath(view, c.Path)
	case !found:
		return diary.NotThen(c.Path, then.Label)
	}
	file, err := tree.File(c.Path)
	if err != nil || !file.Exists() {
		files, listErr := diary.Files(tree, c.Path)
		c.Files = files
		return cmp.Or(err, listErr)
	}
	c.Data, err = view.Repo.ReadBlob(file.ID)
	if _, held := view.Held[c.Path]; held && at == "" {
		c.Data, c.Masked = secrets.Redact(c.Data, func(secrets.Finding) bool { return true }), true
	}
	return err
}
