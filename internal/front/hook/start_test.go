package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func start(t *testing.T, hook Hook, cwd string) string {
	answer := send(t, hook, event{Name: hosts.StartEvent, Cwd: cwd})
	assert.Empty(t, answer.SystemMessage)
	assert.Less(t, len(utf16.Encode([]rune(answer.Specific.Context))), 10_000)
	return answer.Specific.Context
}

func TestStartTellsEachHostOfARejectionOnce(t *testing.T) {
	laptop := newLaptop(t)
	folder := newBrain(t, laptop)
	hook := Hook{Host: claude, Laptop: laptop}
	require.NoError(t, os.Remove(filepath.Join(folder, "MEMORY.md")))
	save(t, filepath.Join(folder, "keys.md"), token)

	first := start(t, hook, "")
	assert.Contains(t, first, "\n  - MEMORY.md (ledger): the file was deleted")
	assert.Contains(t, first, "keys.md line 1")
	assert.NotContains(t, first, token[4:12])
	assert.NotContains(t, start(t, hook, ""), "Rejected")
	assert.Contains(t, start(t, Hook{Host: gemini, Laptop: laptop}, ""), "was deleted")

	var long strings.Builder
	for i := range 250 {
		fmt.Fprintf(&long, "- Fact %d %s [Host] | Importance: low\n", i, strings.Repeat("😀", 60))
	}
	save(t, filepath.Join(folder, "MEMORY.md"), memory+long.String())
	assert.Contains(t, start(t, hook, ""), "for consolidation")

	save(t, filepath.Join(folder, "MEMORY.md"), strings.ReplaceAll(long.String(), "Fact", "Fiction"))
	last := start(t, hook, "")
	assert.Equal(t, 1, strings.Count(last, "\n  - "))
	assert.NotContains(t, last, "was deleted")
}

func TestStartWithSeveralBrains(t *testing.T) {
	laptop := newLaptop(t)
	present, missing := newBrain(t, laptop), newBrain(t, laptop)
	require.NoError(t, os.RemoveAll(missing))

	hook := Hook{Host: claude, Laptop: laptop}
	both := start(t, hook, t.TempDir())
	assert.Contains(t, both, present+". It is up to date")
	assert.Contains(t, both, missing+". That folder is missing")
	assert.NotContains(t, both, "restore")
	assert.NotContains(t, start(t, hook, present), missing)
	hook.Laptop = named(t, missing)
	assert.NotContains(t, start(t, hook, present), present)
}
