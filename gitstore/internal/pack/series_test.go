package pack

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/relic-sync/relic-sync/gitstore/internal/lru"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// edited inserts, removes or repeats a piece.
func edited(random *rand.Rand, data []byte) []byte {
	at, from := random.IntN(len(data)-60), random.IntN(len(data)-60)
	switch random.IntN(3) {
	case 0:
		return slices.Concat(data[:at], noise(byte(from), 1+from%30), data[at:])
	case 1:
		return slices.Concat(data[:at], data[at+from%60:])
	}
	return slices.Concat(data[:at], data[from:from+60], data[at:])
}

func TestFoldedDeltasBuildWhatTheChainDoes(t *testing.T) {
	for seed := range uint64(30) {
		random, base := rand.New(rand.NewPCG(seed, 1)), noise(1, 1000)
		p, last := newPatch(len(base)), base
		for range 20 {
			next := edited(random, edited(random, last))
			var err error
			p, err = p.then(MakeDelta(last, next, 1<<20), maxDeltaSize)
			require.NoError(t, err)
			streamed, err := p.applyStream(bytes.NewReader(base))
			require.NoError(t, err)
			byGoGit, err := packfile.PatchDelta(base, p.encode())
			require.NoError(t, err)
			require.True(t, bytes.Equal(next, streamed) && bytes.Equal(next, p.apply(base)) && bytes.Equal(next, byGoGit), "seed %d", seed)
			last = next
		}
	}
}

func TestSeriesStaysShallowAndSmall(t *testing.T) {
	const versions, line = 1000, 20
	file, data := &memoryFile{}, noise(1, 30_000)
	w := NewWriter(file)
	series := NewSeries(w, brain.ID{})
	root, err := w.Add(brain.ID{1}, Object{Kind: Blob, Data: data}, Fast)
	require.NoError(t, err)
	series.Restart(brain.ID{1}, root)
	for added := range slices.Chunk(noise(2, versions*line), line) {
		next := slices.Concat(data, added)
		isAdded, err := series.AddDelta(brain.ID{2}, MakeDelta(data, next, 99))
		require.NoError(t, err)
		require.True(t, isAdded)
		require.LessOrEqual(t, len(series.chain), maxLinks+1)
		data = next
	}
	require.NoError(t, w.Flush())
	assert.Less(t, file.Len(), 30_000+versions*line*8)
	got, err := Stored{NewReader(file, nil), w.Entries()[versions].Offset}.Read(Access{Cache: noCache(), Limit: 1 << 20})
	require.NoError(t, err)
	assert.True(t, bytes.Equal(data, got.Data))
}

func TestChainIsReadAcrossAllSizes(t *testing.T) {
	file, data := &memoryFile{}, noise(1, 3*maxSmall)
	for _, sizes := range [][]int{{100, 200, 2 * maxSmall, 3 * maxSmall, 50, 0}, {2 * maxSmall, 100, 3 * maxSmall}} {
		file.Reset()
		w := NewWriter(file)
		offset, err := w.Add(brain.ID{}, Object{Kind: Blob, Data: data[:sizes[0]]}, Fast)
		for i := 1; err == nil && i < len(sizes); i++ {
			offset, err = w.AddDelta(brain.ID{}, offset, MakeDelta(data[:sizes[i-1]], data[:sizes[i]], 1<<20), Fast)
		}
		require.NoError(t, errors.Join(err, w.Flush()))
		reader, cache := NewReader(file, nil), NewCache(1<<20, lru.New[Object](1<<20, 0))
		for i, entry := range slices.Backward(w.Entries()) {
			var streamed Object
			require.NoError(t, Stored{reader, entry.Offset}.Stream(cache, streamed.Collect(1<<20)))
			read, err := Stored{reader, entry.Offset}.Read(Access{Cache: cache, Limit: 1 << 20})
			require.NoError(t, err)
			assert.True(t, bytes.Equal(data[:sizes[i]], read.Data) && bytes.Equal(read.Data, streamed.Data), sizes[i])
		}
	}
}

func TestBytesChangedAllOverMakeASmallDelta(t *testing.T) {
	base := noise(1, 1<<20)
	target := slices.Clone(base)
	for at := 0; at < len(target); at += 60 {
		target[at]++
	}
	assert.True(t, Builds(MakeDelta(base, target, len(base)/7), base, target))
}

// One byte that is kept of a delta keeps all of it in memory, and a chain may have thousands.
func TestPatchHoldsOnlySoManyDeltas(t *testing.T) {
	const added = 1 << 20
	delta := appendInsert(appendCopy(appendSizes(added+1, added+1), added, 1), make([]byte, added))
	p, err := newPatch(added+1), error(nil)
	for range 200 {
		if p, err = p.then(delta, maxDeltaSize); err != nil {
			break
		}
	}
	require.ErrorIs(t, err, errTooFine)
}
