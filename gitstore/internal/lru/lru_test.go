package lru

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
)

func held(c *Cache[int]) (keys []int) {
	for key := range 4 {
		if _, found := c.Get(brain.ID{byte(key)}); found {
			keys = append(keys, key)
		}
	}
	return keys
}

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	c := New[int](2500, 0)
	c.Put(brain.ID{0}, 0, 1000)
	c.Put(brain.ID{1}, 0, 1000)
	c.Get(brain.ID{0})
	c.Put(brain.ID{2}, 0, 1000)
	c.Put(brain.ID{3}, 0, 9000)
	assert.Equal(t, []int{0, 2}, held(c), "a value that cannot fit displaces nothing")
}

func TestNewestAreKeptWhateverTheyWeigh(t *testing.T) {
	c := New[int](2, 2)
	for key := range 4 {
		c.Put(brain.ID{byte(key)}, 0, 1000)
	}
	assert.Equal(t, []int{2, 3}, held(c))
}
