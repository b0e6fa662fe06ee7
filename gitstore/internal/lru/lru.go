// Package lru keeps values of any type in go-git's cache of recently used objects.
package lru

import (
	"math"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// Cache is safe for concurrent use.
type Cache[V any] struct {
	objects   *cache.ObjectLRU
	maxWeight int
}

// item passes for an object, of which the cache asks only the id and the size.
type item[V any] struct {
	plumbing.EncodedObject
	key    brain.ID
	value  V
	weight int
}

func (i *item[V]) Hash() plumbing.Hash { return plumbing.Hash(i.key) }
func (i *item[V]) Size() int64         { return int64(i.weight) }

// New makes a cache of about capacity bytes, which has room for its keep newest values however large they are.
func New[V any](capacity, keep int) *Cache[V] {
	c := &Cache[V]{cache.NewObjectLRU(cache.FileSize(capacity)), math.MaxInt}
	if keep > 0 {
		c.maxWeight = capacity / keep
	}
	return c
}

// Get returns the value of key, and makes it the newest.
func (c *Cache[V]) Get(key brain.ID) (value V, found bool) {
	object, found := c.objects.Get(plumbing.Hash(key))
	if found {
		value = object.(*item[V]).value
	}
	return value, found
}

// Put adds a value that takes this many bytes.
func (c *Cache[V]) Put(key brain.ID, value V, size int) {
	const overhead = 200
	c.objects.Put(&item[V]{key: key, value: value, weight: min(size+overhead, c.maxWeight)})
}
