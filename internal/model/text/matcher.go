package text

import "sort"

// maxDepth bounds the recursion, each level of which costs O(n log n) in all.
const maxDepth = 8

// matcher collects matched lines in increasing order.
type matcher[T comparable] struct {
	a, b  []T
	pairs []pair
}

// match pairs up the lines between from and to.
func (m *matcher[T]) match(from, to pair, depth int) {
	for from.a < to.a && from.b < to.b && m.a[from.a] == m.b[from.b] {
		m.pairs = append(m.pairs, from)
		from = pair{from.a + 1, from.b + 1}
	}
	tail := 0
	for from.a < to.a && from.b < to.b && m.a[to.a-1] == m.b[to.b-1] {
		to = pair{to.a - 1, to.b - 1}
		tail++
	}
	if from.a < to.a && from.b < to.b {
		m.matchMiddle(from, to, depth)
	}
	for i := range tail {
		m.pairs = append(m.pairs, pair{to.a + i, to.b + i})
	}
}

func (m *matcher[T]) matchMiddle(from, to pair, depth int) {
	a, b := m.a[from.a:to.a], m.b[from.b:to.b]
	found := asSubsequence(a, b)
	if found == nil && depth < maxDepth {
		found = splitPoints(a, b)
	}
	if len(found) == 0 {
		return
	}
	next := from
	for _, p := range found {
		p = pair{from.a + p.a, from.b + p.b}
		m.match(next, p, depth+1)
		m.pairs = append(m.pairs, p)
		next = pair{p.a + 1, p.b + 1}
	}
	m.match(next, to, depth+1)
}

// slide moves each pair next to its neighbour, starting from edge, wherever an equal line allows it.
func (m *matcher[T]) slide(edge pair, step int) {
	i := 0
	if step < 0 {
		i = len(m.pairs) - 1
	}
	for ; i >= 0 && i < len(m.pairs); i += step {
		p, adjacent := m.pairs[i], pair{edge.a + step, edge.b + step}
		if (p.a == adjacent.a) != (p.b == adjacent.b) && m.a[adjacent.a] == m.b[adjacent.b] {
			m.pairs[i] = adjacent
		}
		edge = m.pairs[i]
	}
}

// asSubsequence pairs every line of the shorter side with one of the longer, or returns nil.
func asSubsequence[T comparable](a, b []T) []pair {
	if !OnlyAdds(a, b) && !OnlyAdds(b, a) {
		return nil
	}
	found := make([]pair, 0, min(len(a), len(b)))
	for p := (pair{}); p.a < len(a) && p.b < len(b); {
		switch {
		case a[p.a] == b[p.b]:
			found = append(found, p)
			p = pair{p.a + 1, p.b + 1}
		case len(a) < len(b):
			p.b++
		default:
			p.a++
		}
	}
	return found
}

// splitPoints picks lines to split the problem at: those that each side has once, if there are any.
func splitPoints[T comparable](a, b []T) []pair {
	left, right, kinds := shared(a, b)
	leftCount, rightCount := left.counts(kinds), right.counts(kinds)
	found := byOccurrence(left.ids, right.ids, kinds, func(id int32) bool { return leftCount[id] == 1 && rightCount[id] == 1 })
	if len(found) == 0 {
		found = asSubsequence(left.ids, right.ids)
	}
	if len(found) == 0 {
		found = shortestEdit(left.ids, right.ids)
	}
	if len(found) == 0 {
		found = byOccurrence(left.ids, right.ids, kinds, func(int32) bool { return true })
	}
	for i, p := range found {
		found[i] = pair{int(left.at[p.a]), int(right.at[p.b])}
	}
	return found
}

// numbered is one side's lines as small numbers, each with its index in that side.
type numbered struct{ ids, at []int32 }

func newNumbered(room int) numbered { return numbered{make([]int32, 0, room), make([]int32, 0, room)} }

func (n *numbered) add(id, at int) {
	n.ids, n.at = append(n.ids, int32(id)), append(n.at, int32(at))
}

func (n *numbered) counts(kinds int) []int32 {
	counts := make([]int32, kinds)
	for _, id := range n.ids {
		counts[id]++
	}
	return counts
}

// shared numbers the lines, leaving out those that only one side has.
func shared[T comparable](a, b []T) (left, right numbered, kinds int) {
	if len(a) > len(b) {
		right, left, kinds = shared(b, a)
		return left, right, kinds
	}
	// A line's number is its first place in the shorter side.
	places, ids := newIndex(len(a), func(i int) T { return a[i] }), make([]int32, len(a))
	for i := range a {
		ids[i] = int32(places.add(i))
	}
	left, right = newNumbered(len(a)), newNumbered(len(b))
	inBoth := make([]bool, len(a))
	for i, line := range b {
		if id := places.first(line); id >= 0 {
			inBoth[id] = true
			right.add(id, i)
		}
	}
	for i, id := range ids {
		if inBoth[id] {
			left.add(int(id), i)
		}
	}
	return left, right, len(a)
}

// byOccurrence pairs the nth occurrence of each wanted line with its nth on the other side,
// and keeps as many of those pairs as are in order.
func byOccurrence(a, b []int32, kinds int, wanted func(id int32) bool) []pair {
	// Both hold an index plus one, so that zero ends a chain.
	first, next := make([]int32, kinds), make([]int32, len(b))
	for j := len(b) - 1; j >= 0; j-- {
		next[j], first[b[j]] = first[b[j]], int32(j+1)
	}
	candidates := make([]pair, 0, min(len(a), len(b)))
	for i, id := range a {
		if j := first[id] - 1; j >= 0 && wanted(id) {
			candidates = append(candidates, pair{i, int(j)})
			first[id] = next[j]
		}
	}
	return longestIncreasing(candidates)
}

// longestIncreasing is patience sorting on the b index. It overwrites candidates.
func longestIncreasing(candidates []pair) []pair {
	if len(candidates) == 0 {
		return nil
	}
	tops, previous := make([]int32, 0, len(candidates)), make([]int32, len(candidates))
	for i, p := range candidates {
		pile := len(tops)
		if pile > 0 && candidates[tops[pile-1]].b > p.b {
			pile = sort.Search(pile, func(n int) bool { return candidates[tops[n]].b > p.b })
		}
		if pile > 0 {
			previous[i] = tops[pile-1]
		}
		if pile == len(tops) {
			tops = tops[:pile+1]
		}
		tops[pile] = int32(i)
	}
	chain := candidates[len(candidates)-len(tops):]
	for n, i := len(tops)-1, tops[len(tops)-1]; n >= 0; n, i = n-1, previous[i] {
		chain[n] = candidates[i]
	}
	return chain
}
