// Package logfile writes and reads a private log of bounded size: the current file, and one rotated file beside it.
package logfile

import (
	"errors"
	"os"
)

// maxSize bounds each of the two files.
const maxSize = 1 << 20

func rotated(path string) string { return path + ".1" }

// Append adds a message to the log at path, and never splits it between the files. Only one caller at a time may.
// It opens the file each time, so that a log that was deleted comes back, and none is held open on Windows.
func Append(path, message string) error { return appendWithin(maxSize, path, message) }

func appendWithin(limit int, path, message string) error {
	if len(message) > limit {
		message = message[:limit-1] + "\n"
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if info, err := os.Stat(path); err == nil && info.Size()+int64(len(message)) > int64(limit) {
		if os.Rename(path, rotated(path)) != nil {
			flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
		}
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(message)
	return errors.Join(err, file.Close(), os.Chmod(path, 0o600))
}
