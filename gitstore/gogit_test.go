package gitstore

import (
	"bytes"
	"errors"
	"path/filepath"
	"testing"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/revlist"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/memory"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// packedAndLoose makes a history of a pack with deltas, and then of loose objects.
func packedAndLoose(t *testing.T) laptop {
	a := realLaptop(t)
	a.save(texts{"a/b": "1", "a.b": "2", "a0": "3", "caf\u00e9": "4"}) // git sorts the folder a between the files
	a.grow(45, nil)
	require.NoError(t, a.Pack(t.Context()))
	require.Len(t, packFiles(a.path), 1)
	a.grow(2, nil)
	return a
}

func reachable(objects storer.EncodedObjectStorer, tip brain.ID) []plumbing.Hash {
	return must(revlist.Objects(objects, []plumbing.Hash{plumbing.Hash(tip)}, nil))
}

// requireSameHistory has go-git decode each object, and encode it again to the same id.
func requireSameHistory(l laptop, objects storer.EncodedObjectStorer) {
	ids := reachable(objects, l.head())
	require.Len(l.tb, ids, len(must(l.stored.IDs(0, 255))))
	for _, id := range ids {
		var again plumbing.MemoryObject
		require.NoError(l.tb, must(object.GetObject(objects, id)).Encode(&again))
		require.Equal(l.tb, id, again.Hash())
	}
}

func TestGoGitReadsWhatWeWrite(t *testing.T) {
	a, hub := packedAndLoose(t), filepath.Join(t.TempDir(), "hub.git")
	a.publish(hub)
	for _, path := range []string{a.path, hub} {
		repo := must(git.PlainOpen(path))
		assert.Equal(t, plumbing.NewHashReference(Branch, plumbing.Hash(a.head())), must(repo.Head()))
		requireSameHistory(a, repo.Storer)
	}

	var whole, thin bytes.Buffer
	old := a.head()
	a.grow(3, nil)
	require.NoError(t, a.writePack(t.Context(), &whole, brain.ID{}, old, false, nil))
	require.NoError(t, a.writePack(t.Context(), &thin, old, a.head(), true, nil))
	received := memory.NewStorage()
	require.NoError(t, errors.Join(packfile.UpdateObjectStorage(received, &whole), packfile.UpdateObjectStorage(received, &thin)))
	requireSameHistory(a, received)
}

func TestWeReadWhatGoGitWrites(t *testing.T) {
	a := packedAndLoose(t)
	source := must(git.PlainOpen(a.path)).Storer
	ids := reachable(source, a.head())
	encode := func(refDeltas bool) *bytes.Buffer {
		var data bytes.Buffer
		must(packfile.NewEncoder(&data, source, refDeltas).Encode(ids, 10))
		return &data
	}
	for name, store := range map[string]func(*testing.T, *filesystem.Storage){
		"loose": func(_ *testing.T, s *filesystem.Storage) {
			for _, id := range ids {
				must(s.SetEncodedObject(must(source.EncodedObject(plumbing.AnyObject, id))))
			}
		},
		"offset deltas": func(t *testing.T, s *filesystem.Storage) {
			require.NoError(t, packfile.UpdateObjectStorage(s, encode(false)))
		},
		"ref deltas": func(t *testing.T, s *filesystem.Storage) {
			require.NoError(t, packfile.UpdateObjectStorage(s, encode(true)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := t.TempDir()
			s := must(git.PlainInit(path, true)).Storer.(*filesystem.Storage)
			store(t, s)
			require.NoError(t, errors.Join(s.SetReference(plumbing.NewHashReference(Branch, plumbing.Hash(a.head()))), s.PackRefs()))
			b := memoryLaptop(t)
			b.system = disk.OS
			assert.Equal(t, a.texts(a.head()), b.texts(b.pull(path)))
			b.verify()
		})
	}

	b := memoryLaptop(t)
	require.NoError(t, b.readPack(t.Context(), encode(false), nil))
	for _, id := range ids {
		kind := must(source.EncodedObject(plumbing.AnyObject, id)).Type()
		assert.Equal(t, brain.ID(id), pack.Object{Kind: kind, Data: must(b.stored.Read(brain.ID(id), kind, limitParsed))}.ID())
	}
}
