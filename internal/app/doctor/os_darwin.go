package doctor

import "golang.org/x/sys/unix"

func isQuarantined(path string) bool {
	_, err := unix.Getxattr(path, "com.apple.quarantine", nil)
	return err == nil
}
