package pack

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore/internal/lru"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

const (
	// A whole object over maxSmallRoot is cached apart.
	maxSmallRoot = 128 << 10
	// One over maxHeldRoot is not held beside what is built from it.
	maxHeldRoot = 16 << 20
)

// Cache holds the whole objects that deltas build on, and for each delta the patch that leads to it from there.
// So versions can be read in any order, and those in between are never built.
type Cache struct {
	patches *lru.Cache[rooted]
	small   Roots
	large   Roots
}

// Roots holds whole objects.
type Roots interface {
	Get(key brain.ID) (Object, bool)
	Put(key brain.ID, object Object, size int)
}

// NewCache makes one of about this many bytes, besides what large holds.
func NewCache(size int, large Roots) *Cache {
	return &Cache{lru.New[rooted](size/2, 0), lru.New[Object](size/2, 0), large}
}

func (c *Cache) rootsFor(entry storedEntry) Roots {
	if entry.Length > maxSmallRoot {
		return c.large
	}
	return c.small
}

// rooted is a delta as a patch on a whole entry.
type rooted struct {
	root storedEntry
	patch
}

// cacheKey is made of the pack and the offset, since a delta may not name its base's id.
func (r *Reader) cacheKey(entry storedEntry) (key brain.ID) {
	binary.BigEndian.PutUint64(key[:], r.serial)
	binary.BigEndian.PutUint64(key[8:], uint64(entry.Offset))
	return key
}

// chain follows deltas from entry down to one that is whole, or that isKnown. It lists them from there upwards.
func (r *Reader) chain(entry storedEntry, isKnown func(storedEntry) bool) (root storedEntry, deltas []storedEntry, err error) {
	for root = entry; err == nil && root.Type.IsDelta() && (isKnown == nil || !isKnown(root)); root, err = r.base(root, len(deltas)) {
		deltas = append(deltas, root)
	}
	slices.Reverse(deltas)
	return root, deltas, err
}

// patchFor works out a delta whose object has at most limit bytes.
func (r *Reader) patchFor(entry storedEntry, cache *Cache, limit int64) (p rooted, err error) {
	known := false
	root, deltas, err := r.chain(entry, func(link storedEntry) bool {
		p, known = cache.patches.Get(r.cacheKey(link))
		return known
	})
	if err != nil {
		return p, err
	}
	if !known {
		if err := CheckSize(root.Length, maxDeltaSize); err != nil {
			return p, err
		}
		p = rooted{root, newPatch(int(root.Length))}
	}
	for _, link := range deltas {
		delta, err := r.inflate(link, Access{Limit: maxDeltaSize})
		if err == nil {
			p.patch, err = p.then(delta.Data, maxDeltaSize)
		}
		if err != nil {
			return p, err
		}
		cache.patches.Put(r.cacheKey(link), p, p.memory())
	}
	return p, CheckSize(int64(p.size), limit)
}

// root returns a whole entry that deltas build on.
func (r *Reader) root(entry storedEntry, cache *Cache) (object Object, err error) {
	if entry.isOutside() {
		return r.outside(brain.ID(entry.Reference))
	}
	roots := cache.rootsFor(entry)
	object, found := roots.Get(r.cacheKey(entry))
	if !found {
		if object, err = r.inflate(entry, Access{Limit: maxDeltaSize}); err == nil {
			roots.Put(r.cacheKey(entry), object, len(object.Data))
		}
	}
	return object, err
}

// build makes the object of a delta.
func (r *Reader) build(entry storedEntry, access Access) (object Object, err error) {
	p, err := r.patchFor(entry, access.Cache, min(access.Limit, maxDeltaSize))
	if errors.Is(err, errTooFine) {
		return r.buildByLinks(entry, access)
	} else if err != nil {
		return Object{}, err
	}
	if p.root.Length > maxHeldRoot && !p.root.isOutside() {
		object.Kind = p.root.Type
		err = r.consume(p.root, func(_ Kind, _ int64, data io.Reader) (err error) {
			object.Data, err = p.applyStream(data)
			return err
		})
	} else if object, err = r.root(p.root, access.Cache); err == nil {
		object = Object{Kind: object.Kind, Data: p.apply(object.Data)}
	}
	return object, err
}

// buildByLinks is for a chain whose patch would take more memory than its versions.
func (r *Reader) buildByLinks(entry storedEntry, access Access) (Object, error) {
	root, deltas, err := r.chain(entry, nil)
	if err != nil {
		return Object{}, err
	}
	object, err := r.root(root, access.Cache)
	for i := 0; err == nil && i < len(deltas); i++ {
		var delta Object
		if delta, err = r.inflate(deltas[i], Access{Limit: maxDeltaSize}); err == nil {
			object.Data, err = applyDelta(object.Data, delta.Data, maxDeltaSize)
		}
	}
	if err != nil {
		return Object{}, err
	}
	return Object{Kind: object.Kind, Data: object.Data}, CheckSize(int64(len(object.Data)), access.Limit)
}

// streamDelta gives use the pieces of an object, which it does not put together.
func (r *Reader) streamDelta(entry storedEntry, cache *Cache, use Consumer) error {
	p, err := r.patchFor(entry, cache, maxDeltaSize)
	var root Object
	if errors.Is(err, errTooFine) {
		root, err = r.buildByLinks(entry, Access{Cache: cache, Limit: maxDeltaSize})
		p.patch = newPatch(len(root.Data))
	} else if err == nil {
		root, err = r.root(p.root, cache)
	}
	if err != nil {
		return err
	}
	return use(root.Kind, int64(p.size), p.reader(root.Data))
}
