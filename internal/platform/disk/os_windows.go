package disk

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE

var replaceFile = windows.NewLazySystemDLL("kernel32.dll").NewProc("ReplaceFileW")

// osDir works by path and holds no handle, which would keep the user from moving the folder or unplugging its disk.
type osDir struct {
	path string
	// prefix is path in the form that has no length limit, with a final backslash.
	prefix string
}

func openDir(path string) (Dir, error) {
	d := &osDir{path: filepath.Clean(path)}
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, d.fail("open", ".", windows.ERROR_PATH_NOT_FOUND)
	}
	d.prefix = strings.TrimSuffix(d.path, `\`) + `\`
	if share, found := strings.CutPrefix(d.prefix, `\\`); !found {
		d.prefix = `\\?\` + d.prefix
	} else if !strings.HasPrefix(share, `?\`) {
		d.prefix = `\\?\UNC\` + share
	}
	return d, nil
}

func classify(err error) error {
	switch {
	case errors.Is(err, windows.ERROR_DIRECTORY), errors.Is(err, windows.ERROR_DELETE_PENDING):
		return kindError{err, fs.ErrNotExist}
	case errors.Is(err, windows.ERROR_INVALID_NAME), errors.Is(err, windows.ERROR_FILENAME_EXCED_RANGE):
		return kindError{err, ErrBadName}
	case isBusy(err):
		return kindError{err, ErrBusy}
	}
	return err
}

func isBusy(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_LOCK_VIOLATION) ||
		errors.Is(err, windows.ERROR_UNABLE_TO_REMOVE_REPLACED)
}

// patiently waits out the virus scanners and indexers that open a file for a moment.
func patiently(call func() error) error {
	// "Access denied" may be for good, so it is given less time.
	const longestPause, longestPauseIfDenied = 300 * time.Millisecond, 50 * time.Millisecond
	for pause := time.Millisecond; ; pause *= 2 {
		err := call()
		busy := isBusy(err) || errors.Is(err, windows.ERROR_ACCESS_DENIED) && pause < longestPauseIfDenied
		if !busy || pause > longestPause {
			return err
		}
		time.Sleep(pause)
	}
}

func (d *osDir) native(name string) (*uint16, error) {
	if name == "." {
		name = ""
	}
	return windows.UTF16PtrFromString(d.prefix + filepath.FromSlash(name))
}

// resolve checks that name leads only through real folders.
func (d *osDir) resolve(name string) (*uint16, error) {
	if err := errors.Join(CheckLocal(name), CheckWindowsName(name)); err != nil {
		return nil, err
	}
	for end := range len(name) {
		if name[end] == '/' {
			if err := d.checkFolder(name[:end]); err != nil {
				return nil, err
			}
		}
	}
	return d.native(name)
}

func (d *osDir) checkFolder(name string) error {
	info, err := d.lstat(name)
	if err == nil && !info.Mode.IsDir() {
		return windows.ERROR_PATH_NOT_FOUND
	}
	return err
}

func (d *osDir) at(op, name string, call func(native *uint16) error) error {
	native, err := d.resolve(name)
	if err == nil {
		err = patiently(func() error { return call(native) })
	}
	return d.fail(op, name, err)
}

func openHandle(native *uint16, access, share, disposition, flags uint32) (windows.Handle, error) {
	return windows.CreateFile(native, access, share, nil, disposition, flags|windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
}

// lstat trusts the folders above name.
func (d *osDir) lstat(name string) (Info, error) {
	native, err := d.native(name)
	if err != nil {
		return Info{}, err
	}
	var flags uint32
	if name != "." { // the folder itself may be a link
		flags = windows.FILE_FLAG_OPEN_REPARSE_POINT
	}
	handle, err := openHandle(native, windows.FILE_READ_ATTRIBUTES, shareAll, windows.OPEN_EXISTING, flags)
	if err != nil {
		return Info{}, classify(err)
	}
	defer windows.CloseHandle(handle)
	return infoOf(path.Base(name), handle)
}

func infoOf(name string, handle windows.Handle) (Info, error) {
	var file windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &file); err != nil {
		return Info{}, err
	}
	var basic struct {
		Created, Accessed, Written, Changed windows.Filetime
		Attributes, _                       uint32
	}
	if query(handle, windows.FileBasicInfo, &basic) != nil {
		basic.Changed = file.LastWriteTime
	}
	return Info{
		Name: name, Mode: modeOf(handle, file.FileAttributes),
		Size:    int64(file.FileSizeHigh)<<32 | int64(file.FileSizeLow),
		Inode:   uint64(file.FileIndexHigh)<<32 | uint64(file.FileIndexLow),
		ModTime: file.LastWriteTime.Nanoseconds(), ChangeTime: basic.Changed.Nanoseconds(),
		Evicted: file.FileAttributes&(windows.FILE_ATTRIBUTE_OFFLINE|windows.FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS) != 0,
	}, nil
}

func query[T any](handle windows.Handle, class uint32, into *T) error {
	// The kernel wants 8-byte alignment.
	aligned := new(struct {
		_     uint64
		value T
	})
	err := windows.GetFileInformationByHandleEx(handle, class, (*byte)(unsafe.Pointer(&aligned.value)), uint32(unsafe.Sizeof(*into)))
	*into = aligned.value
	return err
}

func modeOf(handle windows.Handle, attributes uint32) fs.FileMode {
	if attributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0 {
		// Links and junctions have this bit; the reparse points of OneDrive and deduplication are ordinary files.
		const nameSurrogate = 0x20000000
		var reparse struct{ Attributes, Tag uint32 }
		if query(handle, windows.FileAttributeTagInfo, &reparse) != nil || reparse.Tag&nameSurrogate != 0 {
			return fs.ModeSymlink | fs.ModePerm
		}
	}
	switch {
	case attributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0:
		return fs.ModeDir | fs.ModePerm
	case attributes&windows.FILE_ATTRIBUTE_READONLY != 0:
		return 0o444
	}
	return 0o666
}

func (d *osDir) Open(name string) (file File, err error) {
	err = d.at("open", name, func(native *uint16) error {
		if info, err := d.lstat(name); err != nil {
			return err
		} else if !info.Mode.IsRegular() {
			return ErrNotRegular
		}
		file, err = d.file(name, native, windows.GENERIC_READ, windows.OPEN_EXISTING, 0)
		return err
	})
	return file, err
}

func (d *osDir) Create(name string, perm fs.FileMode) (file File, err error) {
	flags := withPermission(windows.FILE_FLAG_OPEN_REPARSE_POINT, perm)
	err = d.at("create", name, func(native *uint16) error {
		file, err = d.file(name, native, windows.GENERIC_READ|windows.GENERIC_WRITE, windows.CREATE_NEW, flags)
		return err
	})
	return file, err
}

func withPermission(attributes uint32, perm fs.FileMode) uint32 {
	if perm&0o200 == 0 {
		return attributes&^windows.FILE_ATTRIBUTE_NORMAL | windows.FILE_ATTRIBUTE_READONLY
	}
	return attributes &^ windows.FILE_ATTRIBUTE_READONLY
}

func (d *osDir) Lstat(name string) (info Info, err error) {
	err = d.at("stat", name, func(*uint16) error {
		info, err = d.lstat(name)
		return err
	})
	return info, err
}

func (d *osDir) Names(name string) (names []string, err error) {
	err = d.at("list", name, func(native *uint16) error {
		if err := d.checkFolder(name); err != nil {
			return err
		}
		handle, err := openHandle(native, windows.GENERIC_READ, shareAll, windows.OPEN_EXISTING, 0)
		if err != nil {
			return err
		}
		folder := os.NewFile(uintptr(handle), filepath.Join(d.path, name))
		defer folder.Close()
		names, err = folder.Readdirnames(-1)
		return err
	})
	slices.Sort(names)
	return names, err
}

// ReadDir asks about each entry, since the sizes and times in an NTFS listing lag while a file is open.
func (d *osDir) ReadDir(name string) ([]Info, error) {
	names, err := d.Names(name)
	if err != nil {
		return nil, err
	}
	infos, err := describe(names, func(base string) (Info, error) {
		info, err := d.lstat(path.Join(name, base))
		if errors.Is(err, fs.ErrPermission) { // one locked entry must not hide the others
			return Info{Name: base, Mode: fs.ModeIrregular}, nil
		}
		return info, err
	})
	return infos, d.fail("list", name, err)
}

func (d *osDir) Mkdir(name string, _ fs.FileMode) error {
	return d.at("mkdir", name, func(native *uint16) error { return windows.CreateDirectory(native, nil) })
}

func (d *osDir) Remove(name string) error {
	return d.at("remove", name, func(native *uint16) error {
		var pathErr *fs.PathError
		err := os.Remove(windows.UTF16PtrToString(native))
		if errors.As(err, &pathErr) {
			return pathErr.Err
		}
		return err
	})
}

func (d *osDir) move(from, to string, flags uint32) error {
	source, err := d.resolve(from)
	if err != nil {
		return d.fail("rename", from, err)
	}
	return d.at("rename", to, func(target *uint16) error {
		return windows.MoveFileEx(source, target, flags|windows.MOVEFILE_WRITE_THROUGH)
	})
}

func (d *osDir) RenameNew(from, to string) error { return d.move(from, to, 0) }

func (d *osDir) Rename(from, to string) error {
	err := d.move(from, to, windows.MOVEFILE_REPLACE_EXISTING)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	// MoveFileEx cannot replace a file that is open or read-only; os.Root renames with POSIX semantics.
	root, openErr := os.OpenRoot(d.path)
	if openErr != nil {
		return err
	}
	defer root.Close()
	return root.Rename(from, to)
}

func (d *osDir) Swap(staged, target, displaced string) error {
	replacement, stagedErr := d.resolve(staged)
	backup, displacedErr := d.resolve(displaced)
	if err := errors.Join(stagedErr, displacedErr); err != nil {
		return d.fail("swap", target, err)
	}
	if _, err := d.lstat(displaced); err == nil { // ReplaceFile would overwrite it
		return d.fail("swap", displaced, fs.ErrExist)
	}
	if !d.writable(staged) || !d.writable(target) {
		return swapAside(d.RenameNew, staged, target, displaced)
	}
	err := d.at("swap", target, func(replaced *uint16) error {
		const ignoreMergeErrors = 2
		done, _, err := replaceFile.Call(uintptr(unsafe.Pointer(replaced)), uintptr(unsafe.Pointer(replacement)),
			uintptr(unsafe.Pointer(backup)), ignoreMergeErrors, 0, 0)
		if done != 0 {
			return nil
		}
		return err
	})
	if errors.Is(err, windows.ERROR_UNABLE_TO_MOVE_REPLACEMENT_2) { // the old file is already at displaced
		return d.RenameNew(staged, target)
	}
	return err
}

// writable reports whether name is a file that ReplaceFile accepts.
func (d *osDir) writable(name string) bool {
	info, err := d.Lstat(name)
	return err == nil && info.Mode == 0o666
}

func (d *osDir) Chmod(name string, perm fs.FileMode) error {
	return d.at("chmod", name, func(native *uint16) error {
		attributes, err := windows.GetFileAttributes(native)
		if err != nil || attributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0 {
			return err
		}
		if attributes = withPermission(attributes, perm); attributes == 0 {
			attributes = windows.FILE_ATTRIBUTE_NORMAL
		}
		return windows.SetFileAttributes(native, attributes)
	})
}

func (d *osDir) Sync(names ...string) error { return d.syncEach(names) }

func (d *osDir) syncOne(name string) (err error) {
	info, err := d.Lstat(name)
	if err != nil {
		return err
	}
	if info.Mode == 0o444 { // flushing needs a handle that may write
		if err := d.Chmod(name, 0o666); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, d.Chmod(name, info.Mode)) }()
	}
	return d.at("sync", name, func(native *uint16) error {
		handle, err := openHandle(native, windows.GENERIC_WRITE, shareAll, windows.OPEN_EXISTING, 0)
		if err == nil {
			err = errors.Join(windows.FlushFileBuffers(handle), windows.CloseHandle(handle))
		}
		if info.Mode.IsDir() { // not every filesystem flushes folders, and renames are written through
			return nil
		}
		return err
	})
}

func (d *osDir) Use(name string) Use {
	native, err := d.resolve(name)
	if err != nil {
		return Unknown
	}
	handle, err := openHandle(native, windows.GENERIC_READ, 0, windows.OPEN_EXISTING, windows.FILE_FLAG_OPEN_REPARSE_POINT)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return Open
	} else if err != nil {
		return Unknown
	}
	_ = windows.CloseHandle(handle)
	return Closed
}

func (*osDir) Close() error { return nil }

type osFile struct{ *os.File }

func (d *osDir) file(name string, native *uint16, access, disposition, flags uint32) (File, error) {
	handle, err := openHandle(native, access, shareAll, disposition, flags)
	if err != nil {
		return nil, err
	}
	return osFile{os.NewFile(uintptr(handle), filepath.Join(d.path, name))}, nil
}

// Read tells a locked range from a bad disk.
func (f osFile) Read(buffer []byte) (int, error) {
	n, err := f.File.Read(buffer)
	return n, classify(err)
}

func (f osFile) Stat() (Info, error) { return infoOf(filepath.Base(f.Name()), windows.Handle(f.Fd())) }
