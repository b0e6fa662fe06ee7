package disk

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

const (
	searchFlags = unix.O_PATH | unix.O_DIRECTORY
	// From this many names on, syncing the whole filesystem is quicker than syncing each.
	syncAllFrom = 200
	vboxsfMagic = 0x786f4256
)

var sharedKinds = map[uint32]string{
	unix.NFS_SUPER_MAGIC:  "an NFS share",
	unix.SMB_SUPER_MAGIC:  "an SMB share",
	unix.SMB2_SUPER_MAGIC: "an SMB share",
	unix.CIFS_SUPER_MAGIC: "an SMB share",
	unix.FUSE_SUPER_MAGIC: "a FUSE filesystem",
	unix.V9FS_MAGIC:       "a 9p filesystem (as /mnt/c is in WSL)",
	unix.CEPH_SUPER_MAGIC: "a Ceph share",
	unix.AFS_FS_MAGIC:     "an AFS share",
	unix.AFS_SUPER_MAGIC:  "an AFS share",
	vboxsfMagic:           "a VirtualBox shared folder",
}

// SharedKind names a type of filesystem whose files can be opened and changed unseen by this kernel; it is "" for any other.
func SharedKind(magic uint32) string { return sharedKinds[magic] }

func openBeneath(root int, folder string) (int, error) {
	fd, err := unix.Openat2(root, folder, &unix.OpenHow{
		Flags:   searchFlags | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS,
	})
	if err == nil || errors.Is(err, unix.ENOENT) {
		return fd, err
	}
	return walkTo(root, folder) // old kernels and sandboxes lack openat2, and it limits the length of a path
}

// renameOver lets the replaced file go a moment later. On ext4, freeing its blocks can take as long as a sync does, and
// a save waits for four such renames. Other filesystems are left alone: NFS would give a file that is held another name.
func renameOver(fromParent int, from string, toParent int, to string) error {
	const heldFor = 50 * time.Millisecond
	var stat unix.Statfs_t
	if unix.Fstatfs(toParent, &stat) == nil && stat.Type == unix.EXT4_SUPER_MAGIC {
		if replaced, err := openAt(toParent, to, unix.O_PATH, 0); err == nil {
			defer time.AfterFunc(heldFor, func() { _ = unix.Close(replaced) })
		}
	}
	return unix.Renameat(fromParent, from, toParent, to)
}

func renameExclusive(fromParent int, from string, toParent int, to string) error {
	return unix.Renameat2(fromParent, from, toParent, to, unix.RENAME_NOREPLACE)
}

func renameExchange(aParent int, a string, bParent int, b string) error {
	return unix.Renameat2(aParent, a, bParent, b, unix.RENAME_EXCHANGE)
}

func evicted(*unix.Stat_t) bool { return false }

func (d *osDir) Sync(names ...string) error {
	if len(names) >= syncAllFrom && d.opened("sync", ".", folderFlags, syncFilesystem) == nil {
		return nil
	}
	return d.syncEach(names)
}

// syncFilesystem refuses where syncfs may promise less than fsync does, as on FUSE.
func syncFilesystem(fd int) error {
	var stat unix.Statfs_t
	if err := unix.Fstatfs(fd, &stat); err != nil {
		return err
	}
	switch uint32(stat.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return unix.Syncfs(fd)
	}
	return errors.ErrUnsupported
}

// Use asks for a write lease, which the kernel grants only to a file's sole opener.
func (d *osDir) Use(name string) (use Use) {
	_ = d.opened("lease", name, readFlags, func(fd int) error {
		use = tryLease(fd, unix.F_WRLCK)
		return nil
	})
	return use
}

// WriteUse asks for a read lease, which the kernel grants only if nobody has the file open to write.
func (f osFile) WriteUse() Use { return tryLease(f.fd, unix.F_RDLCK) }

// tryLease gives the lease back at once, since other programs' opens wait for it.
func tryLease(fd, kind int) Use {
	var stat unix.Statfs_t
	if unix.Fstatfs(fd, &stat) != nil {
		return Unknown
	}
	switch uint32(stat.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		return Unknown // these refuse leases for reasons of their own
	}
	_, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, kind)
	if errors.Is(err, unix.EAGAIN) {
		return Open
	} else if err != nil {
		return Unknown
	}
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK) // closing the file ends it too
	if SharedKind(uint32(stat.Type)) != "" {
		return Unknown
	}
	return Closed
}
