package gset

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/largetest"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/require"
)

func TestMergingALargeLedgerTakesLittleMemory(t *testing.T) {
	base := largetest.Ledger(3000)
	a, b := largetest.Inserted(base, 1, "Rows"), largetest.Inserted(base, 3, "Sings")
	v := versions{[]byte(base), [2][]byte{[]byte(a), []byte(b)}}
	var merged outcome
	allocated := largetest.Allocated(base, func() { merged = mergeFile(profile.Row{Rule: profile.Ledger}, "MEMORY.md", v, surroundings{}) })
	require.Equal(t, largetest.Inserted(a, 3, "Sings"), string(merged.data))
	require.Less(t, allocated, 18.0)
}

func TestALongBlockThatIsOfferedOftenIsUnpackedOnce(t *testing.T) {
	base := "# Memory\n\n```\n" + strings.Repeat("old\n", 1000) + "```\n"
	side := "# Memory\n\n" + strings.Repeat("```\nnew\n```\n", 300)
	old, next := readLedger([]byte(base), false), readLedger([]byte(side), false)
	require.Less(t, largetest.Allocated(base+side, func() { matchLedger(old, next) }), 100.0)
}
