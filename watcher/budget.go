package watcher

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

// overdraftPercent is how much of the budget may be spent before the watches are placed anew. The margin keeps that rare.
const overdraftPercent = 125

var errOverBudget = errors.New("over the budget of open files")

// add places one watch, if the budget has room for the files that it would hold open.
func (c *coverage) add(dir string) error {
	cost := 0
	if c.system.budget > 0 {
		if cost = 1 + len(list(dir)); int(c.system.held.Load())+cost > c.system.budget {
			return errOverBudget
		}
	}
	if err := c.source.Add(dir); err != nil {
		return err
	}
	c.spend(cost)
	return nil
}

// spend returns what all watchers hold now.
func (c *coverage) spend(cost int) int {
	c.spent += cost
	return int(c.system.held.Add(int64(cost)))
}

// countOpenFiles counts the files that come and go in watched folders.
func (c *coverage) countOpenFiles(event fsnotify.Event) {
	switch {
	case c.system.budget == 0:
	case event.Has(fsnotify.Create):
		c.needsRebuild = c.spend(1) > c.system.budget*overdraftPercent/100 || c.needsRebuild
	case event.Has(fsnotify.Remove | fsnotify.Rename):
		c.spend(-1)
	}
}

// activity is when a folder's own entries last changed.
type activity struct {
	folder string
	latest time.Time
	// cost is the descriptors that its watch holds.
	cost int
}

// watchMostActive spends what room there is on the root, then on the folders that changed last.
func (c *coverage) watchMostActive() {
	for _, active := range c.rank() {
		c.watchOne(active.folder)
	}
}

// rebalance ends as watchMostActive would, but touches only the watches that must come or go.
func (c *coverage) rebalance() {
	c.entries, c.pollingReason, c.outOfRoom = 0, "", false
	ranking := c.rank()
	room, kept := c.system.budget-int(c.system.held.Load())+c.spent, 0
	for _, active := range ranking {
		fits := active.cost <= room
		if fits {
			room -= active.cost
		}
		switch f := c.folders[active.folder]; {
		case f == nil || !f.watched:
		case fits:
			kept += active.cost
			c.checkAnnounces(c.absolute(active.folder))
		default:
			c.unwatchOne(active.folder)
		}
	}
	c.spend(kept - c.spent)
	for _, active := range ranking {
		c.watchOne(active.folder)
	}
}

func (c *coverage) rank() []activity {
	ranking := c.listActivity(".", nil)
	slices.SortStableFunc(ranking[1:], func(a, b activity) int { return b.latest.Compare(a.latest) })
	return ranking
}

func (c *coverage) listActivity(name string, found []activity) []activity {
	own := len(found)
	found = append(found, activity{folder: name, cost: 1})
	for _, entry := range list(c.absolute(name)) {
		c.entries++
		found[own].cost++
		child := path.Join(name, entry.Name())
		if c.ignored(child) {
			continue
		}
		if entry.IsDir() {
			found = c.listActivity(child, found)
		} else if info, err := entry.Info(); err == nil && info.ModTime().After(found[own].latest) {
			found[own].latest = info.ModTime()
		}
	}
	return found
}

func isOutOfRoom(err error) bool {
	return errors.Is(err, errOverBudget) || errors.Is(err, syscall.ENOSPC) ||
		errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

// explainRefusal says why the OS gives no events, and what to do about it.
func explainRefusal(err error) string {
	switch {
	case errors.Is(err, syscall.ENOSPC):
		return "this user's inotify watches are used up; raise the limit with " +
			"`sudo sysctl fs.inotify.max_user_watches=524288`, and keep it in /etc/sysctl.conf"
	case errors.Is(err, syscall.EMFILE) && runtime.GOOS == "linux":
		return "this user's inotify instances are used up; raise the limit with " +
			"`sudo sysctl fs.inotify.max_user_instances=1024`, and keep it in /etc/sysctl.conf"
	case isOutOfRoom(err):
		return "this system holds every watched file open and has room for only some, so the folders that changed " +
			"last are watched; to watch all, keep fewer files"
	default:
		return fmt.Sprintf("the system refused to watch it (%v); this is tried again every few minutes", err)
	}
}
