package diary

import (
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// withoutShared takes out the parts that both sides have, even if their lines are broken in other places.
func withoutShared(added, removed []memory) (_, _ []memory) {
	if len(added) == 0 || len(removed) == 0 {
		return added, removed
	}
	ours, theirs := allParts(added), allParts(removed)
	text.PairUp(ours, theirs, essenceAt, essenceAt, func(a, b *part) bool {
		*a, *b = part{}, part{}
		return true
	})
	ours, theirs = slices.DeleteFunc(ours, isTaken), slices.DeleteFunc(theirs, isTaken)
	// Of two runs with one text, the shorter first part starts the longer, so they are neighbours in sorted order.
	starts := make([]int, len(theirs))
	essences := make([]string, len(theirs))
	for i := range theirs {
		starts[i], essences[i] = i, theirs[i].essence
	}
	slices.SortFunc(starts, func(a, b int) int { return strings.Compare(essences[a], essences[b]) })
	for i := range ours {
		const nearby = 4
		at, _ := slices.BinarySearchFunc(starts, ours[i].essence, func(j int, essence string) int { return strings.Compare(essences[j], essence) })
		for _, j := range starts[max(0, at-nearby):min(len(starts), at+nearby)] {
			takeRuns(ours[i:], theirs[j:])
		}
	}
	return withoutTaken(added), withoutTaken(removed)
}

func essenceAt(p *part) string { return p.essence }

func isTaken(p *part) bool { return p.essence == "" }

func allParts(memories []memory) (parts []*part) {
	for _, m := range memories {
		for i := range m.parts {
			parts = append(parts, &m.parts[i])
		}
	}
	return parts
}

// takeRuns takes the first parts of a and of b, if some of each join up to the same text.
func takeRuns(a, b []*part) {
	sides, used := [2][]*part{a, b}, [2]int{1, 0}
	// rest is the text by which the side ahead is ahead.
	for rest, ahead := a[0].essence, 0; rest != ""; {
		behind := 1 - ahead
		if used[behind] == len(sides[behind]) {
			return
		}
		next := sides[behind][used[behind]].essence
		if used[behind]++; len(next) > len(rest) {
			rest, next, ahead = next, rest, behind
		}
		var agrees bool
		if rest, agrees = strings.CutPrefix(rest, next); !agrees || next == "" {
			return
		}
	}
	for _, p := range slices.Concat(a[:used[0]], b[:used[1]]) {
		*p = part{}
	}
}

func withoutTaken(memories []memory) (left []memory) {
	for _, m := range memories {
		if m.parts = slices.DeleteFunc(m.parts, func(p part) bool { return isTaken(&p) }); len(m.parts) > 0 {
			left = append(left, m)
		}
	}
	return left
}
