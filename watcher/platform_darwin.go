package watcher

import (
	"strings"

	"golang.org/x/sys/unix"
)

// maxDescriptors leaves the system's table of open files to other programs, however high our own limit is.
const maxDescriptors = 4096

func silentDisk(dir string) string {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return ""
	}
	kind := unix.ByteSliceToString(stat.Fstypename[:])
	if stat.Flags&unix.MNT_LOCAL != 0 && !strings.Contains(kind, "fuse") {
		return ""
	}
	return "a volume of type " + kind
}

// removable goes by where the disk is mounted, since an external drive need not have the flag of removable media.
func removable(dir string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(dir, &stat) == nil && stat.Flags&unix.MNT_LOCAL != 0 &&
		(stat.Flags&unix.MNT_REMOVABLE != 0 || strings.HasPrefix(unix.ByteSliceToString(stat.Mntonname[:]), "/Volumes/"))
}

// descriptorBudget is half of the limit, which Go has raised as far as it goes.
func descriptorBudget() int {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		limit.Cur = 256
	}
	return int(min(limit.Cur/2, maxDescriptors))
}
