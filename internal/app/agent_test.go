package app

import (
	"fmt"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/diary"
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

func TestAnAgentIsShownNoHeldCredential(t *testing.T) {
	laptop := newLaptop(t)
	write(t, newBrain(t, laptop), "MEMORY.md", memory+"- The key is "+token+" [Host] | Importance: low\n")
	brains, err := laptop.SessionBrains("")
	require.NoError(t, err)
	agent := brains[0]

	contents, err := agent.Show("MEMORY.md", "")
	require.NoError(t, err)
	assert.True(t, contents.Masked)
	status, err := agent.Status()
	require.NoError(t, err)
	assert.Len(t, status.Held, 1)
	memories, err := agent.Why("key")
	require.NoError(t, err)
	assert.Len(t, memories, 1)
	briefing, err := agent.Brief(t.Context(), "host")
	require.NoError(t, err)
	revisions := collect(t, func(each func(diary.Revision) error) error { return agent.Log(LogQuery{WithDetails: true}, each) })
	assert.NotContains(t, fmt.Sprint(string(contents.Data), status, memories, briefing, revisions), token[4:12])
}

func TestCheckWrite(t *testing.T) {
	laptop := newLaptop(t)
	b := newBrain(t, laptop)
	ledger, elsewhere := filepath.Join(b.Folder(), "MEMORY.md"), filepath.Join(t.TempDir(), "MEMORY.md")
	agent, found := laptop.BrainHolding(ledger)
	require.True(t, found)
	check := func(file, next string, known bool) WriteCheck {
		check, err := agent.CheckWrite(file, func([]byte) ([]byte, bool) { return []byte(next), known })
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
	b := newBrain(t, newLaptop(t))
	unlock, err := b.store.TryLock()
	require.NoError(t, err)
	defer unlock()
	briefing, err := b.Brief(t.Context(), "host")
	require.NoError(t, err)
	assert.Contains(t, briefing, "It could not be synced")
}
