// Package gitdir makes files and folders in a git repository, with the modes that its other users need.
package gitdir

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// tempPrefix starts with tmp_, so that git gc sweeps what we leave behind too.
const tempPrefix = "tmp_relic_"

// Dir is a repository's folder.
type Dir struct {
	disk.Dir
	// Mode is the mode of new folders, whatever the umask. New files get its read and write bits.
	Mode fs.FileMode
}

// MaxRetries bounds the attempts at a step that a concurrent git gc can undo.
const MaxRetries = 5

// Private is the Mode of a repository that only its owner may read.
const Private fs.FileMode = 0o700

// NewFile makes a file that must not exist yet.
func (d Dir) NewFile(name string) (disk.File, error) {
	perm := d.Mode & 0o666
	file, err := d.Create(name, perm)
	if err == nil {
		d.overruleUmask(name, perm)
	}
	return file, err
}

// TempName returns an unused name in folder.
func TempName(folder string) string {
	return path.Join(folder, fmt.Sprintf("%s%016x", tempPrefix, rand.Uint64()))
}

// IsTemp reports whether TempName made this base name.
func IsTemp(name string) bool { return strings.HasPrefix(name, tempPrefix) }

// WriteTemp writes a temp file in folder, without syncing it, and returns its name.
func (d Dir) WriteTemp(folder string, data []byte) (string, error) {
	name := TempName(folder)
	file, err := d.NewFile(name)
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		d.Discard(name)
		return "", err
	}
	return name, nil
}

// Discard removes files that nothing depends on. Sweep finds those that it cannot remove.
func (d Dir) Discard(names ...string) {
	for _, name := range names {
		_ = d.Remove(name)
	}
}

// InFolder runs create, which makes an entry in folder. It makes the folder whenever that is missing:
// git gc removes empty ones at any time. The caller syncs.
func (d Dir) InFolder(folder string, create func() error) error {
	err := create()
	for tries := 0; tries < MaxRetries && errors.Is(err, fs.ErrNotExist); tries++ {
		if err = d.MakeFolder(folder); err == nil {
			err = create()
		}
	}
	return err
}

// MakeFolder makes a folder and its parents unless they exist. The caller syncs.
func (d Dir) MakeFolder(name string) error {
	if name == "." {
		return nil
	}
	err := d.InFolder(path.Dir(name), func() error { return d.Mkdir(name, d.Mode.Perm()) })
	if err == nil {
		d.overruleUmask(name, d.Mode)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func (d Dir) overruleUmask(name string, mode fs.FileMode) {
	if mode&0o077 == 0 {
		return
	}
	// Filesystems without modes, such as FAT, refuse; everyone can use the file there anyway.
	if info, err := d.Lstat(name); err == nil && info.Mode.Perm() != mode.Perm() {
		_ = d.Chmod(name, mode)
	}
}

// SyncExisting syncs those of names that are still there: packing, ours or git's, may have moved the rest.
func (d Dir) SyncExisting(names ...string) error { return onExisting(d.Sync, names) }

// Order is disk.Order.
func (d Dir) Order(names ...string) error { return disk.Order(d.Dir, names...) }

// OrderExisting is SyncExisting for a step that is not the last.
func (d Dir) OrderExisting(names ...string) error { return onExisting(d.Order, names) }

func onExisting(sync func(...string) error, names []string) error {
	err := sync(names...)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, name := range names {
		if err := sync(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// List is ReadDir for a folder that may be missing.
func (d Dir) List(folder string) ([]disk.Info, error) {
	entries, err := d.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// Exists reports whether name is known to be there.
func (d Dir) Exists(name string) bool {
	_, err := d.Lstat(name)
	return err == nil
}

// Now is the time by the filesystem's own clock, which on a NAS is not ours.
func (d Dir) Now() (time.Time, error) {
	name, err := d.WriteTemp(".", nil)
	if err != nil {
		return time.Time{}, err
	}
	defer d.Discard(name)
	info, err := d.Lstat(name)
	return time.Unix(0, info.ModTime), err
}

// Sweep removes the temp files that stale selects.
func (d Dir) Sweep(stale func(disk.Info) bool) error {
	for _, folder := range []string{".", "objects", "objects/pack"} {
		entries, err := d.List(folder)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if IsTemp(entry.Name) && stale(entry) {
				d.Discard(path.Join(folder, entry.Name))
			}
		}
	}
	return nil
}
