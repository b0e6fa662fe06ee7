package odb

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPackingIsAmortised(t *testing.T) {
	const loose = 150 // 50 one-file commits
	for _, commits := range []int{2000, 20_000, 200_000} {
		var packs []int
		written, most := 0, 0
		for range commits / 50 {
			take, merged := howManyToMerge(packs, loose), loose
			for _, count := range packs[:take] {
				merged += count
			}
			packs = append(packs[take:], merged)
			slices.Sort(packs)
			written, most = written+merged, max(most, len(packs))
		}
		assert.Less(t, written, 12*3*commits, "times that each object is written, at %d commits", commits)
		assert.LessOrEqual(t, most, maxPacks)
	}
}
