package watcher

import (
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"golang.org/x/sys/unix"
)

var silentKinds = map[uint32]string{
	unix.NFS_SUPER_MAGIC:  "an NFS share",
	unix.SMB_SUPER_MAGIC:  "an SMB share",
	unix.SMB2_SUPER_MAGIC: "an SMB share",
	unix.CIFS_SUPER_MAGIC: "an SMB share",
	unix.FUSE_SUPER_MAGIC: "a FUSE filesystem",
	unix.V9FS_MAGIC:       "a 9p filesystem (as /mnt/c is in WSL)",
	unix.CEPH_SUPER_MAGIC: "a Ceph share",
	unix.AFS_FS_MAGIC:     "an AFS share",
	unix.AFS_SUPER_MAGIC:  "an AFS share",
	disk.VirtualBoxMagic:  "a VirtualBox shared folder",
}

func silentDisk(dir string) string {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return ""
	}
	return silentKinds[uint32(stat.Type)]
}

// removable need not know: inotify keeps no disk from being unmounted.
func removable(string) bool { return false }

func descriptorBudget() int { return 0 }
