package lru

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func held(c *Cache[int, int]) (keys []int) {
	for key := range 4 {
		if _, found := c.Get(key); found {
			keys = append(keys, key)
		}
	}
	return keys
}

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	c := New[int, int](2500, 0)
	c.Put(0, 0, 1000)
	c.Put(1, 0, 1000)
	c.Get(0)
	c.Put(2, 0, 1000)
	c.Put(3, 0, 9000)
	assert.Equal(t, []int{0, 2}, held(c), "a value that cannot fit displaces nothing")
}

func TestNewestAreKeptWhateverTheyWeigh(t *testing.T) {
	c := New[int, int](1, 2)
	for key := range 4 {
		c.Put(key, 0, 1000)
	}
	assert.Equal(t, []int{2, 3}, held(c))
}
