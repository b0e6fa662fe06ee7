package markdown

import (
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

// pairUp tells found of the passages that say the same, and returns those that are left over.
// It goes by their order where it can, since a text may say one thing twice, in two spellings.
func pairUp(left, right []passage, found func(l, r passage)) (restLeft, restRight []passage) {
	left, right = withoutEqualRuns(left, right)
	inLeft, inRight := mayPair(left, right, passage.sketch)
	// No gist starts with a newline.
	leftGists, rightGists := gistsWhere(inLeft, left, "\nleft"), gistsWhere(inRight, right, "\nright")
	take := func(l, r int) bool {
		if a, b := left[l].number, right[r].number; a != 0 && b != 0 && a != b {
			return false
		}
		found(left[l], right[r])
		left[l].of, right[r].of, inLeft[l], inRight[r] = nil, nil, false, false
		return true
	}
	for l, r := range text.Match(leftGists, rightGists) {
		if r >= 0 {
			take(l, r)
		}
	}
	text.PairUp(indexesOf(inLeft), indexesOf(inRight), func(l int) string { return leftGists[l] }, func(r int) string { return rightGists[r] }, take)
	isPaired := func(p passage) bool { return p.of == nil }
	return slices.DeleteFunc(left, isPaired), slices.DeleteFunc(right, isPaired)
}

// withoutEqualRuns spares the passages that are equal, with their neighbours, the cost of a gist.
func withoutEqualRuns(left, right []passage) (restLeft, restRight []passage) {
	firstKeys := func(passages []passage) []string {
		keys := make([]string, len(passages))
		for i, p := range passages {
			keys[i] = p.key(0)
		}
		return keys
	}
	match := text.Match(firstKeys(left), firstKeys(right))
	isEqual := func(l, r int) bool {
		isPastEnd := l == -1 && r == -1 || l == len(left) && r == len(right)
		return isPastEnd || l >= 0 && l < len(left) && r >= 0 && match[l] == r && left[l].hasKeysOf(right[r])
	}
	isSpared, spared := make([]bool, len(left)), 0
	for l, r := range match {
		if isSpared[l] = isEqual(l, r) && (isEqual(l-1, r-1) || isEqual(l+1, r+1)); isSpared[l] {
			spared++
		}
	}
	restLeft, restRight = make([]passage, 0, len(left)-spared), make([]passage, 0, len(right)-spared)
	next := 0
	for l, r := range match {
		if isSpared[l] {
			restRight, next = append(restRight, right[next:r]...), r+1
		} else {
			restLeft = append(restLeft, left[l])
		}
	}
	return restLeft, append(restRight, right[next:]...)
}

// pairLinesOfItems is for an item that has gained or lost lines. Two wrapped items may have lines in common by chance.
func pairLinesOfItems(left, right []passage, found func(l, r passage)) {
	start := func(passages []passage) func(int) string {
		return func(i int) string {
			if !passages[i].isItem() {
				return ""
			}
			return Gist(passages[i].key(0))
		}
	}
	inLeft, inRight := mayPair(left, right, func(p passage) sketch { return sketch(0).with(p.key(0)) })
	text.PairUp(indexesOf(inLeft), indexesOf(inRight), start(left), start(right), func(l, r int) bool {
		a, b := eachLine(left[l:l+1]), eachLine(right[r:r+1])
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

// gistsWhere is gistsOf with a stand-in for each gist that is not wanted.
func gistsWhere(isWanted []bool, passages []passage, standIn string) []string {
	gists := slices.Repeat([]string{standIn}, len(passages))
	for _, i := range indexesOf(isWanted) {
		gists[i] = passages[i].gist()
	}
	return gists
}

func indexesOf(isSet []bool) (indexes []int) {
	for i, is := range isSet {
		if is {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
