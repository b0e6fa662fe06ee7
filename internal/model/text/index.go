package text

import (
	"hash/maphash"
	"math/bits"
)

// index finds the first of a list's items that equals a given one. Unlike a map it has no copy of the items,
// and so takes a fifth of the memory.
type index[T comparable] struct {
	at func(int) T
	// slots has the place of each first item plus one, at or after the slot that its hash names.
	slots []int32
}

var seed = maphash.MakeSeed()

// newIndex has room for this many items, each of which must then be added.
func newIndex[T comparable](count int, at func(int) T) index[T] {
	return index[T]{at, make([]int32, 1<<bits.Len(uint(count+count/2)))}
}

func (x index[T]) slot(item T) *int32 {
	mask := uint64(len(x.slots) - 1)
	for n := maphash.Comparable(seed, item); ; n++ {
		if slot := &x.slots[n&mask]; *slot == 0 || x.at(int(*slot-1)) == item {
			return slot
		}
	}
}

// add returns the place of the first item that equals item i.
func (x index[T]) add(i int) int {
	slot := x.slot(x.at(i))
	if *slot == 0 {
		*slot = int32(i + 1)
	}
	return int(*slot - 1)
}

// first returns -1 for an item that is not there.
func (x index[T]) first(item T) int { return int(*x.slot(item) - 1) }

// Tally counts how often each key is in a list, which it goes on reading.
type Tally struct {
	index  index[string]
	counts []int32
}

// NewTally counts a list of this length.
func NewTally(length int, keyAt func(int) string) Tally {
	t := Tally{newIndex(length, keyAt), make([]int32, length)}
	for i := range length {
		t.counts[t.index.add(i)]++
	}
	return t
}

// TallyOf is NewTally for a slice.
func TallyOf(keys []string) Tally { return NewTally(len(keys), func(i int) string { return keys[i] }) }

// Count returns how many of key are left.
func (t Tally) Count(key string) int {
	if at := t.index.first(key); at >= 0 {
		return int(t.counts[at])
	}
	return 0
}

// Has reports whether any of key is left.
func (t Tally) Has(key string) bool { return t.Count(key) > 0 }

// Take takes one of key away, and reports whether there was one.
func (t Tally) Take(key string) bool {
	at := t.index.first(key)
	if at < 0 || t.counts[at] == 0 {
		return false
	}
	t.counts[at]--
	return true
}

// Drop takes all of key away.
func (t Tally) Drop(key string) {
	if at := t.index.first(key); at >= 0 {
		t.counts[at] = 0
	}
}
