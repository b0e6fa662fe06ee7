package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/relic-sync/relic-sync/gitstore/internal/lru"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

const (
	// maxChain stops a loop of deltas. git makes no chain longer than 4095.
	maxChain = 10_000
	// maxOffset keeps the sums of a damaged index's offsets from overflowing.
	maxOffset = 1 << 60
)

// Reader reads the entries of a pack. It is safe for concurrent use. Its caller checks ids.
type Reader struct {
	file   io.ReaderAt
	find   func(brain.ID) (int64, error)
	serial uint64
}

var readers atomic.Uint64

// NewReader takes find to give the offset of a delta's base, or 0 if that is not in the pack.
func NewReader(file io.ReaderAt, find func(brain.ID) (int64, error)) *Reader {
	return &Reader{file, find, readers.Add(1)}
}

// Cache holds the objects that deltas build on.
type Cache = lru.Cache[Object]

// cacheKey is made of the pack and the offset, since a delta may not name its base's id.
func (r *Reader) cacheKey(entry storedEntry) (key brain.ID) {
	binary.BigEndian.PutUint64(key[:], r.serial)
	binary.BigEndian.PutUint64(key[8:], uint64(entry.Offset))
	return key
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
}

func (r *Reader) entry(offset int64) (entry storedEntry, err error) {
	if offset < HeaderSize || offset > maxOffset {
		return entry, errBadEntry
	}
	raw := make([]byte, maxEntryHeader)
	n, err := r.file.ReadAt(raw, offset)
	if err == nil || errors.Is(err, io.EOF) {
		entry.entryHeader, entry.stream, err = decodeEntryHeader(raw[:n], offset)
	}
	return entry, err
}

// base returns the entry that a delta builds on. depth counts the deltas that led to it.
func (r *Reader) base(delta storedEntry, depth int) (_ storedEntry, err error) {
	offset := delta.OffsetReference
	if depth > maxChain {
		err = Corruptf("a chain of deltas has no end")
	} else if delta.Type == idDelta {
		offset, err = r.find(brain.ID(delta.Reference))
	}
	if err != nil {
		return storedEntry{}, err
	}
	return r.entry(offset)
}

// stream reads from the start of an entry's zlib stream.
func (r *Reader) stream(entry storedEntry) io.Reader {
	return io.NewSectionReader(r.file, entry.stream, maxOffset)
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

// resolve builds the object of a delta.
func (r *Reader) resolve(entry storedEntry, access Access) (Object, error) {
	object, chain, err := r.chain(entry, access.Cache)
	if err != nil {
		return Object{}, err
	}
	for i, link := range slices.Backward(chain) {
		limit := int64(maxDeltaSize)
		if i == 0 {
			limit = min(limit, access.Limit)
		}
		delta, err := r.inflate(link, Access{Limit: maxDeltaSize})
		if err != nil {
			return Object{}, err
		}
		if object.Data, err = applyDelta(object.Data, delta.Data, limit); err != nil {
			return Object{}, err
		}
		access.Cache.Put(r.cacheKey(link), object, cap(object.Data))
	}
	return object, CheckSize(int64(len(object.Data)), access.Limit)
}

// chain follows deltas from entry down to an object that is whole or cached.
func (r *Reader) chain(entry storedEntry, cache *Cache) (base Object, chain []storedEntry, err error) {
	for {
		if base, found := cache.Get(r.cacheKey(entry)); found {
			return base, chain, nil
		}
		if !entry.Type.IsDelta() {
			break
		}
		chain = append(chain, entry)
		if entry, err = r.base(entry, len(chain)); err != nil {
			return Object{}, nil, err
		}
	}
	if base, err = r.inflate(entry, Access{Limit: maxDeltaSize}); err == nil {
		cache.Put(r.cacheKey(entry), base, len(base.Data))
	}
	return base, chain, err
}

// Read returns the whole object.
func (s Stored) Read(access Access) (Object, error) {
	entry, err := s.Pack.entry(s.Offset)
	if err != nil {
		return Object{}, err
	}
	if entry.Type.IsDelta() {
		return s.Pack.resolve(entry, access)
	}
	return s.Pack.inflate(entry, access)
}

// Stream gives the object to use. Unless it is stored as a delta, it is never whole in memory.
func (s Stored) Stream(cache *Cache, use Consumer) error {
	entry, err := s.Pack.entry(s.Offset)
	if err != nil {
		return err
	}
	if !entry.Type.IsDelta() {
		return Inflate(s.Pack.stream(entry), func(z *Inflater) error { return z.Consume(entry.Type, entry.Length, use) })
	}
	object, err := s.Pack.resolve(entry, Access{Cache: cache, Limit: maxDeltaSize})
	if err != nil {
		return err
	}
	return use(object.Kind, int64(len(object.Data)), bytes.NewReader(object.Data))
}

// Kind does not build the object.
func (s Stored) Kind() (Kind, error) {
	entry, err := s.Pack.entry(s.Offset)
	for depth := 0; err == nil && entry.Type.IsDelta(); depth++ {
		entry, err = s.Pack.base(entry, depth)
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
