//go:build !linux && !darwin && !windows

package watcher

func silentDisk(string) string { return "" }

func removable(string) bool { return false }

// descriptorBudget is a cautious guess: the BSDs use kqueue, as macOS does.
func descriptorBudget() int { return 512 }
