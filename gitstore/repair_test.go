package gitstore

import (
	"strings"
	"syscall"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRecoverNoticesDamage(t *testing.T) {
	for name, damage := range map[string]func(*disktest.Disk, laptop) error{
		"no branch":    func(d *disktest.Disk, _ laptop) error { return d.Remove("/a/" + Branch) },
		"empty branch": func(d *disktest.Disk, _ laptop) error { return d.WriteFile("/a/"+Branch, "") },
		"empty commit": func(d *disktest.Disk, a laptop) error { return d.WriteFile(loosePath("/a", a.head()), "") },
		"no tree":      func(d *disktest.Disk, a laptop) error { return d.Remove(loosePath("/a", a.treeOf(a.head()))) },
	} {
		d := newDisk()
		a := initLaptop(t, d, "/a")
		a.save(texts{"a": "1"})
		require.NoError(t, damage(d, a))
		require.ErrorIs(t, must(Open(d, "/a")).Recover(), ErrDamaged, name)
		require.ErrorIs(t, a.Verify(t.Context(), nil), ErrDamaged, name)
	}
}

func TestSwappedObjectIsNoticed(t *testing.T) {
	d := newDisk()
	a := initLaptop(t, d, "/a")
	a.save(texts{"a": "1", "b": "2"})
	one, two := brain.BlobID([]byte("1")), brain.BlobID([]byte("2"))
	require.NoError(t, d.WriteFile(loosePath("/a", one), must(d.ReadFile(loosePath("/a", two)))))
	_, err := a.ReadBlob(one)
	require.ErrorIs(t, err, ErrDamaged)
	require.ErrorIs(t, a.Verify(t.Context(), nil), ErrDamaged)
}

func TestDiskFailureIsNotDamage(t *testing.T) {
	d := newDisk()
	a := initLaptop(t, d, "/a")
	a.save(manyTexts(1, 50, 10))
	a.save(texts{"a": "1"})
	for at := 0; ; at = nextFault(at) {
		process := d.Process(disktest.At(at, func(disktest.Op) error { return syscall.EIO }))
		repo, err := Open(process, "/a")
		if err == nil {
			err = repo.Verify(t.Context(), nil)
		}
		require.NotErrorIs(t, err, ErrDamaged, "operation %d", at)
		if process.Ops() <= at {
			return
		}
	}
}

func TestSalvage(t *testing.T) {
	d := newDisk()
	a := initLaptop(t, d, "/a")
	first := a.save(manyTexts(1, 60, 10))
	require.NoError(t, a.SetRef("refs/relic/sound", brain.ID{}, first))
	second := a.save(texts{"lost": "1", "kept": "2"})
	require.NoError(t, d.WriteFile(loosePath("/a", brain.BlobID([]byte("1"))), "torn"))
	require.NoError(t, d.WriteFile("/a/refs/relic/empty", ""))
	for name := range d.Files("/a") {
		if strings.HasSuffix(name, ".idx") {
			require.NoError(t, d.WriteFile("/a/"+name, ""))
		}
	}

	fresh := initLaptop(t, d, "/fresh")
	assert.Equal(t, map[string]brain.ID{"refs/relic/sound": first, "refs/relic/empty": {}, Branch: {}}, must(fresh.Salvage(t.Context(), "/a")))
	assert.Equal(t, manyTexts(1, 60, 10), fresh.texts(first))
	assert.True(t, fresh.hasObject(second) && fresh.hasObject(brain.BlobID([]byte("2"))))
	assert.Zero(t, fresh.head())
}
