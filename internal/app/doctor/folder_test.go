package doctor

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatTheLastSyncNotedIsNamedWhileItStands(t *testing.T) {
	p := newPatient(t)
	save(t, filepath.Join(p.store.Brain, "open.md"), "Not committed.\n")
	require.NoError(t, p.store.SaveNotes(state.Notes{Problems: []brain.Problem{
		{Path: p.store.Brain, Message: "it broke"}, {Path: "open.md", Message: "it cannot be judged"}, {Path: "MEMORY.md", Message: "cured since"},
	}}))
	p.expect(Fault, "the last sync failed: it broke")
	assert.NotContains(t, fmt.Sprint(p.expect(Advice, "open.md: it cannot be judged")), "cured since")

	p.do(control.Request{Op: control.Capture})
	assert.Zero(t, p.expect(Sound).Count(Fault))
}
