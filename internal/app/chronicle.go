package app

import (
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Chronicle answers many questions about a brain's history quickly, and follows its head. It is safe for concurrent use.
type Chronicle struct {
	brain Brain
	mu    sync.Mutex
	index diary.Index
}

type (
	// Day counts the memories that were learned and dropped on one day.
	Day = diary.Day
	// DeletedFile is a file that the brain has no more, and the change that removed it.
	DeletedFile = diary.DeletedFile
)

// Chronicle reads nothing until it is asked.
func (b Brain) Chronicle() *Chronicle { return &Chronicle{brain: b} }

// TimelineQuery chooses a page of revisions. The zero TimelineQuery takes all.
type TimelineQuery struct {
	// Words must all be in one memory, or else in the change's summary and a path. Host signed a memory, and Machine made
	// the change. A revision then has only the memories that match. Before is the last commit of the page before.
	Words, Host, Machine, Before string
	Limit                        int
	// OnlyMemories leaves out the changes that learn and drop nothing.
	OnlyMemories bool
}

// Timeline returns revisions, newest first, and whether more follow.
func (c *Chronicle) Timeline(q TimelineQuery) (revisions []diary.Revision, more bool, err error) {
	return c.page(diary.Query{Words: q.Words, Host: q.Host, Machine: q.Machine, Limit: q.Limit, OnlyMemories: q.OnlyMemories}, q.Before)
}

// Versions is Timeline for the changes to one file or folder, whose path is from the brain's top.
func (c *Chronicle) Versions(path, before string, limit int) (revisions []diary.Revision, more bool, err error) {
	return c.page(diary.Query{Path: path, Limit: limit}, before)
}

func (c *Chronicle) page(query diary.Query, before string) (revisions []diary.Revision, more bool, err error) {
	if err := query.Before.UnmarshalText([]byte(before)); err != nil {
		return nil, false, misuse("%q is not the whole id of a change", before)
	}
	err = c.read(func(view *history.View, index *diary.Index) (err error) {
		revisions, more, err = index.Timeline(view, query)
		return err
	})
	return revisions, more, err
}

// Sources lists, sorted, the hosts and the laptops by which the timeline can be filtered.
func (c *Chronicle) Sources() (hosts, machines []string, err error) {
	err = c.read(func(_ *history.View, index *diary.Index) error {
		hosts, machines = index.Sources()
		return nil
	})
	return hosts, machines, err
}

// Activity returns the last days, today included, oldest first.
func (c *Chronicle) Activity(days int) (activity []Day, err error) {
	err = c.read(func(_ *history.View, index *diary.Index) error {
		activity = index.Activity(days, time.Now())
		return nil
	})
	return activity, err
}

// Deleted lists the files that were deleted, and not moved or brought back, newest first.
func (c *Chronicle) Deleted() (files []DeletedFile, err error) {
	err = c.read(func(view *history.View, index *diary.Index) (err error) {
		files, err = index.Deleted(view)
		return err
	})
	return files, err
}

// Learned finds a memory by its ID, and the whole id of the change that learned it. It is zero if there is none.
func (c *Chronicle) Learned(change, id string) (fact diary.Fact, err error) {
	commit, _ := brain.ParseID(change)
	err = c.read(func(_ *history.View, index *diary.Index) error {
		fact = index.Learned(commit, id)
		return nil
	})
	return fact, err
}

// Close frees what the chronicle holds in memory.
func (c *Chronicle) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.index = diary.Index{}
}

// read opens the history under the lock, so that the index never meets a head older than its own.
func (c *Chronicle) read(use func(*history.View, *diary.Index) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.brain.read(func(view *history.View) error {
		index, err := c.index.Follow(view)
		if err != nil {
			return err
		}
		return use(view, index)
	})
}
