package gitstore

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/require"
)

// sample is test for a run that is slow to repeat. It kills it at about every third write, and fails a few other operations.
func (c crashCase) sample(t *testing.T, seed uint64) {
	if brief() {
		t.Skip("each try hashes the file several times")
	}
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		start, random := newDisk(), rand.New(rand.NewPCG(seed, 1))
		c.prepare(start, initLaptop(t, start, "/a"))
		for index := 0; c.at(t, start, index, disktest.ErrKilled); {
			index += 1 + random.IntN(5)
		}
		for index := random.IntN(40); c.at(t, start, index, syscall.EIO); {
			index += 1 + random.IntN(80)
		}
	})
}

func packCount(d *disktest.Disk, repo string) (count int) {
	dir := must(d.OpenDir(repo))
	defer dir.Close()
	for _, entry := range must(dir.ReadDir("objects/pack")) {
		if strings.HasSuffix(entry.Name, ".pack") {
			count++
		}
	}
	return count
}

func TestLargePushSurvivesFaults(t *testing.T) {
	text := largeText()
	crashCase{
		prepare: func(_ *disktest.Disk, a laptop) {
			a.save(texts{"a": text})
			a.publish("/hub")
			a.save(texts{"a": text + "end"})
		},
		run: pushToHub,
		done: func(d *disktest.Disk, a laptop) {
			require.Equal(a.tb, a.head(), must(must(Open(d, "/hub")).Ref(Branch)))
		},
	}.sample(t, 1)
}

func TestLargeFetchSurvivesFaults(t *testing.T) {
	text := largeText()
	var tip brain.ID
	crashCase{
		prepare: func(d *disktest.Disk, a laptop) {
			b := initLaptop(a.tb, d, "/b")
			b.save(texts{"a": text})
			b.publish("/hub")
			a.pull("/hub")
			tip = b.save(texts{"a": text + "end"})
			b.publish("/hub")
		},
		run: func(t *testing.T, r *Repo) error {
			_, err := laptop{r, t}.remote("/hub").Fetch(t.Context(), nil)
			return err
		},
		done: func(_ *disktest.Disk, a laptop) { require.True(a.tb, a.texts(tip)["a"] == text+"end") },
	}.sample(t, 2)
}

func TestMergeOfLargePacksSurvivesFaults(t *testing.T) {
	const files = 6
	text := largeText()
	crashCase{
		prepare: func(d *disktest.Disk, a laptop) {
			for n := range files {
				a.save(texts{fmt.Sprint(n): text + fmt.Sprint(n)})
				time.Sleep(time.Minute) // or the next would build on this one
			}
			require.Equal(a.tb, files, packCount(d, "/a"))
		},
		run:  func(t *testing.T, r *Repo) error { return r.Pack(t.Context()) },
		done: func(_ *disktest.Disk, a laptop) { require.Len(a.tb, must(a.stored.IDs(0, 255)), 3*files) },
	}.sample(t, 3)
}
