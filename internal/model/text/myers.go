package text

import "slices"

const (
	// stepsPerLine keeps the search linear, maxEdits its memory small.
	stepsPerLine = 64
	maxEdits     = 1024
)

// shortestEdit is Myers's algorithm. It returns nil rather than exceed its budget.
func shortestEdit(a, b []int32) []pair {
	budget := stepsPerLine * (len(a) + len(b))
	// rounds[d][i] is how far into a the best path with d edits, i of them deletions, reaches.
	var rounds [][]int
	for edits := 0; edits <= maxEdits; edits++ {
		round := make([]int, edits+1)
		for i := range round {
			x, _ := pathStart(rounds, edits, i)
			diagonal := 2*i - edits
			for x < len(a) && x-diagonal < len(b) && a[x] == b[x-diagonal] {
				x++
				budget--
			}
			round[i] = x
			if x >= len(a) && x-diagonal >= len(b) {
				return backtrack(append(rounds, round), i)
			}
			if budget--; budget < 0 {
				return nil
			}
		}
		rounds = append(rounds, round)
	}
	return nil
}

// pathStart returns where a path stands after its last edit, and which path of the round before it continues.
func pathStart(rounds [][]int, edits, i int) (x, from int) {
	if edits == 0 {
		return 0, 0
	}
	last := rounds[edits-1]
	if i == 0 || i < edits && last[i-1] < last[i] {
		return last[i], i
	}
	return last[i-1] + 1, i - 1
}

func backtrack(rounds [][]int, i int) []pair {
	var found []pair
	for edits := len(rounds) - 1; edits >= 0; edits-- {
		start, from := pathStart(rounds, edits, i)
		for x := rounds[edits][i] - 1; x >= start; x-- {
			found = append(found, pair{x, x - (2*i - edits)})
		}
		i = from
	}
	slices.Reverse(found)
	return found
}
