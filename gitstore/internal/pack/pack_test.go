package pack

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/relic-sync/relic-sync/gitstore/internal/lru"
	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestDeltasOfSmallEditsAreSmall(t *testing.T) {
	a, b, c := noise(1, 300_000), noise(2, 300_000), []byte("a new line\n")
	for name, target := range map[string][]byte{
		"append":         slices.Concat(a, b, c),
		"cut":            a,
		"both ends":      slices.Concat(c, a, b, c),
		"swapped halves": slices.Concat(b, c, a),
	} {
		delta := MakeDelta(slices.Concat(a, b), target, 100)
		built, err := applyDelta(slices.Concat(a, b), delta, maxDeltaSize)
		require.NoError(t, err, name)
		assert.True(t, bytes.Equal(target, built), name)
	}
	assert.Nil(t, MakeDelta(a, b, len(b)/2))
}

func FuzzDelta(f *testing.F) {
	f.Add([]byte(strings.Repeat("one two three four five\n", 9)), []byte("x"+strings.Repeat("one two three four five\n", 5)+"y"))
	f.Add([]byte("abc"), []byte("\x03\x03\x91\x01\x02\x01x"))
	f.Fuzz(func(t *testing.T, base, other []byte) {
		if len(base) == 0 {
			t.Skip("nobody makes a delta on nothing")
		}
		built, err := applyDelta(base, MakeDelta(base, other, 1<<30), maxDeltaSize)
		require.NoError(t, err)
		assert.Equal(t, string(other), string(built))
		if built, err = applyDelta(base, other, 1<<16); err == nil {
			assert.LessOrEqual(t, len(built), 1<<16)
			// The first release reads with go-git.
			theirs, err := packfile.PatchDelta(base, other)
			require.NoError(t, err)
			assert.Equal(t, string(theirs), string(built))
			p, err := newPatch(len(base)).then(other, 1<<16)
			require.NoError(t, err)
			streamed, err := p.applyStream(bytes.NewReader(base))
			require.NoError(t, err)
			assert.Equal(t, string(theirs), string(streamed))
		}
	})
}

func TestIndexFindsEveryEntry(t *testing.T) {
	var entries []Entry
	for n := range 3000 {
		// The offsets pass 4 GiB.
		id := brain.ID(sha1.Sum(binary.AppendUvarint(nil, uint64(n))))
		id[0], id[19] = byte(n%2*255), 0
		entries = append(entries, Entry{ID: id, Offset: HeaderSize + int64(n)<<21})
	}
	var file bytes.Buffer
	require.NoError(t, WriteIndex(&file, entries, brain.ID{}))
	index, err := DecodeIndex(file.Bytes())
	require.NoError(t, err)
	for _, entry := range entries {
		for _, want := range []int64{entry.Offset, 0} {
			offset, err := index.Find(entry.ID)
			require.NoError(t, err)
			require.Equal(t, want, offset)
			entry.ID[19]++
		}
	}
	assert.True(t, index.Intact)

	file.Bytes()[file.Len()-1] ^= 1
	index, err = DecodeIndex(file.Bytes())
	require.NoError(t, err, "one flipped bit must not hide the whole pack")
	assert.False(t, index.Intact)
	assert.Equal(t, len(entries), index.Count())

	_, err = DecodeIndex(file.Bytes()[:2000])
	require.ErrorIs(t, err, ErrCorrupt)
}

func noCache() *Cache { return NewCache(0, lru.New[Object](0, 0)) }

type memoryFile struct{ bytes.Buffer }

func (f *memoryFile) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(f.Bytes()).ReadAt(p, offset)
}

var (
	testLimits = Limits{Objects: 100, ObjectSize: 1 << 16, Unpacked: 1 << 20, Packed: 1 << 20}
	older      = Object{Kind: Blob, Data: noise(1, 300)}
	newer      = Object{Kind: Blob, Data: noise(1, 320)}
)

