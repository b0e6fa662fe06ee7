package disktest

import (
	"io/fs"
	"strings"
	"syscall"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// slot is where a folder keeps one name.
type slot struct {
	folder *node
	key    string
}

// place is a slot with the spelling that was asked for. The key "." is the folder itself.
type place struct {
	slot
	name string
}

func placeIn(folder *node, name string) (place, error) {
	return place{slot{folder, folder.mount.key(name)}, name}, folder.mount.checkName(name)
}

func (s slot) node() *node {
	if s.key == "." {
		return s.folder
	}
	return s.folder.entries[s.key].node
}

func (s slot) set(e entry) {
	if e.node == nil {
		delete(s.folder.entries, s.key)
	} else {
		s.folder.entries[s.key] = e
	}
}

// locate finds name below folder, following no link.
func locate(folder *node, name string) (place, error) {
	if err := disk.CheckLocal(name); err != nil {
		return place{}, err
	}
	for {
		part, rest, more := strings.Cut(name, "/")
		at, err := placeIn(folder, part)
		if err == nil {
			err = folder.allows(0o100)
		}
		if err != nil || !more {
			return at, err
		}
		if folder, name = at.node(), rest; folder == nil || !folder.mode.IsDir() {
			return place{}, syscall.ENOENT
		}
	}
}

func (n *node) allows(bit fs.FileMode) error {
	if n.mode&bit == 0 {
		return syscall.EACCES
	}
	return nil
}

// put changes one entry, and returns the step that undoes it.
func (d *Disk) put(at place, n *node) step {
	undo := step{at.slot, at.folder.entries[at.key]}
	at.set(entry{at.name, n})
	d.touch(at.folder)
	for _, moved := range []*node{n, undo.before.node} {
		if moved != nil {
			moved.changeTime = at.folder.changeTime
		}
	}
	return undo
}

func (d *Disk) link(at place, n *node) { d.pending = append(d.pending, edit{d.put(at, n)}) }

// hardLink names both slots in its edit, so that no later change to from can reach the disk before it.
func (d *Disk) hardLink(from, to place) {
	d.pending = append(d.pending, edit{{from.slot, from.folder.entries[from.key]}, d.put(to, from.node())})
}

func (d *Disk) create(at place, mode fs.FileMode) (*node, error) {
	if at.node() != nil {
		return nil, syscall.EEXIST
	}
	n := d.newNode(at.folder.mount, mode)
	d.link(at, n)
	return n, nil
}

func (d *Disk) remove(at place) error {
	switch n := at.node(); {
	case n == nil:
		return syscall.ENOENT
	case at.key == ".":
		return syscall.EINVAL
	case len(n.entries) > 0:
		return syscall.ENOTEMPTY
	}
	d.link(at, nil)
	return nil
}

func (d *Disk) rename(from, to place) error {
	moved, replaced := from.node(), to.node()
	switch {
	case moved == nil:
		return syscall.ENOENT
	case from.key == "." || to.key == "." || moved.holds(to.folder):
		return syscall.EINVAL
	case replaced == nil || from.slot == to.slot:
	case replaced == moved:
		return nil
	case replaced.mode.IsDir() != moved.mode.IsDir():
		return syscall.EISDIR
	case len(replaced.entries) > 0:
		return syscall.ENOTEMPTY
	}
	d.pending = append(d.pending, edit{d.put(from, nil), d.put(to, moved)})
	return nil
}

// holds reports whether other is n or a folder below it.
func (n *node) holds(other *node) bool {
	for _, e := range n.entries {
		if e.node.holds(other) {
			return true
		}
	}
	return n == other
}

func (d *Disk) exchange(a, b place) error {
	first, second := a.folder.entries[a.key], b.folder.entries[b.key]
	if first.node == nil || second.node == nil {
		return syscall.ENOENT
	}
	a.name, b.name = first.name, second.name
	d.pending = append(d.pending, edit{d.put(a, second.node), d.put(b, first.node)})
	return nil
}
