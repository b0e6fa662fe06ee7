package reconcile

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnUnsetFixedFieldIsNoDifference(t *testing.T) {
	rules, err := profile.Named(profile.ACRS)
	require.NoError(t, err)
	withState := func(state string) Reader {
		return func(path string) ([]byte, error) {
			return map[string][]byte{"STATEFILE.json": []byte(state)}[path], nil
		}
	}
	for state, want := range map[string]int{`{"agent_id": "b"}`: 1, `{"agent_id": ""}`: 0, `{"agent_id": " \t"}`: 0, `{"agent_id": 0}`: 1, `{"agent_id": null}`: 0, `{}`: 0, `{`: 0} {
		differences, err := Differences(rules, withState(`{"agent_id": "a"}`), withState(state))
		require.NoError(t, err)
		assert.Len(t, differences, want, state)
	}
}