// receive takes a pack in a repository that has older.
func receive(t *testing.T, data []byte, limits Limits) (*Receiver, error) {
	file := &memoryFile{}
	r := &Receiver{
		Writer: NewWriter(file), File: file, Limits: limits, Cache: NewCache(1<<20, lru.New[Object](1<<20, 0)), Cores: 2,
		Outside: func(id brain.ID) (Object, bool, error) { return older, id == older.ID(), nil },
	}
	_, err := r.Receive(t.Context(), bytes.NewReader(data))
	return r, err
}

// revertPack has newer as a delta on older, and older as a delta on newer.
func revertPack(tb testing.TB) []byte {
	var data bytes.Buffer
	require.NoError(tb, WriteStream(&data, 2, func(w *Writer) error {
		if _, err := w.AddThin(older.ID(), newer.ID(), MakeDelta(newer.Data, older.Data, 99), Fast); err != nil {
			return err
		}
		_, err := w.AddThin(newer.ID(), older.ID(), MakeDelta(older.Data, newer.Data, 99), Fast)
		return err
	}))
	return data.Bytes()
}

func TestCircleOfDeltasIsNotKept(t *testing.T) {
	r, err := receive(t, revertPack(t), testLimits)
	require.NoError(t, err)
	require.False(t, r.CanComplete())
	require.Len(t, r.Families, 1)
	for i, want := range []Object{newer, older} {
		got, err := Stored{r.reader, r.Families[0].Members[i].Offset}.Read(Access{Cache: noCache(), Limit: 999})
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestLimits(t *testing.T) {
	for want, tighten := range map[string]func(*Limits){
		"2 objects":         func(l *Limits) { l.Objects = 1 },
		"object of 320":     func(l *Limits) { l.ObjectSize = 319 },
		"its unpacked size": func(l *Limits) { l.Unpacked = 600 },
		"its packed size":   func(l *Limits) { l.Packed = 50 },
	} {
		limits := testLimits
		tighten(&limits)
		_, err := receive(t, revertPack(t), limits)
		require.ErrorIs(t, err, ErrTooLarge)
		require.ErrorContains(t, err, want)
	}
}

func TestEveryCutAndFlipIsRefused(t *testing.T) {
	data := revertPack(t)
	for at := range data {
		_, err := receive(t, data[:at], testLimits)
		require.ErrorIs(t, err, ErrCorrupt)
		flipped := slices.Clone(data)
		flipped[at] ^= 0x10
		_, err = receive(t, flipped, testLimits)
		require.Error(t, err)
	}
}

func FuzzReceive(f *testing.F) {
	data := revertPack(f)
	f.Add(data[:len(data)-sha1.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		sum := sha1.Sum(body)
		r, err := receive(t, slices.Concat(body, sum[:]), testLimits)
		if err != nil {
			return
		}
		for _, entry := range r.Writer.Entries() {
			object, err := Stored{r.reader, entry.Offset}.Read(Access{Cache: noCache(), Limit: testLimits.ObjectSize})
			require.NoError(t, err)
			assert.Equal(t, entry.ID, object.ID())
		}
		require.NoError(t, r.Complete())
	})
}

func FuzzIndex(f *testing.F) {
	var file bytes.Buffer
	require.NoError(f, WriteIndex(&file, []Entry{{ID: brain.ID{1}, Offset: 1 << 40}}, brain.ID{}))
	f.Add(file.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		index, err := DecodeIndex(data)
		if err != nil {
			return
		}
		for _, id := range index.IDs(0, 255) {
			if _, err := index.Find(id); err != nil {
				require.ErrorIs(t, err, ErrCorrupt)
			}
		}
	})
}

func TestIDsAndChecksumsDoNotCollide(t *testing.T) {
	gittest.RequireNoCollision(t, plumbing.NewHasher(Blob, 0).Hash)
	gittest.RequireNoCollision(t, newChecksum())
}
