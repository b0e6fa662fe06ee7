// Package logfile writes and reads a private log of bounded size: the current file, and one rotated file beside it.
package logfile

import (
	"io/fs"
	"os"
	"sync"
)

// maxSize bounds each of the two files.
const maxSize = 1 << 20

func rotated(path string) string { return path + ".1" }

// Writer appends to a log. It is safe for concurrent use, and one Write is never split between the files.
type Writer struct {
	path  string
	limit int64

	mu     sync.Mutex
	closed bool
}

// Open makes the log if it is missing, and makes it private.
func Open(path string) (*Writer, error) {
	w := &Writer{path: path, limit: maxSize}
	if _, err := w.Write(nil); err != nil {
		return nil, err
	}
	return w, os.Chmod(path, 0o600)
}

// Write opens the file each time, so that a log that was deleted comes back, and none is held open on Windows.
// A message larger than a whole file is cut short.
func (w *Writer) Write(message []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return 0, fs.ErrClosed
	}
	kept := message
	if int64(len(kept)) > w.limit {
		kept = append(kept[:w.limit-1:w.limit-1], '\n')
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if info, err := os.Stat(w.path); err == nil && info.Size()+int64(len(kept)) > w.limit {
		if os.Rename(w.path, rotated(w.path)) != nil {
			flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
		}
	}
	file, err := os.OpenFile(w.path, flags, 0o600)
	if err != nil {
		return 0, err
	}
	if n, err := file.Write(kept); err != nil {
		file.Close()
		return n, err
	}
	return len(message), file.Close()
}

// Close makes later writes fail.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	return nil
}
