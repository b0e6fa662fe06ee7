package control

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSettleWaitsForAnEarlierReleasesService(t *testing.T) {
	store := newBrain(t)
	unlock, err := store.TryLock()
	require.NoError(t, err)
	defer unlock()
	listener, err := listen(store)
	require.NoError(t, err)
	defer removeSocket(store)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = json.NewDecoder(conn).Decode(&envelope{})
			send(conn, frame{Done: true, Error: &failure{Text: "the running service does not know how to settle"}})
		}
	}()
	require.NoError(t, Settle(t.Context(), store, nil))

	require.NoError(t, os.Remove(filepath.Join(store.Brain, "MEMORY.md")))
	assert.ErrorIs(t, Settle(t.Context(), store, nil), context.DeadlineExceeded)
	assert.NoFileExists(t, filepath.Join(store.Brain, "MEMORY.md"), "only the holder of the lock writes")
}

func TestManyTouchedPathsBecomeTheWholeBrain(t *testing.T) {
	var touched Touched
	for i := range 3 * mostTouched {
		touched.Add(fmt.Sprint(i))
	}
	assert.Equal(t, map[string]bool{"": true}, touched.paths)
}

func TestAServiceThatCannotBeReachedIsAnError(t *testing.T) {
	defer func(previous time.Duration) { unreachableAfter = previous }(unreachableAfter)
	unreachableAfter = 0
	store := newBrain(t)
	require.NoError(t, store.Write(socketName, nil))
	unlock, err := store.TryLock()
	require.NoError(t, err)
	assert.ErrorIs(t, Do(t.Context(), store, Request{Op: Sync}, Observer{}), brain.ServiceFault)
	assert.ErrorContains(t, Leave(t.Context(), store, Observer{}), "cannot be reached from here")
	unlock()

	// The socket of a service that was killed does not make a command look like one.
	unlock, err = AwaitLock(t.Context(), store, nil)
	require.NoError(t, err)
	defer unlock()
	ctx, cancel := context.WithTimeout(t.Context(), 5*LockPoll)
	defer cancel()
	assert.ErrorIs(t, Do(ctx, store, Request{Op: Sync}, Observer{}), context.DeadlineExceeded)
}
