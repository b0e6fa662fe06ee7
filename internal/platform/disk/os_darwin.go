package disk

import "golang.org/x/sys/unix"

const searchFlags = folderFlags

func openBeneath(root int, folder string) (int, error) { return walkTo(root, folder) }

var renameOver = unix.Renameat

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

var _ orderer = (*osDir)(nil)

func (d *osDir) Sync(names ...string) error { return d.syncThen(unix.F_FULLFSYNC, names) }

func (d *osDir) Order(names ...string) error { return d.syncThen(unix.F_BARRIERFSYNC, names) }

func (d *osDir) Device() uint64 {
	var stat unix.Stat_t
	if d.at("stat", ".", func(fd int, _ string) error { return unix.Fstat(fd, &stat) }) != nil {
		return 0
	}
	return uint64(stat.Dev)
}

// syncThen sends each file to the drive, which is all that fsync does here, then gives the drive one command.
// See fcntl(2): either command covers all that was sent to that device before.
func (d *osDir) syncThen(command int, names []string) error {
	if err := d.syncEach(names); err != nil || len(names) == 0 {
		return err
	}
	return d.opened("sync", names[0], readFlags, func(fd int) error {
		_, err := unix.FcntlInt(uintptr(fd), command, 0)
		if err != nil && err != unix.EIO && err != unix.ENOSPC && command != unix.F_FULLFSYNC { // not every disk has barriers
			_, err = unix.FcntlInt(uintptr(fd), unix.F_FULLFSYNC, 0)
		}
		if err == unix.EIO || err == unix.ENOSPC || err == unix.EINTR {
			return err
		}
		return nil // network filesystems refuse it in several ways
	})
}

// Use cannot tell on macOS without libproc, which needs cgo.
func (*osDir) Use(string) Use { return Unknown }
