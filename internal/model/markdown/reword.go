package markdown

import (
	"math"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/text"
)

const (
	// rewordingPercent is how alike two lines must be for one to be a rewording of the other.
	rewordingPercent = 70
	// longestExact is the most runes that are aligned exactly; longer lines are compared by runs of runes.
	longestExact = 400
	// runSize is the length of those runs, and runCost what counting one takes from the budget.
	runSize, runCost = 4, 30
	// rewordingBudget bounds the steps of one Rewordings, to a few tenths of a second.
	rewordingBudget = 300_000_000
)

// Rewordings tells whether a line merely rewords one of a set of lines: it is 70% like it, tags aside.
// Once its budget is spent it answers no, which keeps the line.
type Rewordings struct {
	keys []string
	// wordings has those of the keys that a search has come to. Most searches end early, or are never made.
	wordings []*wording
	budget   int
	// lastHit is where a search starts, since a search-and-replace rewords lines in order.
	lastHit int
}

type wording struct {
	text   string
	length int
	// runeCounts sorts the runes into a few buckets. Two lines share at most the smaller count of each,
	// which rules out most pairs cheaply.
	runeCounts [32]uint8
}

// NewRewordings takes the keys of the lines to compare with.
func NewRewordings(keys []string) *Rewordings {
	keys = slices.Compact(slices.Clone(keys))
	return &Rewordings{keys: keys, wordings: make([]*wording, len(keys)), budget: rewordingBudget}
}

func (r *Rewordings) wording(i int) *wording {
	if r.wordings[i] == nil {
		r.wordings[i] = new(wordingOf(r.keys[i]))
	}
	return r.wordings[i]
}

// Has reports whether key rewords one of the lines.
func (r *Rewordings) Has(key string) bool { return r.hasAtLeast(1, key) }

// HasSeveral reports whether key is like two or more of the lines.
func (r *Rewordings) HasSeveral(key string) bool { return r.hasAtLeast(2, key) }

func (r *Rewordings) hasAtLeast(wanted int, key string) bool {
	if r.budget <= 0 || len(r.wordings) < wanted {
		return false
	}
	line, start := wordingOf(key), r.lastHit
	for i := 0; i < len(r.wordings) && r.budget > 0 && wanted > 0; i++ {
		if at := (start + i) % len(r.wordings); r.alike(&line, r.wording(at)) {
			r.lastHit = at
			wanted--
		}
	}
	return wanted == 0
}

func wordingOf(key string) wording {
	entry, _ := ParseEntry(key)
	w := wording{text: strings.ToLower(entry.Text)}
	if strings.Contains(w.text, "\uFFFD") {
		w.text = text.BytesAsRunes(entry.Text)
	}
	for _, r := range w.text {
		w.length++
		if bucket := &w.runeCounts[int(r)%len(w.runeCounts)]; *bucket < math.MaxUint8 {
			*bucket++
		}
	}
	return w
}

func (r *Rewordings) alike(a, b *wording) bool {
	enough := func(shared int) bool { return 100*2*shared >= rewordingPercent*(a.length+b.length) }
	r.budget -= len(a.runeCounts)
	if !enough(min(a.length, b.length)) {
		return false
	}
	if max(a.length, b.length) < math.MaxUint8 {
		shared := 0
		for i, count := range &a.runeCounts {
			shared += int(min(count, b.runeCounts[i]))
		}
		if !enough(shared) {
			return false
		}
	}
	return enough(r.shared([]rune(a.text), []rune(b.text)))
}

// shared returns the length of the longest common subsequence, or an estimate for long lines.
func (r *Rewordings) shared(a, b []rune) int {
	ends := 0
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b, ends = a[1:], b[1:], ends+1
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b, ends = a[:len(a)-1], b[:len(b)-1], ends+1
	}
	if max(len(a), len(b)) > longestExact {
		r.budget -= runCost * (len(a) + len(b))
		return ends + sharedRuns(a, b)
	}
	r.budget -= len(a) * len(b)
	row := make([]int, len(b)+1)
	for _, x := range a {
		diagonal := 0
		for j, y := range b {
			best := max(row[j], row[j+1])
			if x == y {
				best = diagonal + 1
			}
			diagonal, row[j+1] = row[j+1], best
		}
	}
	return ends + row[len(b)]
}

// sharedRuns counts the runs of runes that a and b have in common.
func sharedRuns(a, b []rune) int {
	runs := map[[runSize]rune]int{}
	for ; len(a) >= runSize; a = a[1:] {
		runs[[runSize]rune(a)]++
	}
	shared := 0
	for ; len(b) >= runSize; b = b[1:] {
		if run := [runSize]rune(b); runs[run] > 0 {
			runs[run]--
			shared++
		}
	}
	return shared
}
