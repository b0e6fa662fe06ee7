package control

import (
	"runtime/debug"
	"sync"
)

// bulkMemory makes the collector work harder while a whole brain is read or written. It is not set for good,
// because it would halve the speed of judging a huge ledger, which needs more.
const bulkMemory = 110 << 20

var bulk sync.Mutex

// inBulk runs one piece of work that touches every file at a time.
func inBulk(work func() error) error {
	bulk.Lock()
	defer bulk.Unlock()
	before := debug.SetMemoryLimit(-1)
	defer debug.SetMemoryLimit(before)
	debug.SetMemoryLimit(min(before, bulkMemory))
	return work()
}
