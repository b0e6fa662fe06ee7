package agenthook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func start(t *testing.T, hook Hook, cwd string) string {
	answer := send(t, hook, event{Name: startEvent, Cwd: cwd})
	assert.Empty(t, answer.SystemMessage)
	assert.Less(t, len(utf16.Encode([]rune(answer.Specific.Context))), 10_000)
	return answer.Specific.Context
}

func patience(t *testing.T, limit time.Duration) {
	previous := syncTime
	syncTime = limit
	t.Cleanup(func() { syncTime = previous })
}

func TestStartTellsEachHostOfARejectionOnce(t *testing.T) {
	home := newHome(t)
	store := newBrain(t, home)
	hook := Hook{Host: claude, Home: home}
	require.NoError(t, os.Remove(filepath.Join(store.Brain, "MEMORY.md")))
	save(t, filepath.Join(store.Brain, "keys.md"), token)

	first := start(t, hook, "")
	assert.Contains(t, first, "\n  - MEMORY.md (ledger): the file was deleted")
	assert.Contains(t, first, "keys.md line 1")
	assert.NotContains(t, first, token[4:12])
	assert.NotContains(t, start(t, hook, ""), "Rejected")
	assert.Contains(t, start(t, Hook{Host: gemini, Home: home}, ""), "was deleted")

	var long strings.Builder
	for i := range 250 {
		fmt.Fprintf(&long, "- Fact %d %s [Host] | Importance: low\n", i, strings.Repeat("😀", 60))
	}
	save(t, filepath.Join(store.Brain, "MEMORY.md"), memory+long.String())
	assert.Contains(t, start(t, hook, ""), "for consolidation")

	save(t, filepath.Join(store.Brain, "MEMORY.md"), strings.ReplaceAll(long.String(), "Fact", "Fiction"))
	last := start(t, hook, "")
	assert.Equal(t, 1, strings.Count(last, "\n  - "))
	assert.NotContains(t, last, "was deleted")
}

func TestStartWithSeveralBrainsThatCannotSync(t *testing.T) {
	patience(t, 50*time.Millisecond)
	home := newHome(t)
	locked, missing := newBrain(t, home), newBrain(t, home)
	unlock, err := locked.TryLock()
	require.NoError(t, err)
	defer unlock()
	require.NoError(t, os.RemoveAll(missing.Brain))

	hook := Hook{Host: claude, Home: home}
	both := start(t, hook, t.TempDir())
	assert.Contains(t, both, locked.Brain+". It could not be synced")
	assert.Contains(t, both, missing.Brain+". That folder is missing")
	assert.NotContains(t, both, "restore")
	assert.NotContains(t, start(t, hook, locked.Brain), missing.Brain)
	hook.Brain = missing.Brain
	assert.NotContains(t, start(t, hook, locked.Brain), locked.Brain)
}
