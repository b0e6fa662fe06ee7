// Package lru is a cache bounded by the weight of what it holds.
package lru

import (
	"container/list"
	"sync"
)

// Cache is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu       sync.Mutex
	items    map[K]*list.Element
	order    list.List
	weight   int
	capacity int
	keep     int
}

type item[K comparable, V any] struct {
	key    K
	value  V
	weight int
}

// New makes a cache that holds its keep newest values whatever they weigh, and older ones up to capacity.
func New[K comparable, V any](capacity, keep int) *Cache[K, V] {
	return &Cache[K, V]{items: map[K]*list.Element{}, capacity: capacity, keep: keep}
}

// Get returns the value of key, and makes it the newest.
func (c *Cache[K, V]) Get(key K) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, found := c.items[key]
	if !found {
		return value, false
	}
	c.order.MoveToFront(element)
	return element.Value.(item[K, V]).value, true
}

// Put adds a value unless key has one.
func (c *Cache[K, V]) Put(key K, value V, weight int) {
	const overhead = 160
	weight += overhead
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, found := c.items[key]; found || c.keep == 0 && weight > c.capacity {
		return
	}
	c.items[key] = c.order.PushFront(item[K, V]{key, value, weight})
	c.weight += weight
	for c.weight > c.capacity && len(c.items) > c.keep {
		oldest := c.order.Remove(c.order.Back()).(item[K, V])
		delete(c.items, oldest.key)
		c.weight -= oldest.weight
	}
}
