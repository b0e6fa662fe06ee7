package validate

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/largetest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/require"
)

func TestJudgingALargeFileTakesLittleMemory(t *testing.T) {
	rules, err := profile.Named("relic")
	require.NoError(t, err)
	old, huge := largetest.Ledger(3000), largetest.Ledger(15_000)
	middle := strings.Split(old, "\n")[1500] + "\n"
	for name, c := range map[string]struct {
		path, old, next string
		rejected        bool
		// most is in bytes allocated for each byte of the file.
		most float64
	}{
		"append to a log":    {"SESSIONS/big.md", huge, huge + "One more\n", false, 0.5},
		"append to a ledger": {"MEMORY.md", huge, huge + "- One more\n", false, 0.5},
		"insert and recount": {"MEMORY.md", huge, largetest.Inserted(huge, 2, "One more"), false, 0.5},
		"overwrite":          {"MEMORY.md", old, "oops\n", true, 15},
		"cut":                {"MEMORY.md", old, old[:len(old)/2], true, 30},
		"delete":             {"MEMORY.md", old, strings.Replace(old, middle, "", 1), true, 11},
		"reword":             {"MEMORY.md", old, strings.Replace(old, middle, "- We"+middle[1:], 1), true, 28},
	} {
		t.Run(name, func(t *testing.T) {
			memory := brain.Access{Blobs: &brain.MemoryBlobs{}}
			change := brain.Change{Path: c.path, Old: memory.PutFile([]byte(c.old)), New: memory.PutFile([]byte(c.next))}
			var verdicts []Verdict
			allocated := largetest.Allocated(c.old, func() {
				verdicts, err = Judge(rules, memory.Blobs, brain.MapTree{c.path: change.Old}, []brain.Change{change}, nil)
			})
			require.NoError(t, err)
			require.Equal(t, c.rejected, verdicts[0].Rejected)
			require.Less(t, allocated, c.most)
		})
	}
}
