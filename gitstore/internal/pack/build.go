package pack

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/relic-sync/relic-sync/gitstore/internal/lru"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

const (
	// Up to maxSmall bytes, an object takes no more room or time than its patch, and is cached whole.
	maxSmall = 64 << 10
	// One over maxHeldRoot is not held beside what is built from it.
	maxHeldRoot = 16 << 20
)

// Cache holds what deltas build on. For a larger object that is the whole one at the root of its chain, and the patch
// that leads to it from there. So versions can be read in any order, and those in between are never built.
type Cache struct {
	links *lru.Cache[rooted]
	roots Roots
}

// Roots holds whole objects.
type Roots interface {
	Get(key brain.ID) (Object, bool)
	Put(key brain.ID, object Object, size int)
}

// NewCache makes one of about this many bytes, besides what roots holds.
func NewCache(size int, roots Roots) *Cache { return &Cache{lru.New[rooted](size, 0), roots} }

// rooted is an entry as a patch on a whole entry, or as its own bytes if it is small.
type rooted struct {
	root storedEntry
	patch
	small []byte
}

func (p rooted) then(delta []byte) (_ rooted, err error) {
	if p.small != nil {
		if _, size, _, _ := sizes(delta); size <= maxSmall {
			p.small, err = applyDelta(p.small, delta, maxSmall)
			return smallObject(p.root, p.small), err
		}
		p.spans, p.small = []span{{size: p.size, text: p.small}}, nil
	}
	p.patch, err = p.patch.then(delta, maxDeltaSize)
	return p, err
}

func smallObject(root storedEntry, data []byte) rooted {
	return rooted{root, patch{size: len(data), texts: len(data)}, data}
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
		p, known = cache.links.Get(r.cacheKey(link))
		return known
	})
	if err == nil && !known {
		p, err = r.start(root, cache)
	}
	for i := 0; err == nil && i < len(deltas); i++ {
		var delta Object
		if delta, err = r.inflate(deltas[i], Access{Limit: maxDeltaSize}); err == nil {
			p, err = p.then(delta.Data)
		}
		if err == nil {
			cache.links.Put(r.cacheKey(deltas[i]), p, p.memory())
		}
	}
	return p, cmp.Or(err, CheckSize(int64(p.size), limit))
}

// start is the first link of a chain.
func (r *Reader) start(root storedEntry, cache *Cache) (rooted, error) {
	if root.ahead = nil; root.Length > maxSmall {
		return rooted{root: root, patch: newPatch(int(root.Length))}, CheckSize(root.Length, maxDeltaSize)
	}
	p, found := cache.links.Get(r.cacheKey(root))
	if !found || root.isOutside() { // all those share a key
		object, err := r.root(root, cache)
		if err != nil {
			return p, err
		}
		p = smallObject(root, object.Data)
		cache.links.Put(r.cacheKey(root), p, p.memory())
	}
	return p, nil
}

// root returns a whole entry that deltas build on.
func (r *Reader) root(entry storedEntry, cache *Cache) (object Object, err error) {
	if entry.isOutside() {
		return r.outside(brain.ID(entry.Reference))
	}
	if entry.Length <= maxSmall {
		return r.inflate(entry, Access{Limit: maxSmall})
	}
	object, found := cache.roots.Get(r.cacheKey(entry))
	if !found {
		if object, err = r.inflate(entry, Access{Limit: maxDeltaSize}); err == nil {
			cache.roots.Put(r.cacheKey(entry), object, len(object.Data))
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
	if p.small != nil {
		object = Object{Kind: p.root.Type, Data: p.small}
	} else if p.root.Length > maxHeldRoot && !p.root.isOutside() {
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
	switch {
	case errors.Is(err, errTooFine):
		root, err = r.buildByLinks(entry, Access{Cache: cache, Limit: maxDeltaSize})
		p.patch = newPatch(len(root.Data))
	case p.small != nil:
		root, p.patch = Object{Kind: p.root.Type, Data: p.small}, newPatch(p.size)
	case err == nil:
		root, err = r.root(p.root, cache)
	}
	if err != nil {
		return err
	}
	return use(root.Kind, int64(p.size), p.reader(root.Data))
}
