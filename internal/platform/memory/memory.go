// Package memory bounds the memory of work that touches a whole brain.
package memory

import (
	"runtime/debug"
	"sync"
)

// bulkMemory makes the collector work harder while a whole brain is read or written. It is not set for good,
// because it would halve the speed of judging a huge ledger, which needs more.
const bulkMemory = 110 << 20

var bulk struct {
	sync.Mutex
	running int64
	// usual is the limit while none is.
	usual int64
}

// InBulk runs work that touches every file. None waits for another, whose brain may be on a disk that hangs.
func InBulk(work func() error) error {
	count(1)
	defer count(-1)
	return work()
}

func count(change int64) {
	bulk.Lock()
	defer bulk.Unlock()
	if bulk.running == 0 {
		bulk.usual = debug.SetMemoryLimit(-1)
	}
	bulk.running += change
	applyLimit()
}

// applyLimit is for the holder of bulk's lock.
func applyLimit() {
	limit := bulk.usual
	if bulk.running > 0 {
		limit = min(limit, bulk.running*bulkMemory)
	}
	debug.SetMemoryLimit(limit)
}

// hugeBuffer is the size from which filling a buffer takes far longer than a collection.
const hugeBuffer = 16 << 20

// MakeRoom comes before memory is taken for a file's contents. The collector lets garbage grow as large as what is
// live, which for huge files is more than all else that the program holds, so their earlier versions are handed back first.
func MakeRoom(size int) {
	if size >= hugeBuffer {
		debug.FreeOSMemory()
	}
}

// Buffer is make, after MakeRoom.
func Buffer(size int) []byte {
	MakeRoom(size)
	return make([]byte, size)
}
