package watcher

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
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
		c.checkAnnounces(dir)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.ENOTDIR):
		// Its parent announces when it returns or its mode changes.
	default:
		c.pollingReason = explainRefusal(err)
		c.outOfRoom = c.outOfRoom || isOutOfRoom(err)
	}
}

// checkAnnounces starts polling if a watched folder can change without an event.
func (c *coverage) checkAnnounces(dir string) {
	if kind := c.system.silentDisk(dir); kind != "" && c.pollingReason == "" {
		c.pollingReason = fmt.Sprintf("%q is on %s, which does not announce every change; keep the brain on a local disk "+
			"to have changes seen at once", dir, kind)
	}
	if c.system.budget > 0 {
		for _, entry := range list(dir) {
			c.checkOpenable(filepath.Join(dir, entry.Name()))
		}
	}
}

// checkOpenable starts polling for an entry that kqueue cannot open. At each change to its folder, fsnotify stops there
// without a word, and so misses the new files that sort after it.
func (c *coverage) checkOpenable(file string) {
	if c.system.budget == 0 || c.pollingReason != "" {
		return
	}
	if info, err := os.Stat(file); err == nil && info.Mode()&0o400 != 0 {
		return
	}
	if _, err := os.Lstat(file); err == nil {
		c.pollingReason = fmt.Sprintf("%q is a link to nothing or cannot be read, which hides the new files beside it; "+
			"remove it to have changes seen at once", file)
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
	c.unwatchOne(name)
	delete(c.folders[path.Dir(name)].children, name)
	delete(c.folders, name)
}

func (c *coverage) unwatchOne(name string) {
	if f := c.folders[name]; f.watched {
		f.watched = false
		c.watches--
		_ = c.source.Remove(c.absolute(name)) // Often the OS has dropped it already.
	}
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
