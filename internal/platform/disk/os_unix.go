//go:build linux || darwin

package disk

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	folderFlags = unix.O_RDONLY | unix.O_DIRECTORY
	readFlags   = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY
)

// osDir works relative to a descriptor, so it stays with the folder if that is moved.
type osDir struct {
	path string
	mu   sync.RWMutex // keeps Close from freeing fd under a running call
	fd   int
}

func openDir(path string) (Dir, error) {
	d := &osDir{path: path}
	err := uninterrupted(func() (err error) {
		d.fd, err = unix.Open(path, folderFlags|unix.O_CLOEXEC, 0)
		return err
	})
	if err != nil {
		return nil, d.fail("open", ".", err)
	}
	return d, nil
}

func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func classify(err error) error {
	switch {
	case errors.Is(err, unix.ENOTDIR), errors.Is(err, unix.ELOOP):
		return kindError{err, fs.ErrNotExist}
	case errors.Is(err, unix.ENAMETOOLONG), errors.Is(err, unix.EILSEQ):
		return kindError{err, ErrBadName}
	}
	return err
}

func openAt(parent int, base string, flags int, perm fs.FileMode) (fd int, err error) {
	err = uninterrupted(func() error {
		fd, err = unix.Openat(parent, base, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, uint32(perm.Perm()))
		return err
	})
	return fd, err
}

// walkTo opens a folder one step at a time, refusing a link at each.
func walkTo(root int, folder string) (int, error) {
	fd := root
	for part := range strings.SplitSeq(folder, "/") {
		next, err := openAt(fd, part, searchFlags, 0)
		if fd != root {
			_ = unix.Close(fd)
		}
		if err != nil {
			return -1, err
		}
		fd = next
	}
	return fd, nil
}

func inParent(root int, name string, call func(parent int, base string) error) error {
	if err := CheckLocal(name); err != nil {
		return err
	}
	folder, base := path.Split(name)
	parent := root
	if folder != "" {
		var err error
		if parent, err = openBeneath(root, folder[:len(folder)-1]); err != nil {
			return err
		}
		defer unix.Close(parent)
	}
	return uninterrupted(func() error { return call(parent, base) })
}

// at runs call in the folder that holds name.
func (d *osDir) at(op, name string, call func(parent int, base string) error) error {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.fd < 0 {
		return d.fail(op, name, fs.ErrClosed)
	}
	return d.fail(op, name, inParent(d.fd, name, call))
}

// between runs call in the folders that hold two names.
func (d *osDir) between(op, from, to string, call func(int, string, int, string) error) error {
	return d.at(op, to, func(toParent int, toBase string) error {
		return inParent(d.fd, from, func(fromParent int, fromBase string) error {
			return call(fromParent, fromBase, toParent, toBase)
		})
	})
}

// opened runs call on a descriptor for name.
func (d *osDir) opened(op, name string, flags int, call func(fd int) error) error {
	return d.at(op, name, func(parent int, base string) error {
		fd, err := openAt(parent, base, flags, 0)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		return call(fd)
	})
}

func (d *osDir) Open(name string) (file File, err error) {
	err = d.at("open", name, func(parent int, base string) error {
		fd, err := openAt(parent, base, readFlags, 0)
		if errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENXIO) {
			return ErrNotRegular
		} else if err != nil {
			return err
		}
		var stat unix.Stat_t
		if err = unix.Fstat(fd, &stat); err == nil && stat.Mode&unix.S_IFMT != unix.S_IFREG {
			err = ErrNotRegular
		}
		if err != nil {
			_ = unix.Close(fd)
			return err
		}
		file = d.file(fd, name)
		return nil
	})
	return file, err
}

func (d *osDir) Create(name string, perm fs.FileMode) (file File, err error) {
	err = d.at("create", name, func(parent int, base string) error {
		fd, err := openAt(parent, base, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL, perm)
		if err == nil {
			file = d.file(fd, name)
		}
		return err
	})
	return file, err
}

func (d *osDir) Lstat(name string) (info Info, err error) {
	err = d.at("stat", name, func(parent int, base string) error {
		info, err = lstatAt(parent, base)
		return err
	})
	return info, err
}

func lstatAt(parent int, base string) (Info, error) {
	var stat unix.Stat_t
	if err := uninterrupted(func() error { return unix.Fstatat(parent, base, &stat, unix.AT_SYMLINK_NOFOLLOW) }); err != nil {
		return Info{}, err
	}
	return infoOf(base, &stat), nil
}

func infoOf(name string, stat *unix.Stat_t) Info {
	mode := fs.FileMode(stat.Mode).Perm()
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	case unix.S_IFIFO:
		mode |= fs.ModeNamedPipe
	case unix.S_IFSOCK:
		mode |= fs.ModeSocket
	default:
		mode |= fs.ModeDevice
	}
	return Info{
		Name: name, Mode: mode, Size: stat.Size, Inode: stat.Ino, Evicted: evicted(stat),
		ModTime: stat.Mtim.Nano(), ChangeTime: stat.Ctim.Nano(),
	}
}

var direntBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func readNames(fd int) ([]string, error) {
	buffer := direntBuffers.Get().(*[32 << 10]byte)
	defer direntBuffers.Put(buffer)
	var names []string
	for {
		n, err := unix.ReadDirent(fd, buffer[:])
		if err != nil || n == 0 {
			slices.Sort(names)
			return slices.Compact(names), err // a rename during the listing can repeat a name
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
}

func (d *osDir) Names(name string) (names []string, err error) {
	err = d.opened("list", name, folderFlags, func(fd int) error {
		names, err = readNames(fd)
		return err
	})
	return names, err
}

func (d *osDir) ReadDir(name string) (infos []Info, err error) {
	err = d.opened("list", name, folderFlags, func(fd int) error {
		names, err := readNames(fd)
		if err != nil {
			return err
		}
		infos, err = describe(names, func(base string) (Info, error) { return lstatAt(fd, base) })
		return err
	})
	return infos, err
}

func (d *osDir) Mkdir(name string, perm fs.FileMode) error {
	return d.at("mkdir", name, func(parent int, base string) error {
		return unix.Mkdirat(parent, base, uint32(perm.Perm()))
	})
}

func (d *osDir) Remove(name string) error {
	return d.at("remove", name, func(parent int, base string) error {
		err := unix.Unlinkat(parent, base, 0)
		// Linux says EISDIR for a folder, and macOS EPERM.
		if errors.Is(err, unix.EISDIR) || errors.Is(err, unix.EPERM) {
			if folderErr := unix.Unlinkat(parent, base, unix.AT_REMOVEDIR); !errors.Is(folderErr, unix.ENOTDIR) {
				return folderErr
			}
		}
		return err
	})
}

func (d *osDir) Rename(from, to string) error { return d.between("rename", from, to, renameOver) }

func (d *osDir) RenameNew(from, to string) error {
	return d.between("rename", from, to, func(fromParent int, fromBase string, toParent int, toBase string) error {
		err := unsupportedIfInvalid(renameExclusive(fromParent, fromBase, toParent, toBase))
		if errors.Is(err, errors.ErrUnsupported) {
			return renameByLink(fromParent, fromBase, toParent, toBase)
		}
		return err
	})
}

// renameByLink is RenameNew for a filesystem that has no such call. Without links either, it can only look first.
func renameByLink(fromParent int, from string, toParent int, to string) error {
	err := linkAt(fromParent, from, toParent, to)
	if err == nil {
		return unix.Unlinkat(fromParent, from, 0)
	}
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	if _, err := lstatAt(toParent, to); err == nil {
		return unix.EEXIST
	} else if !errors.Is(err, unix.ENOENT) {
		return err
	}
	return unix.Renameat(fromParent, from, toParent, to)
}

func linkAt(fromParent int, from string, toParent int, to string) error {
	err := unix.Linkat(fromParent, from, toParent, to, 0)
	if errors.Is(err, unix.EPERM) { // a folder, another user's file, or FAT
		return kindError{err, errors.ErrUnsupported}
	}
	return err
}

func unsupportedIfInvalid(err error) error {
	if errors.Is(err, unix.EINVAL) {
		return kindError{err, errors.ErrUnsupported}
	}
	return err
}

func (d *osDir) Link(from, to string) error { return d.between("link", from, to, linkAt) }

func (d *osDir) Exchange(a, b string) error {
	return unsupportedIfInvalid(d.between("swap", a, b, renameExchange))
}

func (d *osDir) Swap(staged, target, displaced string) error {
	return SwapWith(d, staged, target, displaced)
}

func (d *osDir) Chmod(name string, perm fs.FileMode) error {
	return d.at("chmod", name, func(parent int, base string) error {
		if info, err := lstatAt(parent, base); err != nil {
			return err
		} else if info.Mode&fs.ModeSymlink != 0 {
			return ErrNotRegular
		}
		err := unix.Fchmodat(parent, base, uint32(perm.Perm()), unix.AT_SYMLINK_NOFOLLOW)
		if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EPERM) { // Linux before 6.6, or a sandbox
			return unix.Fchmodat(parent, base, uint32(perm.Perm()), 0)
		}
		return err
	})
}

func (d *osDir) syncOne(name string) error {
	return d.opened("sync", name, readFlags, func(fd int) error {
		err := unsupportedIfInvalid(unix.Fsync(fd))
		if errors.Is(err, errors.ErrUnsupported) { // some network and FUSE filesystems cannot sync folders
			return nil
		}
		return err
	})
}

func (d *osDir) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	fd := d.fd
	if fd < 0 {
		return nil
	}
	d.fd = -1
	return d.fail("close", ".", unix.Close(fd))
}

type osFile struct {
	*os.File
	fd int
}

func (d *osDir) file(fd int, name string) File {
	return osFile{os.NewFile(uintptr(fd), filepath.Join(d.path, name)), fd}
}

func (f osFile) Stat() (Info, error) {
	var stat unix.Stat_t
	if err := uninterrupted(func() error { return unix.Fstat(f.fd, &stat) }); err != nil {
		return Info{}, &fs.PathError{Op: "stat", Path: f.Name(), Err: err}
	}
	return infoOf(path.Base(f.Name()), &stat), nil
}
