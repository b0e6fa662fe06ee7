package markdown

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// pairUp tells found of the passages that say the same, and returns those that are left over.
// It goes by their order where it can, since a text may say one thing twice, in two spellings.
func pairUp(left, right []passage, found func(l, r passage)) (restLeft, restRight []passage) {
	left, right = withoutEqualRuns(left, right)
	leftGists, rightGists := gistsOf(left), gistsOf(right)
	take := func(l, r int) bool {
		if a, b := left[l].number, right[r].number; a != 0 && b != 0 && a != b {
			return false
		}
		found(left[l], right[r])
		left[l].lines, right[r].lines = nil, nil
		return true
	}
	for l, r := range text.Match(leftGists, rightGists) {
		if r >= 0 {
			take(l, r)
		}
	}
	text.PairUp(unpaired(left), unpaired(right), func(l int) string { return leftGists[l] }, func(r int) string { return rightGists[r] }, take)
	isPaired := func(p passage) bool { return p.lines == nil }
	return slices.DeleteFunc(left, isPaired), slices.DeleteFunc(right, isPaired)
}

// withoutEqualRuns spares the passages that are equal, with their neighbours, the cost of a gist.
func withoutEqualRuns(left, right []passage) (restLeft, restRight []passage) {
	firstKeys := func(passages []passage) []string {
		keys := make([]string, len(passages))
		for i, p := range passages {
			keys[i] = p.lines[0].Key
		}
		return keys
	}
	match := text.Match(firstKeys(left), firstKeys(right))
	isEqual := func(l, r int) bool {
		isPastEnd := l == -1 && r == -1 || l == len(left) && r == len(right)
		return isPastEnd || l >= 0 && l < len(left) && r >= 0 && match[l] == r && SameKeys(left[l].lines, right[r].lines)
	}
	next := 0
	for l, r := range match {
		if isEqual(l, r) && (isEqual(l-1, r-1) || isEqual(l+1, r+1)) {
			restRight, next = append(restRight, right[next:r]...), r+1
		} else {
			restLeft = append(restLeft, left[l])
		}
	}
	return restLeft, append(restRight, right[next:]...)
}

// pairLinesOfItems is for an item that has gained or lost lines. Two wrapped items may have lines in common by chance.
func pairLinesOfItems(left, right []passage, found func(l, r passage)) {
	start := func(p passage) string {
		if !p.isItem() {
			return ""
		}
		return Gist(p.lines[0].Key)
	}
	text.PairUp(left, right, start, start, func(l, r passage) bool {
		a, b := eachLine([]passage{l}), eachLine([]passage{r})
		isOne := text.OnlyAdds(gistsOf(a), gistsOf(b)) || text.OnlyAdds(gistsOf(b), gistsOf(a))
		if isOne {
			pairUp(a, b, found)
		}
		return isOne
	})
}

func gistsOf(passages []passage) []string {
	gists := make([]string, len(passages))
	for i, p := range passages {
		gists[i] = p.gist()
	}
	return gists
}

func unpaired(passages []passage) (indexes []int) {
	for i, p := range passages {
		if p.lines != nil {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
