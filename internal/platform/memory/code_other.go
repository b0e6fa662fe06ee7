//go:build !linux

package memory

// ReleaseCode does nothing here.
func ReleaseCode() {}
