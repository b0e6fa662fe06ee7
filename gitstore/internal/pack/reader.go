package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore/internal/lru"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// maxChain stops a loop of deltas. git makes no chain longer than 4095.
const maxChain = 10_000

// Reader reads the entries of a pack. It is safe for concurrent use. Its caller checks ids.
type Reader struct {
	File io.ReaderAt
	// Find returns the offset of a delta's base, or 0.
	Find func(brain.ID) (int64, error)
}

type place struct {
	pack   *Reader
	offset int64
}

// Cache holds the objects that deltas build on.
type Cache = lru.Cache[place, Object]

// NewCache makes a Cache as lru.New does.
func NewCache(capacity, keep int) *Cache { return lru.New[place, Object](capacity, keep) }

// Access says how to read an object.
type Access struct {
	Cache *Cache
	// Limit is the largest size to accept.
	Limit int64
	// KeepDeflated asks for Object.Deflated.
	KeepDeflated bool
}

// Consumer reads all of an object's bytes.
type Consumer func(kind Kind, size int64, data io.Reader) error

type storedEntry struct {
	entryHeader
	offset, stream int64
}

func (r *Reader) entry(offset int64) (storedEntry, error) {
	if offset < headerSize || offset > 1<<60 {
		return storedEntry{}, errBadEntry
	}
	var raw [32]byte
	n, err := r.File.ReadAt(raw[:], offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return storedEntry{}, err
	}
	rest := bytes.NewReader(raw[:n])
	header, err := readEntryHeader(rest)
	if err != nil {
		return storedEntry{}, errBadEntry
	}
	return storedEntry{header, offset, offset + int64(n-rest.Len())}, nil
}

func (r *Reader) baseOffset(delta storedEntry, depth int) (int64, error) {
	switch {
	case depth > maxChain:
		return 0, Corruptf("a chain of deltas has no end")
	case delta.kind == idDelta:
		return r.Find(delta.base)
	}
	return delta.offset - delta.distance, nil
}

func (r *Reader) withStream(entry storedEntry, sink io.Writer, use func(*Inflater) error) error {
	z := NewInflater(io.NewSectionReader(r.File, entry.stream, math.MaxInt64-entry.stream), sink)
	defer z.Release()
	if err := z.Start(); err != nil {
		return err
	}
	return use(z)
}

func (r *Reader) inflate(entry storedEntry, limit int64, sink io.Writer) (data []byte, err error) {
	if err := CheckSize(entry.size, limit); err != nil {
		return nil, err
	}
	err = r.withStream(entry, sink, func(z *Inflater) error {
		data, err = z.Rest(entry.size)
		return err
	})
	return data, err
}

// Read returns the object at offset.
func (r *Reader) Read(offset int64, access Access) (Object, error) {
	entry, err := r.entry(offset)
	if err != nil {
		return Object{}, err
	}
	if entry.kind.IsDelta() {
		return r.resolve(entry, access)
	}
	if !access.KeepDeflated {
		data, err := r.inflate(entry, access.Limit, nil)
		return Object{Kind: entry.kind, Data: data}, err
	}
	var deflated bytes.Buffer
	data, err := r.inflate(entry, access.Limit, &deflated)
	return Object{entry.kind, data, deflated.Bytes()}, err
}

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
		delta, err := r.inflate(link, maxDeltaSize, nil)
		if err != nil {
			return Object{}, err
		}
		if object.Data, err = applyDelta(object.Data, delta, limit); err != nil {
			return Object{}, err
		}
		access.Cache.Put(place{r, link.offset}, object, len(object.Data))
	}
	return object, CheckSize(int64(len(object.Data)), access.Limit)
}

// chain follows deltas from entry down to an object that is whole or cached.
func (r *Reader) chain(entry storedEntry, cache *Cache) (base Object, chain []storedEntry, err error) {
	for {
		if base, found := cache.Get(place{r, entry.offset}); found {
			return base, chain, nil
		}
		if !entry.kind.IsDelta() {
			break
		}
		chain = append(chain, entry)
		if entry, err = r.base(entry, len(chain)); err != nil {
			return Object{}, nil, err
		}
	}
	base.Kind = entry.kind
	if base.Data, err = r.inflate(entry, maxDeltaSize, nil); err == nil {
		cache.Put(place{r, entry.offset}, base, len(base.Data))
	}
	return base, chain, err
}

func (r *Reader) base(delta storedEntry, depth int) (storedEntry, error) {
	offset, err := r.baseOffset(delta, depth)
	if err != nil {
		return storedEntry{}, err
	}
	return r.entry(offset)
}

// Kind returns the kind of the object at offset, without building it.
func (r *Reader) Kind(offset int64) (Kind, error) {
	entry, err := r.entry(offset)
	for depth := 0; err == nil && entry.kind.IsDelta(); depth++ {
		entry, err = r.base(entry, depth)
	}
	return entry.kind, err
}

// Size returns the size of the object at offset, without building it.
func (r *Reader) Size(offset int64) (int64, error) {
	entry, err := r.entry(offset)
	if err != nil || !entry.kind.IsDelta() {
		return entry.size, err
	}
	var size int64
	err = r.withStream(entry, nil, func(z *Inflater) error {
		head := make([]byte, min(entry.size, 2*binary.MaxVarintLen64))
		if _, err := io.ReadFull(z, head); err != nil {
			return err
		}
		_, size, _, err = deltaSizes(head)
		return err
	})
	return size, err
}

// Stream gives the object at offset to use. Unless it is stored as a delta, it is never whole in memory.
func (r *Reader) Stream(offset int64, cache *Cache, use Consumer) error {
	entry, err := r.entry(offset)
	if err != nil {
		return err
	}
	if entry.kind.IsDelta() {
		object, err := r.resolve(entry, Access{Cache: cache, Limit: maxDeltaSize})
		if err != nil {
			return err
		}
		return use(object.Kind, int64(len(object.Data)), bytes.NewReader(object.Data))
	}
	return r.withStream(entry, nil, func(z *Inflater) error { return z.Consume(entry.kind, entry.size, use) })
}

// Consume gives the size bytes that remain of the stream to use.
func (z *Inflater) Consume(kind Kind, size int64, use Consumer) error {
	if err := use(kind, size, io.LimitReader(z, size)); err != nil {
		return err
	}
	return z.Finish()
}
