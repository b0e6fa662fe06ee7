package markdown

import "slices"

// A sketch is a hash of the letters that no formatter touches. Lines with one gist have one sketch, and it takes a tenth
// of the time, so it rules out most of a large file.
type sketch uint32

// sketched has the small letters but the x of a ticked box, and the bytes that Chinese characters start with.
var sketched = func() (is [256]bool) {
	for b := range is {
		is[b] = 'a' <= b && b <= 'z' && b != 'x' || 0xe4 <= b && b <= 0xe9
	}
	return is
}()

func (s sketch) with(text string) sketch {
	const prime = 16777619
	for i := range len(text) {
		if sketched[text[i]] {
			s = (s + sketch(text[i])) * prime
		}
	}
	return s
}

// mayPair says which passages of each side have a sketch that the other side has too.
func mayPair(left, right []passage, sketchOf func(passage) sketch) (inLeft, inRight []bool) {
	if len(left) < len(right) {
		inRight, inLeft = mayPair(right, left, sketchOf)
		return inLeft, inRight
	}
	inLeft, inRight = make([]bool, len(left)), make([]bool, len(right))
	if len(right) == 0 {
		return inLeft, inRight
	}
	sketches := make([]sketch, len(right))
	for r, p := range right {
		sketches[r] = sketchOf(p)
	}
	sorted := slices.Sorted(slices.Values(sketches))
	isShared := make([]bool, len(sorted))
	for l, p := range left {
		if at, found := slices.BinarySearch(sorted, sketchOf(p)); found {
			inLeft[l], isShared[at] = true, true
		}
	}
	for r, s := range sketches {
		at, _ := slices.BinarySearch(sorted, s)
		inRight[r] = isShared[at]
	}
	return inLeft, inRight
}
