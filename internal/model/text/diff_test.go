package text

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSplit(t *testing.T) {
	assert.Empty(t, SplitAtLF(""))
	assert.Equal(t, []string{"a\r\n", "\n", "b"}, SplitAtLF("a\r\n\nb"))
}

func TestDiff(t *testing.T) {
	// Each letter is a line.
	for _, c := range []struct {
		name, before, after string
		want                []Hunk
	}{
		{"equal", "abc", "abc", nil},
		{"from nothing", "", "ab", []Hunk{{0, 0, 0, 2}}},
		{"to nothing", "ab", "", []Hunk{{0, 2, 0, 0}}},
		{"a replacement", "abc", "axyc", []Hunk{{1, 2, 1, 3}}},
		{"an append of equal lines is at the end", "aa", "aaaa", []Hunk{{2, 2, 2, 4}}},
		{"an append after an insertion is at the end", "ab_", "xab_c_", []Hunk{{0, 0, 0, 1}, {3, 3, 4, 6}}},
		{"a chance match does not split an insertion", "a_bc", "xan_m_bcy", []Hunk{{0, 0, 0, 1}, {1, 1, 2, 5}, {4, 4, 8, 9}}},
		{"a move", "abcd", "bcda", []Hunk{{0, 1, 0, 0}, {4, 4, 3, 4}}},
		{"no line is unique", "abababab", "babababa", []Hunk{{0, 1, 0, 0}, {8, 8, 7, 8}}},
	} {
		t.Run(c.name, func(t *testing.T) { assert.Equal(t, c.want, Diff([]byte(c.before), []byte(c.after))) })
	}
}

// requireSound checks all that the package promises about two texts.
func requireSound(t *testing.T, before, after []byte) {
	var rebuilt []byte
	done, inserts, removes := 0, false, false
	for n, hunk := range Diff(before, after) {
		require.True(t, n == 0 || hunk.OldStart > done)
		rebuilt = append(append(rebuilt, before[done:hunk.OldStart]...), after[hunk.NewStart:hunk.NewEnd]...)
		done, inserts, removes = hunk.OldEnd, inserts || hunk.NewEnd > hunk.NewStart, removes || hunk.OldEnd > hunk.OldStart
	}
	require.Equal(t, string(after), string(append(rebuilt, before[done:]...)))
	require.Equal(t, OnlyAdds(before, after), !removes)
	require.Equal(t, OnlyAdds(after, before), !inserts)
	last := -1
	for i, j := range Match(before, after) {
		if j >= 0 && (j <= last || before[i] != after[j]) {
			t.Fatalf("line %d is wrongly matched with line %d", i, j)
		}
		last = max(last, j)
	}
}

func randomLines(random *rand.Rand, count, kinds int) []byte {
	lines := make([]byte, count)
	for i := range lines {
		lines[i] = byte(random.IntN(kinds))
	}
	return lines
}

func TestRandomTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		kinds := 2 + random.IntN(20)
		before := randomLines(random, random.IntN(30), kinds)
		requireSound(t, before, randomLines(random, random.IntN(30), kinds))
		requireSound(t, slices.DeleteFunc(slices.Clone(before), func(byte) bool { return random.IntN(3) == 0 }), before)
	}
}

func TestTextsTooDifferentForAnExactSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	requireSound(t, randomLines(random, 20_000, 3), randomLines(random, 20_000, 3))
}

func FuzzDiff(f *testing.F) {
	f.Add([]byte("abcabba"), []byte("cbabac"))
	f.Fuzz(requireSound)
}

func BenchmarkDiff(b *testing.B) {
	random := rand.New(rand.NewPCG(5, 6))
	same := strings.Repeat("a", 1_000_000)
	for name, texts := range map[string][2][]byte{
		"a million identical lines": {[]byte("x" + same + "y"), []byte("y" + same + "ax")},
		"a million random lines":    {randomLines(random, 1_000_000, 3), randomLines(random, 1_000_000, 3)},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Diff(texts[0], texts[1])
			}
		})
	}
}
