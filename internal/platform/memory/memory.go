// Package memory bounds the memory of work that touches a whole brain.
package memory

import (
	"runtime/debug"
	"sync"
)

// bulkMemory makes the collector work harder while a whole brain is read or written. It is not set for good,
// because it would halve the speed of judging a huge ledger, which needs more.
const bulkMemory = 110 << 20

var bulk sync.Mutex

// InBulk runs one piece of work that touches every file at a time.
func InBulk(work func() error) error {
	bulk.Lock()
	defer bulk.Unlock()
	before := debug.SetMemoryLimit(-1)
	defer debug.SetMemoryLimit(before)
	debug.SetMemoryLimit(min(before, bulkMemory))
	return work()
}
