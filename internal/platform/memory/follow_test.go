package memory

import (
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheLimitLeavesRoomByWhatACollectionCosts(t *testing.T) {
	require.EqualValues(t, leastLimit, usage{live: 20 << 20, searched: 20 << 20}.limit())
	require.EqualValues(t, 505<<20+leastRoom, usage{live: 500 << 20, searched: 1 << 20, overhead: 5 << 20}.limit())
	require.EqualValues(t, 750<<20, usage{live: 500 << 20, searched: 500 << 20}.limit())
}

func TestBytesAreLiveButNotSearched(t *testing.T) {
	const size = 16 << 20
	held := make([]byte, size)
	runtime.GC()
	found := measure()
	runtime.KeepAlive(held)
	require.GreaterOrEqual(t, found.live, int64(size))
	require.Less(t, found.searched, int64(size))
}

func TestALimitThatIsSetDuringBulkWorkHoldsAfterIt(t *testing.T) {
	defer setUsual(debug.SetMemoryLimit(-1))
	require.NoError(t, InBulk(func() error {
		setUsual(3 * bulkMemory)
		require.EqualValues(t, bulkMemory, debug.SetMemoryLimit(-1))
		return nil
	}))
	require.EqualValues(t, 3*bulkMemory, debug.SetMemoryLimit(-1))
}
