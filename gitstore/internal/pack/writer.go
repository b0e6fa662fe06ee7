package pack

import (
	"bufio"
	"hash/crc32"
	"io"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Writer appends entries to a pack. It is safe for concurrent use. After a failure it takes nothing more.
type Writer struct {
	mu      sync.Mutex
	out     entrySink
	entries []Entry
	// copied has the offsets of what came from other packs, through buffer. One goroutine at a time copies.
	copied map[brain.ID]int64
	buffer []byte
}

// entrySink tracks the position in a pack, and the CRC of the entry being written.
type entrySink struct {
	buffer *bufio.Writer
	offset int64
	crc    uint32
	failed error
}

func (s *entrySink) Write(p []byte) (n int, err error) {
	if s.failed == nil {
		n, s.failed = s.buffer.Write(p)
		s.offset += int64(n)
		s.crc = crc32.Update(s.crc, crc32.IEEETable, p)
	}
	return n, s.failed
}

// NewWriter starts a pack in a file, for Finish to finish once the number of entries is known.
func NewWriter(file io.Writer) *Writer { return newWriter(file, 0) }

func newWriter(w io.Writer, count int) *Writer {
	writer := &Writer{out: entrySink{buffer: bufio.NewWriterSize(w, 64<<10)}, copied: map[brain.ID]int64{}}
	_, _ = writer.out.Write(packHeader(count)) // it fits in the buffer
	return writer
}

// WriteStream writes to w a whole pack of the count entries that fill adds.
func WriteStream(w io.Writer, count int, fill func(*Writer) error) error {
	sum := newChecksum()
	writer := newWriter(io.MultiWriter(w, sum), count)
	if err := fill(writer); err != nil {
		return err
	}
	if err := writer.Flush(); err != nil {
		return err
	}
	_, err := w.Write(sum.Sum(nil))
	return err
}

// Add appends a whole object and returns its offset.
func (w *Writer) Add(id brain.ID, object Object, effort Effort) (int64, error) {
	return w.addBytes(id, entryHeader{Type: object.Kind}, object, effort)
}

// AddDelta appends a delta on the entry at base and returns its offset.
func (w *Writer) AddDelta(id brain.ID, base int64, delta []byte, effort Effort) (int64, error) {
	return w.addBytes(id, entryHeader{Type: offsetDelta, OffsetReference: base}, Object{Data: delta}, effort)
}

// AddThin appends a delta on an object that is not in the pack, and returns its offset.
func (w *Writer) AddThin(id, base brain.ID, delta []byte, effort Effort) (int64, error) {
	return w.addBytes(id, entryHeader{Type: idDelta, Reference: plumbing.Hash(base)}, Object{Data: delta}, effort)
}

// AddStream appends a whole object without holding it in memory, and returns its offset.
func (w *Writer) AddStream(id brain.ID, kind Kind, size int64, data io.Reader) (int64, error) {
	return w.add(id, entryHeader{Type: kind, Length: size}, func() error { return deflate(&w.out, Fast, data) })
}

// AddEncoded appends entries, or pieces of them, as another pack holds them. Entries does not list them.
func (w *Writer) AddEncoded(entries []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := w.out.Write(entries)
	return err
}

// addBytes compresses outside the lock.
func (w *Writer) addBytes(id brain.ID, header entryHeader, body Object, effort Effort) (int64, error) {
	if header.Length = int64(len(body.Data)); body.Deflated == nil {
		body.Deflated = Deflate(effort, body.Data)
	}
	return w.add(id, header, func() error {
		_, err := w.out.Write(body.Deflated)
		return err
	})
}

func (w *Writer) add(id brain.ID, header entryHeader, writeBody func() error) (int64, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	header.Offset, w.out.crc = w.out.offset, 0
	if _, err := w.out.Write(encodeEntryHeader(header)); err != nil {
		return 0, err
	}
	if w.out.failed = writeBody(); w.out.failed != nil {
		return 0, w.out.failed
	}
	w.entries = append(w.entries, Entry{id, w.out.crc, header.Offset})
	return header.Offset, nil
}

// Flush makes what was added readable from the file.
func (w *Writer) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.out.failed == nil {
		w.out.failed = w.out.buffer.Flush()
	}
	return w.out.failed
}

// Entries lists what was added. The slice is the writer's own.
func (w *Writer) Entries() []Entry {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.entries
}

// File is the file that a pack is written to.
type File interface {
	io.ReaderAt
	io.WriterAt
}

// Finish finishes the pack that NewWriter started in file, and returns its checksum.
func (w *Writer) Finish(file File) (brain.ID, error) {
	if err := w.Flush(); err != nil {
		return brain.ID{}, err
	}
	if _, err := file.WriteAt(packHeader(len(w.entries)), 0); err != nil {
		return brain.ID{}, err
	}
	sum := newChecksum()
	if _, err := io.CopyN(sum, io.NewSectionReader(file, 0, w.out.offset), w.out.offset); err != nil {
		return brain.ID{}, err
	}
	checksum := brain.ID(sum.Sum(nil))
	_, err := file.WriteAt(checksum[:], w.out.offset)
	return checksum, err
}

// Size is the number of bytes so far.
func (w *Writer) Size() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.offset
}
