package text

import "slices"

// Hunk says that before[OldStart:OldEnd] became after[NewStart:NewEnd]. At most one of the two is empty.
type Hunk struct {
	OldStart, OldEnd int
	NewStart, NewEnd int
}

// Match returns, for each line of before, its index in after, or -1 if it is gone. The indexes increase.
// It is deterministic and never quadratic, and whenever one side only adds to the other it says so.
// Otherwise the difference is small, though not always the smallest.
func Match[T comparable](before, after []T) []int {
	match := slices.Repeat([]int{-1}, len(before))
	for _, p := range pairs(before, after) {
		match[p.a] = p.b
	}
	return match
}

// Diff returns the hunks that turn before into after, in order and with an unchanged line between any two.
// A hunk that could sit in several places sits in the last, so an append is always reported at the end.
func Diff[T comparable](before, after []T) []Hunk {
	var hunks []Hunk
	var next pair
	for _, p := range append(pairs(before, after), pair{len(before), len(after)}) {
		if p != next {
			hunks = append(hunks, Hunk{next.a, p.a, next.b, p.b})
		}
		next = pair{p.a + 1, p.b + 1}
	}
	return hunks
}

// pair is a line's index on each side.
type pair struct{ a, b int }

func pairs[T comparable](a, b []T) []pair {
	m := matcher[T]{a: a, b: b, pairs: make([]pair, 0, min(len(a), len(b))+1)}
	m.match(pair{}, pair{len(a), len(b)}, 0)
	// Sliding up joins the hunks that a chance match (a blank line) had split; sliding down puts each as late as it can be.
	m.slide(pair{len(a), len(b)}, -1)
	m.slide(pair{-1, -1}, +1)
	return m.pairs
}

// PairUp matches items wherever they stand. It offers each item of right the first item of left that has its key
// and is not yet taken; take may refuse the pair. Items whose key is "" take no part.
func PairUp[T any](left, right []T, leftKey, rightKey func(T) string, take func(l, r T) bool) {
	if len(left) == 0 || len(right) == 0 {
		return
	}
	waiting := map[string][]T{}
	for _, l := range left {
		key := leftKey(l)
		waiting[key] = append(waiting[key], l)
	}
	delete(waiting, "")
	for _, r := range right {
		if key := rightKey(r); len(waiting[key]) > 0 && take(waiting[key][0], r) {
			waiting[key] = waiting[key][1:]
		}
	}
}
