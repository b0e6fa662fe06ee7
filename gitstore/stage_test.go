package gitstore

import (
	"maps"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/gitstore/internal/gitdir"
	"github.com/relic-sync/relic-sync/gitstore/internal/odb"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestFlushStoresOnlyWhatCommitsReach(t *testing.T) {
	for name, files := range map[string]texts{"loose": {"a": "1"}, "pack": manyTexts(1, 60, 10), "spilled": manyTexts(1, 60, 38_000)} {
		t.Run(name, func(t *testing.T) {
			d := newDisk()
			a := initLaptop(t, d, "/a")
			commit := must(stageCommit(a.Repo, files))
			stray := must(a.PutBlob([]byte(prose(9, 60_000))))
			assert.True(t, maps.Equal(files, a.texts(commit)), "staged objects are readable")

			require.NoError(t, a.Flush(commit))
			require.NoError(t, a.SetRef(Branch, brain.ID{}, commit))

			fresh := laptop{must(Open(d, "/a")), t}
			assert.True(t, maps.Equal(files, fresh.texts(commit)))
			_, err := a.ReadBlob(stray)
			require.ErrorIs(t, err, ErrDamaged)
			for name := range d.Files("/a") {
				assert.False(t, gitdir.IsTemp(name[strings.LastIndexByte(name, '/')+1:]), name)
			}
		})
	}
}

func TestLargeBlobIsKeptOnlyOnceStored(t *testing.T) {
	d := newDisk()
	process := d.Process(nil)
	a, text := initLaptop(t, process, "/a"), prose(1, minKeptBlob)
	id := must(a.PutBlob([]byte(text)))
	must(a.ReadBlob(id))
	a.Discard()
	_, err := a.ReadBlob(id)
	require.ErrorIs(t, err, ErrDamaged)

	a.save(texts{"MEMORY.md": text})
	before := process.Ops()
	assert.Equal(t, text, string(must(a.ReadBlob(id))))
	assert.Equal(t, before, process.Ops())

	require.NoError(t, d.WriteFile(loosePath("/a", id), "torn"))
	require.ErrorIs(t, a.Verify(t.Context(), nil), ErrDamaged)
}

func TestPutBlobFromManyGoroutines(t *testing.T) {
	a := memoryLaptop(t)
	var group errgroup.Group
	filler := strings.Repeat("x", 30_000)
	for range 4 {
		group.Go(func() error {
			for n := range 100 {
				data := []byte(prose(uint64(n), 20) + filler)
				if stored, err := a.ReadBlob(must(a.PutBlob(data))); err != nil || !assert.Equal(t, data, stored) {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(t, group.Wait())
}

func TestFlushRefusesATreeWithADiscardedBlob(t *testing.T) {
	a := memoryLaptop(t)
	blob := must(a.PutBlob([]byte("gone")))
	a.Discard()
	commit := must(a.PutCommit(Commit{Tree: must(a.EditTree(brain.ID{}, brain.Edits{"a": {ID: blob}}))}))
	require.ErrorIs(t, a.Flush(commit), ErrDamaged)
	assert.False(t, a.hasObject(commit))
}

func TestFlushReplacesATornObject(t *testing.T) {
	d := newDisk()
	a := initLaptop(t, d, "/a")
	require.NoError(t, d.WriteFile(loosePath("/a", brain.BlobID([]byte("text"))), ""))
	a.save(texts{"a": "text"})
	a.verify()
}

func TestEmptyAndAbsentBlobs(t *testing.T) {
	a := memoryLaptop(t)
	assert.Nil(t, must(a.ReadBlob(brain.ID{})))
	empty := must(a.PutBlob(nil))
	assert.Equal(t, []byte{}, must(a.ReadBlob(empty)))
	require.NoError(t, a.Flush(must(a.PutCommit(Commit{Tree: must(a.EditTree(brain.ID{}, brain.Edits{"a": {ID: empty}}))}))))
	assert.Equal(t, []byte{}, must(a.ReadBlob(empty)))
}

func TestSoundObjectIsNotReplacedByOtherBytes(t *testing.T) {
	a := memoryLaptop(t)
	tip := a.save(texts{"a": "text"})
	forged := odb.Loose{ID: brain.BlobID([]byte("text")), Object: pack.Object{Kind: pack.Blob, Data: []byte("evil")}}
	require.ErrorContains(t, a.stored.WriteLoose([]odb.Loose{forged}), "forged")
	assert.Equal(t, texts{"a": "text"}, a.texts(tip))
}
