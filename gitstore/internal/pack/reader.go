package pack

import (
	"bytes"
	"errors"
	"io"
	"sync/atomic"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

const (
	// maxChain stops a loop of deltas. git makes no chain longer than 4095.
	maxChain = 10_000
	// maxOffset keeps the sums of a damaged index's offsets from overflowing.
	maxOffset     = 1 << 60
	entryReadSize = 256
	// Large is the size over which it pays to build, compress and hold as few versions of a file as can be.
	Large = 1 << 20
)

// Reader reads the entries of a pack. It is safe for concurrent use. Its caller checks ids.
type Reader struct {
	file   io.ReaderAt
	find   func(brain.ID) (int64, error)
	serial uint64
	// outside, if set, supplies the bases that find does not know.
	outside func(brain.ID) (Object, error)
}

var readers atomic.Uint64

// NewReader takes find to give the offset of a delta's base, or 0 if that is not in the pack.
func NewReader(file io.ReaderAt, find func(brain.ID) (int64, error)) *Reader {
	return &Reader{file: file, find: find, serial: readers.Add(1)}
}

// Access says how to read an object.
type Access struct {
	Cache *Cache
	// Limit is the largest size to accept.
	Limit int64
	// KeepDeflated asks for Object.Deflated.
	KeepDeflated bool
}

// Stored is the object at one offset of a pack.
type Stored struct {
	Pack   *Reader
	Offset int64
}

type storedEntry struct {
	entryHeader
	// stream is the offset of its zlib stream.
	stream int64
	// ahead is the first bytes of that, which came with the header. Most deltas need no other read.
	ahead []byte
}

// isOutside is true of a base that is not in the pack. Its Reference is its own id.
func (e storedEntry) isOutside() bool { return e.Offset == 0 }

func (r *Reader) entry(offset int64) (entry storedEntry, err error) {
	if offset < HeaderSize || offset > maxOffset {
		return entry, errBadEntry
	}
	raw := make([]byte, entryReadSize)
	n, err := r.file.ReadAt(raw, offset)
	if err == nil || errors.Is(err, io.EOF) {
		entry.entryHeader, entry.stream, err = decodeEntryHeader(raw[:min(n, maxEntryHeader)], offset)
	}
	if err == nil {
		entry.ahead = raw[entry.stream-offset : n]
	}
	return entry, err
}

// base returns the entry that a delta builds on. depth counts the deltas that led to it.
func (r *Reader) base(delta storedEntry, depth int) (_ storedEntry, err error) {
	offset := delta.OffsetReference
	if depth > maxChain {
		err = Corruptf("a chain of deltas has no end")
	} else if delta.Type == idDelta {
		if offset, err = r.find(brain.ID(delta.Reference)); offset == 0 && r.outside != nil {
			object, err := r.outside(brain.ID(delta.Reference))
			return storedEntry{entryHeader: entryHeader{Type: object.Kind, Length: int64(len(object.Data)), Reference: delta.Reference}}, err
		}
	}
	if err != nil {
		return storedEntry{}, err
	}
	return r.entry(offset)
}

// stream reads from the start of an entry's zlib stream.
func (r *Reader) stream(entry storedEntry) io.Reader {
	return io.MultiReader(bytes.NewReader(entry.ahead), io.NewSectionReader(r.file, entry.stream+int64(len(entry.ahead)), maxOffset))
}

// inflate returns an entry's own bytes, which for a delta are its instructions.
func (r *Reader) inflate(entry storedEntry, access Access) (object Object, err error) {
	var deflated bytes.Buffer
	source := r.stream(entry)
	if access.KeepDeflated {
		source = io.TeeReader(source, &deflated)
	}
	err = Inflate(source, func(z *Inflater) error {
		err := z.Consume(entry.Type, entry.Length, object.Collect(access.Limit))
		if err == nil && access.KeepDeflated {
			object.Deflated = deflated.Bytes()[:deflated.Len()-z.buffer.Buffered()]
		}
		return err
	})
	return object, err
}

func (r *Reader) consume(entry storedEntry, use Consumer) error {
	return Inflate(r.stream(entry), func(z *Inflater) error { return z.Consume(entry.Type, entry.Length, use) })
}

// Read returns the whole object.
func (s Stored) Read(access Access) (Object, error) {
	entry, err := s.Pack.entry(s.Offset)
	if err != nil {
		return Object{}, err
	}
	if entry.Type.IsDelta() {
		return s.Pack.build(entry, access)
	}
	return s.Pack.inflate(entry, access)
}

// Stream gives the object to use. It holds only the whole object that a delta builds on.
func (s Stored) Stream(cache *Cache, use Consumer) error {
	entry, err := s.Pack.entry(s.Offset)
	if err != nil {
		return err
	}
	if !entry.Type.IsDelta() {
		return s.Pack.consume(entry, use)
	}
	return s.Pack.streamDelta(entry, cache, use)
}

// Kind does not build the object.
func (s Stored) Kind() (Kind, error) {
	entry, err := s.Pack.entry(s.Offset)
	if err == nil {
		entry, _, err = s.Pack.chain(entry, nil)
	}
	return entry.Type, err
}

// Size does not build the object.
func (s Stored) Size() (size int64, err error) {
	entry, err := s.Pack.entry(s.Offset)
	if err != nil || !entry.Type.IsDelta() {
		return entry.Length, err
	}
	err = Inflate(s.Pack.stream(entry), func(z *Inflater) (err error) {
		size, err = resultSize(z, entry.Length)
		return err
	})
	return size, err
}
