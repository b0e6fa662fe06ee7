// Package disktest is a disk.System in memory, for tests that fail, cut off or interleave filesystem operations.
//
// The code under test gets a Process, whose hook sees each operation before it happens. The test plays the user
// through the Disk's own methods. Everything is safe for concurrent use.
package disktest

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Options configure a Disk. The zero value is a Linux disk on the real clock.
type Options struct {
	Personality Personality
	// Now stamps the files.
	Now func() time.Time
	// Tick is the granularity of times. If it is zero, no two changes get the same time, even if Now stands still.
	Tick time.Duration
}

// Disk is a tree of files with inodes, owned by one ordinary user.
type Disk struct {
	options Options

	mu        sync.Mutex
	root      *node
	lastInode uint64
	lastTime  int64
	// cuts counts the power cuts of the whole disk; a Process does not outlive one.
	cuts int
	// pending and dirty are what a power cut can take back.
	pending []edit
	dirty   map[*node]bool
}

type node struct {
	inode               uint64
	mode                fs.FileMode
	modTime, changeTime int64
	mount               *mount
	// data and synced may share memory with each other and with clones, so they are never overwritten in place.
	data, synced []byte
	entries      map[string]entry
	// openFiles counts all that have it open, and writers the Held among them.
	openFiles, writers int
	evicted            bool
}

type entry struct {
	name string
	node *node
}

type mount struct {
	Personality
	path   string
	device uint64
}

// New returns a disk that holds only the folder "/".
func New(options Options) *Disk {
	if options.Now == nil {
		options.Now = time.Now
	}
	d := &Disk{options: options, dirty: map[*node]bool{}}
	d.root = d.newNode(&mount{options.Personality, "/", 1}, fs.ModeDir|0o755)
	return d
}

// OpenDir implements disk.System for code that needs no hook.
func (d *Disk) OpenDir(path string) (disk.Dir, error) { return d.Process(nil).OpenDir(path) }

// Mount makes a new folder that is a filesystem of its own, with its own personality and power supply.
func (d *Disk) Mount(path string, personality Personality) error {
	return d.asUser("mount", path, true, func(at place) error {
		if at.node() != nil {
			return syscall.EEXIST
		}
		d.link(at, d.newNode(&mount{personality, path, d.lastInode + 1}, fs.ModeDir|0o755))
		return nil
	})
}

// Clone copies the disk, unsynced state included, but not its processes and open files.
func (d *Disk) Clone() *Disk {
	d.mu.Lock()
	defer d.mu.Unlock()
	clone := &Disk{options: d.options, lastInode: d.lastInode, lastTime: d.lastTime, dirty: map[*node]bool{}}
	copies := cloner{}
	clone.root = copies.of(d.root)
	for n := range d.dirty {
		clone.dirty[copies.of(n)] = true
	}
	for _, e := range d.pending {
		steps := slices.Clone(e)
		for i, s := range steps {
			steps[i].folder, steps[i].before.node = copies.of(s.folder), copies.of(s.before.node)
		}
		clone.pending = append(clone.pending, steps)
	}
	return clone
}

type cloner map[*node]*node

func (c cloner) of(n *node) *node {
	if n == nil || c[n] != nil {
		return c[n]
	}
	copied := *n
	c[n] = &copied
	copied.data, copied.openFiles, copied.writers, copied.entries = slices.Clip(n.data), 0, 0, maps.Clone(n.entries)
	for key, e := range copied.entries {
		copied.entries[key] = entry{e.name, c.of(e.node)}
	}
	return &copied
}

func (d *Disk) now() int64 {
	if d.options.Tick > 0 {
		return d.options.Now().Truncate(d.options.Tick).UnixNano()
	}
	d.lastTime = max(d.lastTime+1, d.options.Now().UnixNano())
	return d.lastTime
}

func (d *Disk) newNode(on *mount, mode fs.FileMode) *node {
	d.lastInode++
	n := &node{inode: d.lastInode, mode: on.mode(mode), mount: on}
	if mode.IsDir() {
		n.entries = map[string]entry{}
	}
	d.touch(n)
	return n
}

func (d *Disk) touch(n *node) {
	n.modTime = d.now()
	n.changeTime = n.modTime
}

func (d *Disk) write(n *node, data []byte, offset int) {
	if offset < len(n.data) {
		n.data = slices.Clone(n.data)
	} else {
		n.data = append(n.data, make([]byte, offset-len(n.data))...)
	}
	n.data = append(n.data, data[copy(n.data[offset:], data):]...)
	d.dirty[n] = true
	d.touch(n)
}

func (n *node) info(name string) disk.Info {
	return disk.Info{
		Name: name, Mode: n.mode, Size: int64(len(n.data)), Inode: n.inode, Evicted: n.evicted,
		ModTime: n.modTime, ChangeTime: n.changeTime,
	}
}

// absolute also takes what filepath.Join makes of a test's path on Windows.
func absolute(name string) string {
	return path.Join("/", filepath.ToSlash(strings.TrimPrefix(name, filepath.VolumeName(name))))
}

// follow finds the node at an absolute path, through symbolic links.
func (d *Disk) follow(name string, hops int) (*node, error) {
	n, walked := d.root, "/"
	for part := range strings.SplitSeq(name[1:], "/") {
		if part == "" {
			break
		}
		if n = n.entries[n.mount.key(part)].node; n == nil || hops == 0 {
			return nil, syscall.ENOENT
		}
		if n.mode&fs.ModeSymlink != 0 {
			target := string(n.data)
			if !path.IsAbs(target) {
				target = path.Join(walked, target)
			}
			var err error
			if n, err = d.follow(target, hops-1); err != nil {
				return nil, err
			}
		}
		walked = path.Join(walked, part)
	}
	return n, nil
}

const maxHops = 8
