package watcher

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// folder is a folder that has been seen, watched or not.
type folder struct {
	watched  bool
	children map[string]bool
}

// watchTree watches a folder and all below it. Each watch goes in before the folder is listed, so a subfolder made
// meanwhile is either listed or announced.
func (c *coverage) watchTree(name string) {
	c.watchOne(name)
	if c.outOfRoom {
		return
	}
	entries := list(c.absolute(name))
	c.entries += len(entries)
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		if child := path.Join(name, entry.Name()); !c.ignored(child) {
			c.watchTree(child)
		}
	}
}

func (c *coverage) watchOne(name string) {
	f := c.remember(name)
	if f.watched {
		return
	}
	dir := c.absolute(name)
	switch err := c.add(dir); {
	case err == nil:
		f.watched = true
		c.watches++
		if kind := c.system.silentDisk(dir); kind != "" && c.pollingReason == "" {
			c.pollingReason = fmt.Sprintf("%q is on %s, which does not announce every change; keep the brain on a local disk "+
				"to have changes seen at once", dir, kind)
		}
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.ENOTDIR):
		// Its parent announces when it returns or its mode changes.
	default:
		c.pollingReason = explainRefusal(err)
		c.outOfRoom = c.outOfRoom || isOutOfRoom(err)
	}
}

func (c *coverage) remember(name string) *folder {
	f := c.folders[name]
	if f == nil {
		f = &folder{children: map[string]bool{}}
		c.folders[name] = f
		if name != "." {
			c.remember(path.Dir(name)).children[name] = true
		}
	}
	return f
}

func (c *coverage) unwatchTree(name string) {
	f := c.folders[name]
	if f == nil {
		return
	}
	for child := range f.children {
		c.unwatchTree(child)
	}
	if f.watched {
		c.watches--
		_ = c.source.Remove(c.absolute(name)) // Often the OS has dropped it already.
	}
	delete(c.folders[path.Dir(name)].children, name)
	delete(c.folders, name)
}

// lostWatches returns the folders that we take to be watched and the source does not.
func (c *coverage) lostWatches() (lost []string) {
	listed := c.source.WatchList()
	if len(listed) == c.watches {
		return nil
	}
	live := make(map[string]bool, len(listed))
	for _, dir := range listed {
		live[dir] = true
	}
	for name, f := range c.folders {
		if f.watched && !live[c.absolute(name)] {
			lost = append(lost, name)
		}
	}
	return lost
}

// list returns what can be read of a folder, in no order. The receiver's scan reports what cannot.
func list(dir string) []fs.DirEntry {
	// The trailing dot fails on a FIFO that took the folder's place, where a plain open would hang.
	file, err := os.Open(dir + string(os.PathSeparator) + ".")
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(-1)
	return entries
}
