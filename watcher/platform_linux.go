package watcher

import (
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"golang.org/x/sys/unix"
)

func silentDisk(dir string) string {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return ""
	}
	return disk.SharedKind(uint32(stat.Type))
}

// removable need not know: inotify keeps no disk from being unmounted.
func removable(string) bool { return false }

func descriptorBudget() int { return 0 }
