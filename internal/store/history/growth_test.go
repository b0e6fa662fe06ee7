package history_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyAFileWhoseVersionsTakeRoomIsGrowing(t *testing.T) {
	const size, rewrites = 100 << 10, 4
	random := rand.NewChaCha8([32]byte{})
	noise := func() string {
		data := make([]byte, size)
		_, _ = random.Read(data)
		return string(data)
	}
	log := noise()
	b := historytest.New(t, "generic", historytest.Files{"rewritten": noise(), "log": log, "deleted": noise()})
	b.Write(historytest.Files{"added once": noise() + noise() + noise()})
	for range rewrites {
		log += "a line\n"
		b.Write(historytest.Files{"rewritten": noise(), "log": log, "deleted": noise()})
	}
	b.Write(historytest.Files{"deleted": ""})
	require.NoError(t, b.Repo.Pack(t.Context()))

	growing, err := b.Growing(historytest.Start, 2*size)
	require.NoError(t, err)
	require.Len(t, growing, 1)
	assert.Equal(t, "rewritten", growing[0].Path)
	assert.InEpsilon(t, rewrites*size, growing[0].Bytes, 0.01)

	growing, err = b.Growing(historytest.Start.Add(time.Hour), 2*size)
	require.NoError(t, err)
	assert.Empty(t, growing)
}
