package text

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTallyCountsAsAMapDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	key := func() string { return strconv.Itoa(random.IntN(60)) }
	for length := range 50 {
		keys, want := make([]string, length), map[string]int{}
		for i := range keys {
			keys[i] = key()
			want[keys[i]]++
		}
		tally := TallyOf(keys)
		for range 30 {
			taken, dropped := key(), key()
			require.Equal(t, want[taken] > 0, tally.Take(taken))
			want[taken] = max(want[taken]-1, 0)
			require.Equal(t, want[taken], tally.Count(taken))
			tally.Drop(dropped)
			delete(want, dropped)
		}
	}
}
