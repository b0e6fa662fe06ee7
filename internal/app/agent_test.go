package app

import (
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAgentIsOfferedNoOwnersChange(t *testing.T) {
	for _, door := range []reflect.Type{reflect.TypeFor[AgentLaptop](), reflect.TypeFor[AgentBrain]()} {
		for method := range door.Methods() {
			for result := range method.Type.Outs() {
				assert.NotContains(t, []reflect.Type{reflect.TypeFor[Plan](), reflect.TypeFor[Brain]()}, result, method.Name)
			}
		}
	}
}

func TestABriefingShowsNoHeldCredential(t *testing.T) {
	laptop := newLaptop(t)
	write(t, newBrain(t, laptop), "MEMORY.md", memory+"- The key is "+token+" [Host] | Importance: low\n")
	briefing, err := laptop.Brief(t.Context(), Session{Host: hosts.All[0]})
	require.NoError(t, err)
	assert.Contains(t, briefing, "Held back")
	assert.NotContains(t, briefing, token[4:12])
}

func TestCheckEdits(t *testing.T) {
	laptop := newLaptop(t)
	b := newBrain(t, laptop)
	ledger, elsewhere := filepath.Join(b.Folder(), "MEMORY.md"), filepath.Join(t.TempDir(), "MEMORY.md")
	check := func(file, next string, known bool) WriteCheck {
		check, err := laptop.CheckEdits([]FileEdit{{File: file, Apply: func([]byte) ([]byte, bool) { return []byte(next), known }}})
		require.NoError(t, err)
		return check
	}
	assert.Contains(t, check(ledger, "gone\n", true).Refusal, "Instead: ")
	assert.Contains(t, check(ledger, memory+"- Key "+token+"\n", true).Warning, "credential")
	assert.Zero(t, check(ledger, memory+baking, true))
	assert.Zero(t, check(ledger, "", false), "an edit that cannot be foretold")
	assert.Zero(t, check(elsewhere, "gone\n", true))
	assert.Equal(t, memory, onDisk(b, "MEMORY.md"))
}

func TestABriefingDoesNotWaitForAnotherCommand(t *testing.T) {
	defer func(previous time.Duration) { syncTime = previous }(syncTime)
	syncTime = 50 * time.Millisecond
	laptop := newLaptop(t)
	b := newBrain(t, laptop)
	unlock, err := b.store.TryLock()
	require.NoError(t, err)
	defer unlock()
	briefing, err := laptop.Brief(t.Context(), Session{Host: hosts.All[0]})
	require.NoError(t, err)
	assert.Contains(t, briefing, "It could not be synced")
}

func TestShareGivesWhatShortTextsLeaveToLongOnes(t *testing.T) {
	assert.Equal(t, "ab\n0123456…\nabcdefg…", share([]string{"ab", "", "0123456789", "abcdefghij"}, 21))
	assert.Equal(t, "ab\n0123456789", share([]string{"ab\n", "0123456789"}, 21))
}
