package disktest

import (
	"io/fs"
	"path"
	"slices"
	"syscall"
	"time"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// The methods in this file play the user. They take absolute paths, pass no hook, ignore permissions, make missing
// folders when they create something, and are durable at once, along with the names that lead to the file.

func (d *Disk) asUser(op, name string, makeFolders bool, action func(place) error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	touched := map[slot]bool{}
	at, err := d.reach(absolute(name), makeFolders, touched)
	if err == nil {
		err = action(at)
	}
	if err != nil {
		return &fs.PathError{Op: op, Path: name, Err: err}
	}
	d.commit(func(s slot) bool { return touched[s] })
	return nil
}

// reach finds the place of an absolute path, and notes the slots on the way.
func (d *Disk) reach(name string, makeFolders bool, touched map[slot]bool) (place, error) {
	if name == "/" {
		return placeIn(d.root, ".")
	}
	above, err := d.reach(path.Dir(name), makeFolders, touched)
	if err != nil {
		return place{}, err
	}
	if makeFolders && above.node() == nil {
		d.link(above, d.newNode(above.folder.mount, fs.ModeDir|0o755))
	}
	folder, err := d.follow(path.Dir(name), maxHops)
	if err != nil || !folder.mode.IsDir() {
		return place{}, syscall.ENOENT
	}
	at, err := placeIn(folder, path.Base(name))
	touched[at.slot] = true
	return at, err
}

// withFile runs action on a regular file, made if missing.
func (d *Disk) withFile(name string, action func(*node)) error {
	return d.asUser("write", name, true, func(at place) error {
		if at.node() == nil {
			d.link(at, d.newNode(at.folder.mount, 0o644))
		}
		if !at.node().mode.IsRegular() {
			return disk.ErrNotRegular
		}
		action(at.node())
		return nil
	})
}

func (d *Disk) withExisting(op, name string, action func(*node) error) error {
	return d.asUser(op, name, false, func(at place) error {
		if at.node() == nil {
			return syscall.ENOENT
		}
		return action(at.node())
	})
}

func (d *Disk) appendTo(n *node, text string) {
	d.write(n, []byte(text), len(n.data))
	d.syncData(n)
}

// WriteFile overwrites a file in place, as `>` does.
func (d *Disk) WriteFile(name, text string) error {
	return d.withFile(name, func(n *node) {
		n.data, n.evicted = nil, false
		d.appendTo(n, text)
	})
}

// Append adds to a file, as `>>` does.
func (d *Disk) Append(name, text string) error {
	return d.withFile(name, func(n *node) { d.appendTo(n, text) })
}

// Save puts a new inode at name, as an editor does by writing a temp file and renaming it.
func (d *Disk) Save(name, text string) error { return d.replace(name, 0o644, text) }

// Symlink makes name a symbolic link, in place of any file there.
func (d *Disk) Symlink(target, name string) error {
	return d.replace(name, fs.ModeSymlink|0o777, target)
}

// Mkfifo makes name a FIFO, in place of any file there.
func (d *Disk) Mkfifo(name string) error { return d.replace(name, fs.ModeNamedPipe|0o644, "") }

func (d *Disk) replace(name string, mode fs.FileMode, text string) error {
	return d.asUser("replace", name, true, func(at place) error {
		if old := at.node(); old != nil && old.mode.IsDir() {
			return syscall.EISDIR
		}
		n := d.newNode(at.folder.mount, mode)
		d.appendTo(n, text)
		d.link(at, n)
		return nil
	})
}

// Held is a file that some program keeps open to write to, wherever it is moved.
type Held struct {
	disk *Disk
	node *node
}

// Hold opens a file, made if missing.
func (d *Disk) Hold(name string) (held *Held, err error) {
	err = d.withFile(name, func(n *node) {
		n.openFiles++
		n.writers++
		held = &Held{d, n}
	})
	return held, err
}

// Append adds to the held file.
func (h *Held) Append(text string) {
	h.disk.mu.Lock()
	defer h.disk.mu.Unlock()
	h.disk.appendTo(h.node, text)
}

// WriteAt overwrites or extends the held file in place.
func (h *Held) WriteAt(text string, offset int) {
	h.disk.mu.Lock()
	defer h.disk.mu.Unlock()
	h.disk.write(h.node, []byte(text), offset)
	h.disk.syncData(h.node)
}

// Close must be called only once.
func (h *Held) Close() {
	h.disk.mu.Lock()
	defer h.disk.mu.Unlock()
	h.node.openFiles--
	h.node.writers--
}

// MkdirAll makes a folder unless it exists.
func (d *Disk) MkdirAll(name string) error {
	return d.asUser("mkdir", name, true, func(at place) error {
		if n := at.node(); n != nil && n.mode.IsDir() {
			return nil
		}
		_, err := d.create(at, fs.ModeDir|0o755)
		return err
	})
}

// Rename moves a file or folder, replacing a file at to.
func (d *Disk) Rename(from, to string) error {
	return d.asUser("rename", to, true, func(target place) error {
		source, err := d.reach(absolute(from), false, map[slot]bool{})
		if err != nil {
			return err
		}
		return d.rename(source, target)
	})
}

// Remove removes a file, or a folder with all that is in it. A missing one is no error.
func (d *Disk) Remove(name string) error {
	return disk.IgnoreMissing(d.asUser("remove", name, false, func(at place) error {
		d.link(at, nil)
		return nil
	}))
}

// Chmod sets the permission bits, as far as the personality keeps them.
func (d *Disk) Chmod(name string, perm fs.FileMode) error {
	return d.withExisting("chmod", name, func(n *node) error { return d.chmod(n, perm) })
}

// SetModTime is `touch -d`, which moves the change time to now.
func (d *Disk) SetModTime(name string, when time.Time) error {
	return d.withExisting("touch", name, func(n *node) error {
		n.modTime, n.changeTime = when.UnixNano(), d.now()
		return nil
	})
}

// Evict marks a file as taken off the disk by a cloud service, until the next WriteFile.
func (d *Disk) Evict(name string) error {
	return d.withExisting("evict", name, func(n *node) error {
		n.evicted, n.changeTime = true, d.now()
		return nil
	})
}

// look runs action on the node at name, through links. Unlike the methods above, it makes nothing durable.
func (d *Disk) look(name string, action func(*node)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	n, err := d.follow(absolute(name), maxHops)
	if err != nil {
		return &fs.PathError{Op: "open", Path: name, Err: err}
	}
	action(n)
	return nil
}

// ReadFile returns a file's contents.
func (d *Disk) ReadFile(name string) (text string, err error) {
	err = d.look(name, func(n *node) { text = string(n.data) })
	return text, err
}

// Stat describes a file or folder.
func (d *Disk) Stat(name string) (info disk.Info, err error) {
	err = d.look(name, func(n *node) { info = n.info(path.Base(name)) })
	return info, err
}

// Files maps the relative path of each regular file below root to its contents. It leaves out the files and folders
// with one of the names in skip. A missing root has no files.
func (d *Disk) Files(root string, skip ...string) map[string]string {
	files := map[string]string{}
	var walk func(folder *node, prefix string)
	walk = func(folder *node, prefix string) {
		for _, e := range folder.entries {
			switch {
			case slices.Contains(skip, e.name):
			case e.node.mode.IsRegular():
				files[prefix+e.name] = string(e.node.data)
			default:
				walk(e.node, prefix+e.name+"/")
			}
		}
	}
	_ = d.look(root, func(n *node) { walk(n, "") })
	return files
}
