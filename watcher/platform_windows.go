package watcher

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

func silentDisk(dir string) string {
	volume, err := windows.UTF16PtrFromString(filepath.VolumeName(dir) + `\`)
	if err != nil || windows.GetDriveType(volume) != windows.DRIVE_REMOTE {
		return ""
	}
	return "a network drive"
}

func descriptorBudget() int { return 0 }
