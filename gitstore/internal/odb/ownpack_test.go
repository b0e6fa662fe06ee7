package odb

import (
	"bytes"
	"slices"
	"testing"

	"github.com/relic-sync/relic-sync/gitstore/internal/gitdir"
	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/require"
)

func openOn(t *testing.T, system disk.System) *DB {
	dir, err := system.OpenDir("/")
	require.NoError(t, err)
	db := Open(gitdir.Dir{Dir: dir, Mode: gitdir.Private})
	t.Cleanup(db.Close)
	return db
}

func largeVersion(end string) pack.Object {
	return pack.Object{Kind: pack.Blob, Data: append(bytes.Repeat([]byte("ledger\n"), pack.Large/6), end...)}
}

// addPack stores the first version whole, and the others as deltas on it.
func addPack(t *testing.T, db *DB, versions ...pack.Object) {
	pending, err := db.NewPack()
	require.NoError(t, err)
	defer pending.Abandon()
	base, err := pending.Add(versions[0].ID(), versions[0], pack.Fast)
	require.NoError(t, err)
	for _, version := range versions[1:] {
		_, err = pending.AddDelta(version.ID(), base, worthwhileDelta(versions[0].Data, version.Data), pack.Fast)
		require.NoError(t, err)
	}
	require.NoError(t, pending.Commit())
}

func mergeAll(t *testing.T, db *DB) int {
	packs, err := db.refresh()
	require.NoError(t, err)
	require.NoError(t, db.mergeOwn(t.Context(), slices.SortedFunc(slices.Values(*packs), comparePacks)))
	return len(db.packs.Load().all())
}

// The first merge makes a pack with the same objects as one that it replaces, which the second then makes again.
func TestTwoMergesDoNotRemoveEachOthersPack(t *testing.T) {
	t.Parallel()
	older, newer := largeVersion(""), largeVersion("end")
	start := disktest.New(disktest.Options{})
	addPack(t, openOn(t, start), older, newer)
	addPack(t, openOn(t, start), newer)
	for index, reached := 0, true; reached; index++ {
		d, writes := start.Clone(), 0
		reached = false
		mergeAll(t, openOn(t, d.Process(func(op disktest.Op) error {
			if op.Writes() {
				if writes++; writes-1 == index {
					reached = true
					mergeAll(t, openOn(t, d))
				}
			}
			return nil
		})))
		db := openOn(t, d)
		require.Equal(t, 1, mergeAll(t, db), "packs after a second merge at write %d", index)
		ids, err := db.IDs(0, 255)
		require.NoError(t, err)
		require.Len(t, ids, 2)
	}
}

func TestMergeReplacesADamagedPackOnceItsObjectsAreBack(t *testing.T) {
	t.Parallel()
	older, newer, d := largeVersion(""), largeVersion("end"), disktest.New(disktest.Options{})
	db := openOn(t, d)
	addPack(t, db, older, newer)
	name := db.packs.Load().all()[0].name + ".pack"
	data, err := disk.ReadFile(db.dir, name)
	require.NoError(t, err)
	data[100] ^= 1
	temp, err := db.dir.WriteTemp(packDir, data)
	require.NoError(t, err)
	require.NoError(t, db.dir.Rename(temp, name))

	db = openOn(t, d)
	addPack(t, db, newer)
	require.ErrorIs(t, db.mergeOwn(t.Context(), db.packs.Load().all()), pack.ErrCorrupt)
	require.True(t, db.dir.Exists(name))

	addPack(t, db, older)
	mergeAll(t, db)
	require.Equal(t, 1, mergeAll(t, db))
	require.NoError(t, db.packs.Load().all()[0].check())
	require.NoError(t, openOn(t, d).Check(t.Context(), []Item{{ID: older.ID()}, {ID: newer.ID()}}, nil))
}
