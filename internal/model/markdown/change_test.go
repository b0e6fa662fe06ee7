package markdown

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/largetest"
	"github.com/stretchr/testify/require"
)

func TestAddedEntriesReadsOnlyAroundTheChange(t *testing.T) {
	old := largetest.Ledger(10_000)
	for want, next := range map[string]string{"Plain": old + "- Plain\n", "Counted": largetest.Inserted(old, 3, "Counted")} {
		before, after := []byte(old), []byte(next)
		var added []Entry
		require.Less(t, largetest.Allocated(old, func() { added = AddedEntries(before, after) }), 0.7)
		require.Len(t, added, 1)
		require.Equal(t, want, added[0].Text)
	}
}

func TestAFenceThatOpensFarAboveStillHidesAnItem(t *testing.T) {
	code := "# Memory\n\n```\n" + strings.Repeat("- a line of code\n", longestContext/10)
	require.Empty(t, AddedEntries([]byte(code+"```\n"), []byte(code+"- more code\n```\n")))
}

func TestPastBookkeeping(t *testing.T) {
	a, b := PastBookkeeping("# M\n*Entries: 1*\n- a\n", "# M\n*Entries: 2*\n- a\n- b\n")
	require.Equal(t, []string{"", "- b\n"}, []string{a, b})
	a, b = PastBookkeeping("- Entries: 1\n- a\n", "- Entries: 2\n- a\n")
	require.Equal(t, []string{"- Entries: 1\n- a\n", "- Entries: 2\n- a\n"}, []string{a, b}, "an item may be a memory")
}
