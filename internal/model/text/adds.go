package text

// FirstLost looks for the lines of old in next, in their order, and returns the index of the first that is not there,
// or -1. Each line of next is shown to keeps once, with the old line whose turn it is.
func FirstLost[T any](old, next []T, keeps func(old, next T) bool) int {
	found := 0
	for i := 0; i < len(next) && found < len(old); i++ {
		if keeps(old[found], next[i]) {
			found++
		}
	}
	if found == len(old) {
		return -1
	}
	return found
}

// OnlyAdds reports whether next is old with nothing but insertions.
func OnlyAdds[T comparable](old, next []T) bool {
	return FirstLost(old, next, func(a, b T) bool { return a == b }) < 0
}
