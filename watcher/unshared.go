//go:build !linux

package watcher

import "runtime"

// openSource shares nothing, since only Linux limits the number of notifiers.
func openSource(_ string, in *inbox) (source, error) {
	notifier, err := openNotifier(in)
	if err == nil && runtime.GOOS == "windows" {
		notifier = keepsWatches{notifier}
	}
	return notifier, err
}

// keepsWatches never calls Remove. With an event under way, fsnotify 1.10 for Windows then closes the folder's handle
// twice, and the second time it may be another file's. It finds only folders that still exist, which we watch anyway.
type keepsWatches struct{ source }

func (keepsWatches) Remove(string) error { return nil }
