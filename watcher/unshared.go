//go:build !linux

package watcher

// openSource shares nothing, since only Linux limits the number of notifiers.
func openSource(_ string, in *inbox) (source, error) { return openNotifier(in) }
