package gitstore

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/require"
)

// crashCase is an operation on the repository /a, which may be repeated.
type crashCase struct {
	prepare func(d *disktest.Disk, a laptop)
	run     func(*testing.T, *Repo) error
	// done checks, after a power cut, what a run that returned nil has promised.
	done func(d *disktest.Disk, a laptop)
}

// at interrupts one operation on a copy of the disk. It reports whether the run got that far.
func (c crashCase) at(t *testing.T, start *disktest.Disk, index int, fault error) (reached bool) {
	d := start.Clone()
	var faulted disktest.Op
	writes := 0
	process := d.Process(func(op disktest.Op) error {
		// Being killed before a read is the same as being killed before the next write.
		if !op.Writes() && errors.Is(fault, disktest.ErrKilled) {
			return nil
		}
		if writes++; writes-1 != index {
			return nil
		}
		faulted, reached = op, true
		return fault
	})
	defer func() {
		if t.Failed() {
			t.Logf("after %v at operation %d, %v", fault, index, faulted)
		}
	}()
	repo, err := Open(process, "/a")
	if err == nil {
		err = c.run(t, repo)
	}
	require.NotErrorIs(t, err, ErrDamaged)
	if !reached {
		require.NoError(t, err)
	}
	if process.Killed() {
		cut := d.Clone()
		cut.PartialPowerCut("/", uint64(index))
		requireSound(t, cut)
		repo = nil
	}
	if repo == nil {
		repo = initLaptop(t, d, "/a").Repo
	}
	if err != nil {
		require.NoError(t, c.run(t, repo), "the second try")
	}
	d.PowerCut("/")
	c.done(d, requireSound(t, d))
	return reached
}

func requireSound(t *testing.T, d *disktest.Disk) laptop {
	if hub, err := Open(d, "/hub"); err == nil {
		require.NoError(t, hub.Verify(t.Context(), nil))
	}
	a := initLaptop(t, d, "/a")
	a.verify()
	return a
}

// test fails each operation in turn, by death and by an I/O error.
func (c crashCase) test(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		start := newDisk()
		c.prepare(start, initLaptop(t, start, "/a"))
		for _, fault := range []error{disktest.ErrKilled, syscall.EIO} {
			index := 0
			for c.at(t, start, index, fault) {
				index = nextFault(index)
			}
			require.Greater(t, index, 4)
		}
	})
}

// nextFault is the next operation to fail: each in turn, or a sample in a brief run.
func nextFault(index int) int {
	if index++; brief() {
		index += 4 + index/3
	}
	return index
}

// crashSizes has a change that is stored loose, and one that makes a pack.
func crashSizes(t *testing.T, test func(*testing.T, texts)) {
	t.Parallel()
	folders := texts{}
	for n := range 2 {
		folders[strings.Repeat(fmt.Sprint(n, "/"), 24)+"a"] = fmt.Sprint(n)
	}
	t.Run("loose", func(t *testing.T) { test(t, texts{"a": "2", "b/c": "3"}) })
	t.Run("packed", func(t *testing.T) { test(t, folders) })
}

func requireHolds(l laptop, commit brain.ID, change texts) {
	want := texts{"a": "1"}
	maps.Copy(want, change)
	require.Equal(l.tb, want, l.texts(commit))
}

func TestCommitSurvivesFaults(t *testing.T) {
	crashSizes(t, func(t *testing.T, change texts) {
		crashCase{
			prepare: func(_ *disktest.Disk, a laptop) { a.save(texts{"a": "1"}) },
			run: func(_ *testing.T, r *Repo) error {
				_, err := saveCommit(r, change)
				return err
			},
			done: func(_ *disktest.Disk, a laptop) { requireHolds(a, a.head(), change) },
		}.test(t)
	})
}

func pushToHub(t *testing.T, r *Repo) error {
	remote := laptop{r, t}.remote("/hub")
	tip, err := r.Ref(Branch)
	if err == nil {
		_, err = remote.Fetch(t.Context(), nil)
	}
	if err != nil {
		return err
	}
	return remote.Push(t.Context(), tip, nil)
}

