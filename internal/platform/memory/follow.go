package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A process is left alone up to leastLimit. Beyond it, there is still leastRoom for garbage.
const leastLimit, leastRoom = 128 << 20, 12 << 20

// Follow keeps the process's memory near what its work holds, from now on. By itself the collector lets the heap grow
// to twice that, though a large file's bytes cost it nothing to keep track of.
func Follow() { follow(debug.SetMemoryLimit(-1)) }

// follow sets the limit, to no more than ceiling, and does so again after the next collection.
func follow(ceiling int64) {
	setUsual(min(ceiling, measure().limit()))
	runtime.AddCleanup(new(*int), follow, ceiling)
}

func setUsual(limit int64) {
	bulk.Lock()
	defer bulk.Unlock()
	bulk.usual = limit
	applyLimit()
}

// usage is in bytes: what the last collection kept, how much it had to search for pointers, and the runtime's own.
type usage struct{ live, searched, overhead int64 }

// limit gives garbage room in proportion to what a collection costs, so that no work crawls.
func (u usage) limit() int64 {
	return max(leastLimit, u.live+u.overhead+max(leastRoom, u.searched/2))
}

func measure() usage {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}, {Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	value := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	return usage{live: value(0), searched: value(1), overhead: value(2) - value(3) - value(4) - value(5)}
}
