package memory

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBulkWorkWaitsForNoOtherAndTheLastPutsTheLimitBack(t *testing.T) {
	usual := debug.SetMemoryLimit(-1)
	require.NoError(t, InBulk(func() error {
		err := InBulk(func() error {
			require.Equal(t, min(usual, 2*bulkMemory), debug.SetMemoryLimit(-1))
			return nil
		})
		require.Equal(t, min(usual, bulkMemory), debug.SetMemoryLimit(-1))
		return err
	}))
	require.Equal(t, usual, debug.SetMemoryLimit(-1))
}