func TestPushSurvivesFaults(t *testing.T) {
	crashSizes(t, func(t *testing.T, change texts) {
		crashCase{
			prepare: func(_ *disktest.Disk, a laptop) {
				a.save(texts{"a": "1"})
				a.publish("/hub")
				a.save(change)
			},
			run: pushToHub,
			done: func(d *disktest.Disk, a laptop) {
				require.Equal(a.tb, a.head(), must(must(Open(d, "/hub")).Ref(Branch)))
			},
		}.test(t)
	})
}

func TestFetchSurvivesFaults(t *testing.T) {
	crashSizes(t, func(t *testing.T, change texts) {
		var tip brain.ID
		crashCase{
			prepare: func(d *disktest.Disk, _ laptop) {
				b := initLaptop(t, d, "/b")
				b.save(texts{"a": "1"})
				tip = b.save(change)
				b.publish("/hub")
			},
			run: func(t *testing.T, r *Repo) error {
				_, err := laptop{r, t}.remote("/hub").Fetch(t.Context(), nil)
				return err
			},
			done: func(_ *disktest.Disk, a laptop) { requireHolds(a, tip, change) },
		}.test(t)
	})
}

// A network link takes a tip that is present for fetched, and leaves the rest to checkComplete.
func TestReadPackSurvivesFaults(t *testing.T) {
	crashSizes(t, func(t *testing.T, change texts) {
		b := memoryLaptop(t)
		b.save(texts{"a": "1"})
		tip := b.save(change)
		var data bytes.Buffer
		require.NoError(t, b.writePack(t.Context(), &data, brain.ID{}, tip, false, nil))
		crashCase{
			prepare: func(*disktest.Disk, laptop) {},
			run: func(t *testing.T, r *Repo) error {
				if r.hasObject(tip) && r.checkComplete(t.Context(), tip, nil) == nil {
					return nil
				}
				return r.readPack(t.Context(), bytes.NewReader(data.Bytes()), nil)
			},
			done: func(_ *disktest.Disk, a laptop) { requireHolds(a, tip, change) },
		}.test(t)
	})
}

func TestPackSurvivesFaults(t *testing.T) {
	var tip brain.ID
	crashCase{
		prepare: func(d *disktest.Disk, a laptop) {
			for _, text := range []string{"1", "2"} {
				tip = a.save(texts{"a": strings.Repeat("ledger\n", 20) + text})
				require.NoError(t, padLoose(d, tip))
				if text == "1" {
					require.NoError(t, must(Open(d, "/a")).Pack(t.Context()))
				}
			}
		},
		run: func(t *testing.T, r *Repo) error { return r.Pack(t.Context()) },
		done: func(_ *disktest.Disk, a laptop) {
			require.Equal(a.tb, tip, a.head())
			require.Len(a.tb, must(a.stored.IDs(0, 255)), 6)
		},
	}.test(t)
}

// padLoose makes packing due with few objects, by bytes after the end of one.
func padLoose(d *disktest.Disk, id brain.ID) error {
	return d.Append(loosePath("/a", id), strings.Repeat("\x00", 512<<10))
}

func TestInterruptedCreationIsFinished(t *testing.T) {
	for index, reached := 0, true; reached; index++ {
		d := newDisk()
		process := d.Process(disktest.At(index, func(disktest.Op) error { return disktest.ErrKilled }))
		if repo, err := Init(process, "/a"); err == nil {
			_ = laptop{repo, t}.remote("/hub").Create()
		}
		reached = process.Killed()
		if index%2 == 0 {
			d.PartialPowerCut("/", uint64(index))
		}
		a := initLaptop(t, d, "/a")
		tip := a.save(texts{"a": "1"})
		a.publish("/hub")
		d.PowerCut("/")
		require.Equal(t, tip, requireSound(t, d).fetch("/hub"), "operation %d", index)
	}
}
