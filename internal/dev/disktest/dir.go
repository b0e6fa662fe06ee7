package disktest

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"syscall"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// dir is a disk.Dir that stays with its folder if that is moved.
type dir struct {
	process *Process
	node    *node
	path    string
	closed  bool
}

func (d *dir) locate(name string) (place, error) {
	if d.closed {
		return place{}, fs.ErrClosed
	}
	return locate(d.node, name)
}

// existing runs action on the node at name.
func (d *dir) existing(kind Kind, name string, action func(*node) error) error {
	return d.process.do(Op{Kind: kind, Path: path.Join(d.path, name)}, func() error {
		at, err := d.locate(name)
		if err != nil {
			return err
		}
		if at.node() == nil {
			return syscall.ENOENT
		}
		return action(at.node())
	})
}

// changing runs an action that adds or removes name.
func (d *dir) changing(kind Kind, name string, action func(place) error) error {
	return d.process.do(Op{Kind: kind, Path: path.Join(d.path, name)}, func() error {
		at, err := d.locate(name)
		if err != nil {
			return err
		}
		// A name that is taken, or already gone, is reported before a folder that is read-only.
		if err := at.folder.allows(0o200); err != nil && (at.node() != nil) == (kind == Remove) {
			return err
		}
		return action(at)
	})
}

func (d *dir) moving(kind Kind, from, to string, action func(from, to place) error) error {
	return d.process.do(Op{kind, path.Join(d.path, from), path.Join(d.path, to)}, func() error {
		source, sourceErr := d.locate(from)
		target, targetErr := d.locate(to)
		if err := cmp.Or(sourceErr, targetErr); err != nil {
			return err
		}
		if source.folder.mount != target.folder.mount {
			return syscall.EXDEV
		}
		if source.node() == nil {
			return syscall.ENOENT
		}
		if err := cmp.Or(source.folder.allows(0o200), target.folder.allows(0o200)); err != nil {
			return err
		}
		return action(source, target)
	})
}

func (d *dir) Open(name string) (opened disk.File, err error) {
	err = d.existing(Open, name, func(n *node) error {
		if !n.mode.IsRegular() {
			return disk.ErrNotRegular
		}
		if err := n.allows(0o400); err != nil {
			return err
		}
		opened = d.open(n, name, false)
		return nil
	})
	return opened, err
}

func (d *dir) Create(name string, perm fs.FileMode) (opened disk.File, err error) {
	err = d.changing(Create, name, func(at place) error {
		n, err := d.process.disk.create(at, perm.Perm()&^umask)
		if err == nil {
			opened = d.open(n, name, true)
		}
		return err
	})
	return opened, err
}

func (d *dir) Lstat(name string) (info disk.Info, err error) {
	err = d.existing(Stat, name, func(n *node) error {
		info = n.info(path.Base(name))
		return nil
	})
	return info, err
}

func (d *dir) ReadDir(name string) (infos []disk.Info, err error) {
	err = d.existing(List, name, func(n *node) error {
		if !n.mode.IsDir() {
			return syscall.ENOENT
		}
		if err := cmp.Or(n.allows(0o400), n.allows(0o100)); err != nil {
			return err
		}
		infos = make([]disk.Info, 0, len(n.entries))
		for _, e := range n.entries {
			infos = append(infos, e.node.info(e.name))
		}
		return nil
	})
	slices.SortFunc(infos, func(a, b disk.Info) int { return cmp.Compare(a.Name, b.Name) })
	return infos, err
}

func (d *dir) Names(name string) (names []string, err error) {
	infos, err := d.ReadDir(name)
	for _, info := range infos {
		names = append(names, info.Name)
	}
	return names, err
}

func (d *dir) Mkdir(name string, perm fs.FileMode) error {
	return d.changing(Mkdir, name, func(at place) error {
		_, err := d.process.disk.create(at, fs.ModeDir|perm.Perm()&^umask)
		return err
	})
}

func (d *dir) Remove(name string) error { return d.changing(Remove, name, d.process.disk.remove) }

func (d *dir) Rename(from, to string) error { return d.moving(Rename, from, to, d.process.disk.rename) }

func (d *dir) RenameNew(from, to string) error {
	return d.moving(Rename, from, to, func(from, to place) error {
		if to.node() != nil {
			return syscall.EEXIST
		}
		return d.process.disk.rename(from, to)
	})
}

func (d *dir) Exchange(a, b string) error {
	if d.node.mount.NoExchange {
		return errors.ErrUnsupported
	}
	return d.moving(Exchange, a, b, d.process.disk.exchange)
}

func (d *dir) Link(from, to string) error {
	return d.moving(Link, from, to, func(from, to place) error {
		if d.node.mount.NoLinks || from.node().mode.IsDir() {
			return errors.ErrUnsupported
		}
		if to.node() != nil {
			return syscall.EEXIST
		}
		d.process.disk.hardLink(from, to)
		return nil
	})
}

func (d *dir) Swap(staged, target, displaced string) error {
	return disk.SwapWith(d, staged, target, displaced)
}

func (d *dir) Chmod(name string, perm fs.FileMode) error {
	return d.existing(Chmod, name, func(n *node) error { return d.process.disk.chmod(n, perm) })
}

func (d *Disk) chmod(n *node, perm fs.FileMode) error {
	if n.mode&fs.ModeSymlink != 0 {
		return disk.ErrNotRegular
	}
	n.mode, n.changeTime = n.mount.mode(n.mode.Type()|perm.Perm()), d.now()
	return nil
}

func (d *dir) Sync(names ...string) error { return d.send(names, true) }

// Order saves at once too. A power cut that took it would leave the same as a cut at an earlier operation.
func (d *dir) Order(names ...string) error { return d.send(names, false) }

func (d *dir) Device() uint64 { return d.node.mount.device }

func (d *dir) send(names []string, flush bool) error {
	for _, name := range names {
		err := d.existing(Sync, name, func(n *node) error {
			d.process.disk.sync(n)
			return nil
		})
		if err != nil {
			return err
		}
	}
	if len(names) > 0 {
		d.process.disk.mu.Lock()
		defer d.process.disk.mu.Unlock()
		d.process.sent(d.node.mount, flush)
	}
	return nil
}

func (d *dir) InUse(name string) bool { return d.Use(name) == disk.Open }

// Use is asked by disk.IsClosed.
func (d *dir) Use(name string) (use disk.Use) {
	_ = d.existing(Stat, name, func(n *node) error {
		use = n.mount.use(n.openFiles)
		return nil
	})
	return use
}

func (d *dir) Close() error {
	d.process.disk.mu.Lock()
	defer d.process.disk.mu.Unlock()
	d.closed = true
	return nil
}
