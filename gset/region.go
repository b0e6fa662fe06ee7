package gset

import "github.com/relic-sync/relic-sync/internal/model/text"

// region is a stretch of the base that both sides changed, and what stands for it on each.
type region struct {
	base  span
	sides [2]span
	// overlaps is set unless the changes merely touch.
	overlaps bool
}

// sharedRegions groups the hunks of both sides that overlap or touch.
func sharedRegions(base []string, sides [2][]string) []region {
	hunks := [2][]text.Hunk{text.Diff(base, sides[first]), text.Diff(base, sides[second])}
	var regions []region
	// shift is how far each side's indexes have run ahead of the base's.
	var shift [2]int
	for len(hunks[first]) > 0 && len(hunks[second]) > 0 {
		start := min(hunks[first][0].OldStart, hunks[second][0].OldStart)
		r := region{base: span{start, start}}
		r.sides[first].start, r.sides[second].start = start+shift[first], start+shift[second]
		var last [2]*text.Hunk
		for side := nextHunk(hunks); side != none && hunks[side][0].OldStart <= r.base.end; side = nextHunk(hunks) {
			hunk := &hunks[side][0]
			r.overlaps = r.overlaps || last[other(side)] != nil && overlap(*hunk, *last[other(side)])
			r.base.end = max(r.base.end, hunk.OldEnd)
			last[side], shift[side], hunks[side] = hunk, hunk.NewEnd-hunk.OldEnd, hunks[side][1:]
		}
		if last[first] != nil && last[second] != nil {
			r.sides[first].end, r.sides[second].end = r.base.end+shift[first], r.base.end+shift[second]
			regions = append(regions, r)
		}
	}
	return regions
}

// nextHunk returns the side whose next hunk starts first, or none.
func nextHunk(hunks [2][]text.Hunk) int {
	switch {
	case len(hunks[first]) > 0 && (len(hunks[second]) == 0 || hunks[first][0].OldStart <= hunks[second][0].OldStart):
		return first
	case len(hunks[second]) > 0:
		return second
	}
	return none
}

func overlap(a, b text.Hunk) bool {
	return a.OldStart < b.OldEnd && b.OldStart < a.OldEnd || a.OldStart == b.OldStart && a.OldEnd == b.OldEnd
}
