package disk

import "golang.org/x/sys/unix"

const searchFlags = folderFlags

func openBeneath(root int, folder string) (int, error) { return walkTo(root, folder) }

func renameExclusive(fromParent int, from string, toParent int, to string) error {
	return unix.RenameatxNp(fromParent, from, toParent, to, unix.RENAME_EXCL)
}

func renameExchange(aParent int, a string, bParent int, b string) error {
	// The FAT drivers accept RENAME_SWAP and do a plain rename, which would destroy the old file.
	var stat unix.Statfs_t
	if err := unix.Fstatfs(bParent, &stat); err != nil {
		return err
	}
	if unix.ByteSliceToString(stat.Fstypename[:]) != "apfs" {
		return unix.ENOTSUP
	}
	return unix.RenameatxNp(aParent, a, bParent, b, unix.RENAME_SWAP)
}

func evicted(stat *unix.Stat_t) bool { return stat.Flags&unix.SF_DATALESS != 0 }

// Sync sends each file to the drive, then has the drive flush its cache once: fsync alone does not, here.
func (d *osDir) Sync(names ...string) error {
	if err := d.syncEach(names); err != nil || len(names) == 0 {
		return err
	}
	return d.opened("sync", names[0], readFlags, func(fd int) error {
		_, err := unix.FcntlInt(uintptr(fd), unix.F_FULLFSYNC, 0)
		if err == unix.EIO || err == unix.ENOSPC {
			return err
		}
		return nil // network filesystems refuse it in several ways
	})
}

// InUse cannot tell on macOS without libproc, which needs cgo.
func (*osDir) InUse(string) bool { return false }
