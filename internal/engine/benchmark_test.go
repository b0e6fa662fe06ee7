package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkAppend is the processor's share of a save: judging, committing and packing, on the disk in memory.
func BenchmarkAppend(b *testing.B) {
	for _, entries := range []int{100, 10_000} {
		b.Run(fmt.Sprint(entries, " entries"), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			next := func() string { return entry(fmt.Sprintf("%x %x", random.Uint64(), random.Uint64())) }
			var ledger strings.Builder
			for range entries {
				ledger.WriteString(next())
			}
			a := newLab(b).alone()
			a.append(memory, ledger.String())
			a.sync()
			for n := 1; b.Loop(); n++ {
				a.append(memory, next())
				a.notice(memory)
				if n%100 == 0 {
					require.NoError(b, a.Pack(b.Context()))
				}
			}
		})
	}
}
