package watcher

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/fsnotify/fsnotify"
)

// coverage keeps a watch on every folder under the root, or says why it cannot.
type coverage struct {
	root    string
	ignored func(string) bool
	system  platform
	inbox   *inbox
	placement
}

// placement is one attempt to cover the root; a rebuild starts a new one.
type placement struct {
	identity rootIdentity
	source   source
	folders  map[string]*folder
	watches  int
	entries  int // files and folders seen
	spent    int // of the platform's budget

	pollingReason string // why events do not cover everything
	outOfRoom     bool   // a watch was refused for lack of room
	needsRebuild  bool   // only a rebuild and a scan can catch up
	folderMoved   bool   // a watched folder moved or went
}

func newCoverage(root string, ignored func(string) bool, system platform) *coverage {
	if absolute, err := filepath.Abs(root); err == nil {
		root = absolute
	}
	return &coverage{root: root, ignored: ignored, system: system, inbox: newInbox()}
}

func (c *coverage) close() {
	if c.source != nil {
		c.source.Close()
	}
	c.spend(-c.spent)
	c.placement = placement{}
}

// rebuild drops every watch and places them anew. What happens meanwhile is not reported.
func (c *coverage) rebuild() {
	if !c.reopen() {
		return
	}
	c.watchTree(".")
	if pollingReason := c.pollingReason; c.outOfRoom && c.reopen() {
		c.pollingReason = pollingReason
		c.watchMostActive()
	}
}

// refresh is the safety net's rebuild. Where each watched file is held open, the watches that are still wanted stay.
func (c *coverage) refresh() {
	if c.system.budget == 0 || c.source == nil {
		c.rebuild()
	} else {
		c.rebalance()
	}
}

func (c *coverage) reopen() bool {
	c.close()
	c.identity, c.folders = identify(c.root), map[string]*folder{}
	if c.identity.missing() || c.system.removable(c.identity.path) {
		return false
	}
	opened, err := c.system.open(c.identity.path, c.inbox)
	if err != nil {
		c.pollingReason = explainRefusal(err)
		return false
	}
	c.source = opened
	return true
}

// follow keeps the watches in step with an event, and returns its path if that is worth reporting.
func (c *coverage) follow(event fsnotify.Event) (name string, matters bool) {
	relative, err := filepath.Rel(c.identity.path, event.Name)
	if c.source == nil || err != nil || !isBelow(relative) {
		return "", false
	}
	name = filepath.ToSlash(relative)
	_, isFolder := c.folders[name]
	if event.Has(fsnotify.Create) {
		c.checkOpenable(event.Name)
	}
	switch {
	case isFolder && event.Op == fsnotify.Write:
		// Windows says this of a folder whenever an entry changes, and the entry has its own event.
		return "", false
	case name == ".":
		c.needsRebuild = true
		return "", false
	case c.ignored(name):
		return "", false
	}
	c.countOpenFiles(event)
	moved := event.Has(fsnotify.Create | fsnotify.Remove | fsnotify.Rename)
	if isFolder && moved {
		c.folderMoved = true
		c.unwatchTree(name)
	}
	if (isFolder || event.Has(fsnotify.Create)) && c.isFolder(name) {
		c.watchTree(name)
	}
	return name, true
}

func (c *coverage) needsRepair() bool { return c.needsRebuild || c.folderMoved }

// repair finds what gives no event: another root, and watches that the OS dropped or that a racing rename took
// along. It returns the folders that were unwatched for a while, or sets needsRebuild.
func (c *coverage) repair() (recovered []string) {
	// kqueue keeps the files of a moved folder open under their old names.
	if !c.identity.same(identify(c.root)) || c.folderMoved && c.system.budget > 0 {
		c.needsRebuild = true
	}
	c.folderMoved = false
	if c.needsRebuild || c.source == nil {
		return nil
	}
	for _, name := range c.lostWatches() {
		if name == "." {
			c.needsRebuild = true
			return nil
		}
		c.unwatchTree(name)
		if c.isFolder(name) {
			c.watchTree(name)
		}
		recovered = append(recovered, name)
	}
	return recovered
}

func (c *coverage) absolute(name string) string {
	return filepath.Join(c.identity.path, filepath.FromSlash(name))
}

func (c *coverage) isFolder(name string) bool {
	info, err := os.Lstat(c.absolute(name))
	return err == nil && info.IsDir()
}

func isBelow(relative string) bool {
	return relative != ".." && !strings.HasPrefix(relative, ".."+string(filepath.Separator))
}

// rootIdentity tells the folder we watch from another at the same path.
type rootIdentity struct {
	path string // without symbolic links
	info os.FileInfo
}

func identify(root string) rootIdentity {
	resolved, err := filepath.EvalSymlinks(root)
	if err != nil {
		resolved = root // Some Windows volumes cannot be resolved, yet work.
	}
	info, err := os.Stat(resolved)
	if err != nil || !info.IsDir() {
		return rootIdentity{}
	}
	os.SameFile(info, info) // Windows reads the file's id at the first comparison: make that now.
	return rootIdentity{resolved, info}
}

func (r rootIdentity) missing() bool { return r.info == nil }

func (r rootIdentity) same(other rootIdentity) bool {
	return r.path == other.path && (r.missing() || os.SameFile(r.info, other.info))
}
