// Package logfile writes and reads a private log of bounded size: the current file, and one rotated file beside it.
package logfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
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

const followEvery = 250 * time.Millisecond

// Reader reads a log that another process may be writing. A missing log is an empty one.
type Reader struct {
	path   string
	file   fs.FileInfo // the file that was current at the last read
	offset int64
}

// NewReader reads the log at path.
func NewReader(path string) *Reader { return &Reader{path: path} }

// Last returns the last lines of the log, and leaves the reader at its end.
func (r *Reader) Last(lines int) ([]byte, error) {
	older, _, err := readFrom(rotated(r.path), 0)
	if err != nil {
		return nil, err
	}
	newer, file, err := readFrom(r.path, 0)
	if err != nil {
		return nil, err
	}
	r.file, r.offset = file, int64(len(newer))
	return lastLines(append(older, newer...), lines), nil
}

func (r *Reader) next() ([]byte, error) {
	text, file, err := readFrom(r.path, r.offset)
	if err != nil || file == nil {
		return nil, err
	}
	if os.SameFile(file, r.file) && file.Size() >= r.offset {
		r.offset += int64(len(text))
		return text, nil
	}
	rest, previous, err := readFrom(rotated(r.path), r.offset)
	if err != nil || !os.SameFile(previous, r.file) {
		rest = nil
	}
	text, r.file, err = readFrom(r.path, 0)
	r.offset = int64(len(text))
	return append(rest, text...), err
}

func readFrom(path string, offset int64) ([]byte, fs.FileInfo, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	text, err := io.ReadAll(io.NewSectionReader(file, offset, max(info.Size()-offset, 0)))
	return text, info, err
}

func lastLines(text []byte, lines int) []byte {
	start := len(text)
	for ; lines > 0 && start > 0; lines-- {
		start = bytes.LastIndexByte(text[:start-1], '\n') + 1
	}
	return text[start:]
}
