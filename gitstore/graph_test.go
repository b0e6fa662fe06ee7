package gitstore

import (
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

type idSet map[brain.ID]bool

func (s idSet) sorted(keep func(brain.ID) bool) []brain.ID {
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(s), brain.ID.Compare), func(id brain.ID) bool { return !keep(id) })
}

func TestCompareMatchesBruteForce(t *testing.T) {
	a := memoryLaptop(t)
	checkProperty(t, func(t *rapid.T) {
		defer a.Discard()
		// reach holds each commit and its ancestors.
		commits, reach := []brain.ID{{}}, map[brain.ID]idSet{}
		for n := range rapid.IntRange(1, 50).Draw(t, "commits") {
			parents := rapid.SliceOfN(rapid.SampledFrom(commits[max(0, len(commits)-6):]), 0, 3).Draw(t, "parents")
			id := must(a.PutCommit(Commit{Parents: parents, Time: time.Unix(rapid.Int64Range(0, 9).Draw(t, "time"), 0), Message: strconv.Itoa(n)}))
			commits, reach[id] = append(commits, id), idSet{id: true}
			for _, parent := range parents {
				maps.Copy(reach[id], reach[parent])
			}
		}
		for range 5 {
			ours, theirs := rapid.SampledFrom(commits).Draw(t, "ours"), rapid.SampledFrom(commits).Draw(t, "theirs")
			got := must(a.Compare(ours, theirs))
			common := reach[ours].sorted(func(id brain.ID) bool { return reach[theirs][id] })
			assert.True(t, slices.Equal(got.Bases, reach[ours].sorted(func(id brain.ID) bool {
				return reach[theirs][id] && !slices.ContainsFunc(common, func(other brain.ID) bool { return other != id && reach[other][id] })
			})))
			assert.ElementsMatch(t, reach[ours].sorted(func(id brain.ID) bool { return !reach[theirs][id] }), got.Ours)
			assert.Equal(t, got.Theirs, must(a.Compare(theirs, ours)).Ours)
			for i, id := range got.Ours {
				assert.False(t, slices.ContainsFunc(got.Ours[i+1:], func(later brain.ID) bool { return reach[id][later] }), "parents come first")
			}
		}
	})
}

func TestCostDoesNotFollowHistory(t *testing.T) {
	operations := func(bands int) int {
		d := newDisk()
		a := initLaptop(t, d, "/a")
		for n := range bands * generationBand {
			a.save(texts{"a": strconv.Itoa(n)})
		}
		a.publish("/hub")
		process := d.Process(nil)
		cold := initLaptop(t, process, "/a")
		old, tip := cold.head(), cold.save(texts{"a": "new"})
		assert.Equal(t, Divergence{Bases: []brain.ID{old}, Ours: []brain.ID{tip}}, must(cold.Compare(tip, old)))
		require.NoError(t, cold.remote("/hub").Push(t.Context(), tip, nil))
		return process.Ops()
	}
	assert.Less(t, operations(12), operations(1)*3/2)
}

func TestTornGenerationsAreRebuilt(t *testing.T) {
	d := newDisk()
	a := initLaptop(t, d, "/a")
	a.grow(2*generationBand, nil)
	saved := must(d.ReadFile("/a/" + generationsFile))
	require.NoError(t, d.WriteFile("/a/"+generationsFile, saved[:23]+"\x01"+saved[24:]))
	initLaptop(t, d, "/a")
	assert.Equal(t, saved, must(d.ReadFile("/a/"+generationsFile)))
}
