package watcher

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

func isOnNetwork(dir string) bool {
	volume, err := windows.UTF16PtrFromString(filepath.VolumeName(dir) + `\`)
	return err == nil && windows.GetDriveType(volume) == windows.DRIVE_REMOTE
}

func silentDisk(dir string) string {
	if !isOnNetwork(dir) {
		return ""
	}
	return "a network drive"
}

// removable is any local drive but that of Windows itself, since USB drives often call themselves fixed.
func removable(dir string) bool {
	system, _ := windows.GetSystemDirectory()
	return !isOnNetwork(dir) && !strings.EqualFold(filepath.VolumeName(dir), filepath.VolumeName(system))
}

func descriptorBudget() int { return 0 }
