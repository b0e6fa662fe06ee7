// Package disk is the seam between relic-sync and the filesystem. The repository, the brain folder and the
// state folder are reached only through it, so tests can fail, cut off or interleave any operation.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"runtime"
	"strings"
)

var (
	// ErrNotRegular is how Open refuses a folder, link, FIFO or device.
	ErrNotRegular = errors.New("not a regular file")
	// ErrBadName means that this disk cannot hold the name: it is too long, or illegal here.
	ErrBadName = errors.New("this disk cannot hold that name")
	// ErrBusy means that another program has the file open and shares it with none, as Windows allows.
	ErrBusy = errors.New("another program has it open")
)

// SyncShutsOutWriters reports whether Sync must open a file to write, which fails any program that opens it meanwhile and
// shares only reading. Files that others write are not to be synced there.
func SyncShutsOutWriters(dir Dir) bool {
	_, isReal := dir.(*osDir)
	return isReal && runtime.GOOS == "windows"
}

// System is a filesystem. OS is the real one.
type System interface {
	// OpenDir opens an existing folder by its absolute path, which may lead through symbolic links.
	OpenDir(path string) (Dir, error)
}

// Dir is an open folder. Names are slash-separated, relative ("." is the folder itself) and cannot leave it.
// No symbolic link is ever followed: a name that leads through a link or a file does not exist.
// Errors match fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, ErrBadName and ErrBusy. It is safe for concurrent use.
type Dir interface {
	// Open opens a regular file to read. It refuses anything else, without blocking on a FIFO.
	Open(name string) (File, error)
	// Create makes a new file, to write and read; it fails if the name exists.
	Create(name string, perm fs.FileMode) (File, error)
	// Lstat does not follow a final symbolic link.
	Lstat(name string) (Info, error)
	// ReadDir lists a folder, sorted by name.
	ReadDir(name string) ([]Info, error)
	// Names is ReadDir without the cost of a stat for each entry.
	Names(name string) ([]string, error)
	Mkdir(name string, perm fs.FileMode) error
	// Remove removes a file or an empty folder. The error for any other folder matches fs.ErrExist.
	Remove(name string) error
	// Rename replaces a file at to, if there is one.
	Rename(from, to string) error
	// RenameNew fails with fs.ErrExist rather than replace anything.
	RenameNew(from, to string) error
	// Swap puts the file staged at target, and leaves target's old file (the same inode) at displaced.
	// SwapWith lists the states that an interruption can leave.
	Swap(staged, target, displaced string) error
	Chmod(name string, perm fs.FileMode) error
	// Sync makes the contents of these files, and the entries of these folders, durable: all at once where it can.
	Sync(names ...string) error
	// InUse reports whether some process is known to hold the file open.
	InUse(name string) bool
	Close() error
}

// File is an open regular file.
type File interface {
	io.ReadWriteSeeker
	io.ReaderAt
	io.WriterAt
	io.Closer
	Stat() (Info, error)
	Sync() error
}

// Use is what the OS can say of who has a file open.
type Use int

// The answers.
const (
	Unknown Use = iota
	Open
	Closed
)

// IsClosed reports whether it is known that no process holds the file open, which is more than InUse can say.
func IsClosed(dir Dir, name string) bool {
	asked, canSay := dir.(interface{ Use(name string) Use })
	return canSay && asked.Use(name) == Closed
}

// WriteUse says whether any program has this file, which Open returned, open to write. Only Linux can say: macOS has
// no call for it, and on Windows asking could make that program's next open fail.
func WriteUse(file File) Use {
	if asked, canSay := file.(interface{ WriteUse() Use }); canSay {
		return asked.WriteUse()
	}
	return Unknown
}

// orderer is a Dir that can order writes for less than it costs to make them durable, as on macOS.
type orderer interface {
	Order(names ...string) error
	// Device is 0 if it is not known.
	Device() uint64
}

// Order is Sync for a step that is not the last. It promises only that these are on the disk before anything that is
// written to it later, and durable after its next Sync. That can spare a flush of the drive's cache.
func Order(dir Dir, names ...string) error {
	if cheaper, can := dir.(orderer); can {
		return cheaper.Order(names...)
	}
	return dir.Sync(names...)
}

// OrderBefore is Order if the next Sync in last is known to complete it, and Sync otherwise.
func OrderBefore(last, dir Dir, names ...string) error {
	first, can := dir.(orderer)
	if second, too := last.(orderer); can && too && first.Device() != 0 && first.Device() == second.Device() {
		return first.Order(names...)
	}
	return dir.Sync(names...)
}

// Info describes a folder entry. Times are in nanoseconds since 1970.
type Info struct {
	Name       string
	Mode       fs.FileMode
	Size       int64
	ModTime    int64
	ChangeTime int64
	Inode      uint64
	// Evicted is set if a cloud service has taken the contents off this disk.
	Evicted bool
}

// CheckLocal refuses a name that is not clean or would leave a Dir. Unlike fs.ValidPath, it allows any bytes.
func CheckLocal(name string) error {
	if name == "." {
		return nil
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part == "." || part == ".." || strings.IndexByte(part, 0) >= 0 {
			return fs.ErrInvalid
		}
	}
	return nil
}
