//go:build !linux && !darwin && !windows

package watcher

func silentDisk(string) string { return "" }

// descriptorBudget is a cautious guess: the BSDs use kqueue, as macOS does.
func descriptorBudget() int { return 512 }
